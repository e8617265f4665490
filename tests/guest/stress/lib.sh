# SPDX-License-Identifier: GPL-2.0
# What the stress tests share.

# Print the modes that this boot allows.
modes()
{
	if grep -qE 'init_hw_perf_events|amd_ibs_init' /proc/cmdline; then
		echo stand-in
	elif [ "$MACHINE" = zen4 ]; then
		echo front
	else
		echo front takeover
	fi
}

# Print the one of them in which we drive, if there is one.
driving_mode()
{
	modes | sed 's/.* //'
}

# prepare MODE: make way for the module.
prepare()
{
	[ "$1" = front ] || [ ! -d /sys/module/intel_uncore ] || rmmod intel_uncore
	[ "$1" != takeover ] || echo 0 >/proc/sys/kernel/nmi_watchdog
}

# load_as MODE [PARAMETER]...
load_as()
{
	prepare "$1"
	[ "$1" != takeover ] || set -- "$@" takeover=1
	shift
	load "$@"
}

# On the debug kernel. kmemleak reports an object once two scans have found it unchanged.
check_for_leaks()
{
	local kmemleak=/sys/kernel/debug/kmemleak

	[ -e $kmemleak ] || return 0
	sleep 6
	echo scan >$kmemleak
	echo scan >$kmemleak
	equal "no memory has leaked" "" "$(head -n 60 $kmemleak)"
	echo clear >$kmemleak
}

# Print the kernel's limits on sampling, as set_kernel_limits takes them.
kernel_limits()
{
	cat /proc/sys/kernel/perf_event_max_sample_rate /proc/sys/kernel/perf_cpu_time_max_percent
}

# set_kernel_limits RATE PERCENT: the rate cannot be written while the share has no limit.
set_kernel_limits()
{
	sysctl -qw kernel.perf_cpu_time_max_percent=25 "kernel.perf_event_max_sample_rate=$1" \
		"kernel.perf_cpu_time_max_percent=$2" || exit
}

# random_use MODE SEED OPERATIONS
random_use()
{
	local limits

	limits=$(kernel_limits)
	# The kernel's drivers stop counting while they are throttled; ours must not.
	set_kernel_limits 1000000 0
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	if [ -d /sys/kernel/debug/failslab ]; then
		echo N >/sys/kernel/debug/failslab/ignore-gfp-wait
		echo 0 >/sys/kernel/debug/failslab/verbose
	fi
	# Start the uncore's counters just short of a carry out of their low half.
	[ "$MACHINE" = zen4 ] || simctl set uncore.preload 32
	# The kernel's driver leaves Westmere's reset sequence out when it restarts an event.
	[ "$MACHINE $1" != "westmere front" ] || simctl set reset_erratum 0

	load_as "$1" max_sample_rate=1000 cpu_time_max_percent=25
	stress "$MACHINE" "$@" || fail "$1, seed $2: runs to its end" "status $?"
	unload

	[ "$MACHINE" = zen4 ] || simctl set uncore.preload 0
	[ "$MACHINE" != westmere ] || simctl set reset_erratum 1
	# shellcheck disable=SC2086
	set_kernel_limits $limits
}

# Print an event of ours that a CPU can count in any mode.
any_event()
{
	if [ "$MACHINE" = zen4 ]; then
		echo ibs/op_cycles,period=65536/
	else
		echo offcore/demand_data_rd,any_response/
	fi
}

# Print an event for each of our parts that has a PMU in MODE.
events_of_parts()
{
	any_event
	case "$MACHINE $1" in
	zen4* | "westmere front") ;;
	*) echo uncore/dram_read/ ;;
	esac
}

# many_loads MODE COUNT
many_loads()
{
	prepare "$1"
	# shellcheck disable=SC2046
	stress_loads cycle "$MODULE" "$1" "$2" $(events_of_parts "$1") ||
		fail "$1: the loads run to their end" "status $?"
}

# failing_loads MODE CALLS: on the debug kernel, so many calls from each place in the module.
failing_loads()
{
	prepare "$1"
	insmod /root/fail_calls.ko "per_site=$2" || exit
	stress_loads fail "$MODULE" "$1" "$(any_event)" ||
		fail "$1: the loads run to their end" "status $?"
	rmmod fail_calls
}
