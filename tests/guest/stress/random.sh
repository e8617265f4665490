# SPDX-License-Identifier: GPL-2.0
# A short run of what "make stress" does at length: random use, and loads among other users.
# guest: machine=westmere,snb-ep,zen4 kernel=6.1,7.3
# guest: machine=westmere,snb-ep kernel=6.1,7.3 boot=initcall_blacklist=init_hw_perf_events
# guest: machine=zen4 boot=initcall_blacklist=amd_ibs_init

. "$tests/stress/lib.sh"

for mode in $(modes); do
	random_use "$mode" 1 8000
	many_loads "$mode" 4
done
check_for_leaks
