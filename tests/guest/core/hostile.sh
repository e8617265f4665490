# SPDX-License-Identifier: GPL-2.0
# Firmware that holds counters, registers that do not work, guests, and no SMT.
# guest: machine=snb kernel=6.12 threads=1 boot=initcall_blacklist=init_hw_perf_events sim=vmx=1 sim=firmware_counters=0x200000001

. "$tests/core/lib.sh"

for fault in core_msrs_fault core_msrs_zero count_msrs_zero extra_msrs_fault extra_msrs_zero; do
	simctl set $fault 1
	load
	logged "$fault is found at load" 'MSR 0x(1[8a][67]|4c2) does not work'
	check "and no core PMU is offered" test ! -e "$pmus/cpu" -a ! -e "$pmus/offcore"
	unload
	simctl set $fault 0
done

before=$(simctl state)
load
refused "exclude_guest, where guests can run" EINVAL 'GH modifier' offcore/hitm,exclude_guest/
equal "perf retries without it" 700 "$(counts "offcore/offcore_rsp=$reads/" workload read 700)"
logged "firmware's counters are named" 'firmware is using counters 0x200000001'
equal "the cure works" 700 "$(counts "offcore/offcore_rsp=$reads/GH" workload read 700)"

# Seven general counters are left, and the offcore event must be on one of the first four.
plain=offcore/event=0x2e,umask=0x41/
equal "without SMT the other seven counters count at once" "700 700 700 700 700 700 700" \
	"$(counts "{$plain,$plain,$plain,$plain,$plain,$plain,offcore/offcore_rsp=$reads/}:GH" \
		workload read 700)"
matches "cycles avoid firmware's fixed counter" 'pmc[1-7] control=0x53003c' \
	"$(perf stat -o /dev/null -e cycles:GH cat /sys/kernel/debug/pmu_extra/core)"
unload
equal "firmware's counters were left running" "$before" "$(simctl state)"
