# SPDX-License-Identifier: GPL-2.0
# perf's own tests of PMUs, event names and IBS, with the kernel's drivers and with ours.
# guest: machine=snb-ep,zen4 kernel=7.3
# guest: machine=snb-ep kernel=7.3 boot=initcall_blacklist=init_hw_perf_events
# guest: machine=zen4 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

. "$tests/stress/lib.sh"

verdicts()
{
	perf test "Parse event definition strings" "Sysfs PMU tests" "PMU event table sanity" \
		"PMU event map aliases" "Uncore event sorting" "Event groups" "Event times" \
		"mmap interface tests" "AMD IBS via core pmu" "AMD IBS software filtering"
	# With no CPU to look up, it opens the events of sysfs, and not a thousand of perf's own.
	PERF_CPUID=none perf test "perf all PMU test"
	LD_PRELOAD=/usr/local/bin/brief_workloads.so perf test "AMD IBS sample period"
}

# judge WHO FAILING_CASE...
judge()
{
	verdicts 2>&1 | sed -nE 's/^ *[0-9.]+: (.*[^ ]) *: (Ok|Skip|FAILED).*/\2 \1/p' >/tmp/verdicts
	# The debug kernel has no tracepoints for system calls, so these fail with any driver.
	[ -d /sys/kernel/tracing/events/syscalls ] ||
		set -- "$@" "Test event parsing" "Read samples using the mmap interface"
	equal "$1: the cases that fail" "$(shift; printf '%s\n' "$@" | sort)" \
		"$(sed -n 's/^FAILED //p' /tmp/verdicts | sort)"
	equal "$1: the cases that do not apply" "$skipped" "$(sed -n 's/^Skip //p' /tmp/verdicts | xargs)"
	equal "$1: all $cases cases ran" "$cases" "$(wc -l </tmp/verdicts)"
}

cases=27 skipped="Parsing of aliased events from sysfs"
case $MACHINE in
zen4) skipped="$skipped Uncore event sorting Event groups" ;;
*) skipped="$skipped AMD IBS via core pmu AMD IBS software filtering AMD IBS sample period" ;;
esac

[ "$(modes)" = stand-in ] || judge "the kernel's drivers"
for mode in $(modes); do
	# A sample after throttling has a longer period, which one case takes for a fault.
	load_as "$mode" max_sample_rate=10000000 cpu_time_max_percent=0
	if [ "$MACHINE $mode" = "zen4 stand-in" ]; then
		# Documentation/reliability.rst says why these cannot pass.
		judge "$mode" "AMD IBS via core pmu" "AMD IBS software filtering"
	else
		judge "$mode"
	fi
	unload
done
