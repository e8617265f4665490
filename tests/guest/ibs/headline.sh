# SPDX-License-Identifier: GPL-2.0
# Samples follow cycles or micro-ops, and land on the tagged instruction.
# guest: machine=fam10h-c,zen4 boot=initcall_blacklist=amd_ibs_init
# silicon: fam10h-c,zen4 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

# samples_in FUNCTION
samples_in()
{
	grep -c " $1\$" /tmp/samples
}

# sample_mix EVENT: on one CPU, as each has an event with periods of its own.
sample_mix()
{
	record -e "$1" -c 65536 taskset 1 op_workload mix
	perf_text script -F ip,sym >/tmp/samples
}

list_ops mix
load
logged "the load message gives the equivalent of cycles:p" \
	"IBS: driving it .*cycles:p use ibs/op_cycles/.*r0c1:p ibs/op_uops/"

# 2^20 rounds of 27 cycles and 3 ops, then as many of 9 cycles and 9 ops.
if simulated; then
	sample_mix ibs_op/cnt_ctl=0/
	counted "by cycles: samples in the slow loop" 432 "$(samples_in slow_ops)"
	counted "by cycles: samples in the fast loop" 144 "$(samples_in fast_ops)"
	between "by cycles: the division has 25 of each 27" 370 432 \
		"$(grep -c " $(address_of div) " /tmp/samples)"
fi

sample_mix ibs_op/cnt_ctl=1/
counted "by micro-ops: samples in the slow loop" 48 "$(samples_in slow_ops)"
counted "by micro-ops: samples in the fast loop" 144 "$(samples_in fast_ops)"
if simulated; then
	equal "every sample is at an instruction of the loops" "" \
		"$(awk 'NR == FNR { known[$3]; next } !($1 in known)' /tmp/ops /tmp/samples)"
fi
