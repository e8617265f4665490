# SPDX-License-Identifier: GPL-2.0
# In tree the kernel throttles and steers. tests/host/ship-series.sh runs this.

case $MACHINE in
zen*) event=ibs_op// work="op_workload mix" ;;
*) event=offcore/event=0x3c/ work="workload read 2000000" ;;
esac

# records TYPE
records()
{
	perf report -i /tmp/perf.data --stats | awk -v type="$1" '$1 == type { print $3; exit }'
}

echo 0 >/proc/sys/kernel/nmi_watchdog
load takeover=1
check "there is no private throttle" test ! -e /sys/module/pmu_extra/parameters/max_sample_rate

# shellcheck disable=SC2086
record -e $event -F 4000 $work
between "a frequency gives samples" 20 2000 "$(records SAMPLE)"

rate=$(cat /proc/sys/kernel/perf_event_max_sample_rate)
echo 1000 >/proc/sys/kernel/perf_event_max_sample_rate
# shellcheck disable=SC2086
record -e $event -c 10000 $work
echo "$rate" >/proc/sys/kernel/perf_event_max_sample_rate
between "the kernel's limit throttles the event" 2 1000 "$(records THROTTLE)"
between "and lets it go again" 1 1000 "$(records UNTHROTTLE)"
