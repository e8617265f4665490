# SPDX-License-Identifier: GPL-2.0
# With the NMI some instructions behind its tag, stacks unwind and nothing leaks.
# guest: machine=zen4 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam15h-60 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

load_alone
ibs_samples kernel_chains unprivileged
