# SPDX-License-Identifier: GPL-2.0
# Counting and sampling on our own driver, by takeover and as cpu.
# guest: machine=westmere,snb-ep
# guest: machine=nehalem kernel=7.3
# guest: machine=westmere,snb-ep kernel=6.1,7.3 boot=initcall_blacklist=init_hw_perf_events

. "$tests/core/lib.sh"
drive
core_counting
core_sampling
logged "throttling is logged" "samples too fast.*max_sample_rate"
kernel_is 6.1 || logged "a BPF program that cannot run is logged" "cannot run an attached BPF"
