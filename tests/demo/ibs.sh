# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

scene "slow_ops has 3/4 of the cycles, most in one division, and 1/4 of the micro-ops"
show 'insmod pmu_extra.ko; op_workload mix 1 | grep -w div | cut -d" " -f2,3'
for unit in 0 1; do
	show "perf record -N -c 65536 -e ibs_op/cnt_ctl=$unit/ op_workload mix >/dev/null"
	show 'perf report --stdio -F sample,sym'
	[ $unit = 1 ] || show 'perf script -F ip,sym | sort | uniq -c | sort -rn | sed -n 1p'
done
