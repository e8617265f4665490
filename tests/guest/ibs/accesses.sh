# SPDX-License-Identifier: GPL-2.0
# Register accesses on the hot paths, and none at rest.
# guest: machine=fam10h-c,zen4 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

# costs NAME ACCESSES
costs()
{
	equal "$1" "$2 right" "$(echo "$table" | awk -F';' -v name="$1" '$1 == name { print $2, $NF }')"
}

load_alone
before=$(simctl get accesses) timers=$(grep -c pmu_extra /proc/timer_list)
sleep 20
equal "with no events, no register is touched and no timer runs" "$before 0" \
	"$(simctl get accesses) $timers"

table=$(bench_ibs ours)
# Family 10h has no RipInvalid to read, and stops in two steps.
if [ "$MACHINE" = zen4 ]; then check=1 stop=0; else check=0 stop=1; fi
costs "op sample, IP only" $((3 + check))
costs "op sample with call chain" $((3 + check))
costs "op sample for perf mem, no access" $((4 + check))
costs "op sample for perf mem, L1 hit" $((5 + check))
costs "op sample for perf mem, load from DRAM" $((6 + check))
costs "op sample, raw" 7
costs "fetch sample" 3
costs "disable and enable" $((3 + stop))
costs "read" 1
# On 6.1 the kernel's core PMU has its part in every switch.
kernel_is 6.1 || costs "switch out and in" $((3 + stop))
