# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034
# What the scripts share that run as root on the machine being measured. They are
# POSIX sh, so that a guest with nothing but busybox can test them.

set -eu
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"

pmus=/sys/bus/event_source/devices
watchdog=/proc/sys/kernel/nmi_watchdog
# An empty file for each thing that a takeover has freed. A reboot restores them too.
freed=/run/pmu-extra

die()
{
	echo "pmu-extra: $*" >&2
	exit 2
}

# need_root TARGET
need_root()
{
	[ "$(id -u)" = 0 ] || die "only root can do this: sudo make $1"
}

is_loaded()
{
	grep -qs "^$1 " /proc/modules
}

# Print "NAME (PID)" for each process that has a perf event open or mapped, on one line.
perf_users()
{
	local pid name found=

	# shellcheck disable=SC2012
	for pid in $({ grep -lsF '[perf_event]' /proc/[0-9]*/maps
		       ls -l /proc/[0-9]*/fd/ 2>/dev/null |
				awk '/^\/proc/ { at = $0 } /anon_inode:\[perf_event]$/ { print at }'
		     } | cut -d/ -f3 | sort -nu); do
		name=$(cat "/proc/$pid/comm" 2>/dev/null) && found="${found:+$found, }$name ($pid)"
	done
	printf %s "$found"
}

mark_log()
{
	mark="pmu-extra: mark $(cat /proc/sys/kernel/random/uuid)"
	echo "<7>$mark" >/dev/kmsg
}

# Print what the kernel logged since mark_log, without the times.
new_log()
{
	dmesg | sed -n "/$mark/,\$p" | sed '1d; s/^\[[ 0-9.]*\] //'
}

# The kernel lets go of a PMU a moment after its last event has closed.
remove_module()
{
	local users

	for _ in 1 2 3 4 5 6 7 8 9 10; do
		rmmod pmu_extra 2>/dev/null && return
		sleep 0.2
	done
	users=$(perf_users)
	[ -z "$users" ] || die "pmu_extra is in use; these processes hold perf events: $users"
	rmmod pmu_extra ||
		die "pmu_extra is in use; on Linux 6.1 a process that it measured holds it until it exits"
}

# Undo a takeover. What cannot be undone stays on record for the next try.
give_back()
{
	local status=0

	if [ -e $freed/intel_uncore ]; then
		modprobe intel_uncore && rm $freed/intel_uncore &&
			echo "intel_uncore is loaded again." || status=1
	fi
	if [ -e $freed/nmi_watchdog ]; then
		echo 1 >$watchdog && rm $freed/nmi_watchdog &&
			echo "The NMI watchdog is on again." || status=1
	fi
	[ $status = 0 ] || die "could not restore $(cd $freed && echo *); run 'sudo make unload' again"
	rm -rf $freed
}
