# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the uncore tests share.

# Load the module as the uncore's driver.
drive()
{
	[ ! -d /sys/module/intel_uncore ] || rmmod intel_uncore
	load "$@"
}

# Print the first CPU of each socket.
socket_cpus()
{
	sed 's/[-,].*//' /sys/devices/system/cpu/cpu*/topology/package_cpus_list | sort -nu | xargs
}

# on_each_socket PHASE LINES...: arguments that make the workload do this on every socket.
on_each_socket()
{
	local cpu

	for cpu in $(socket_cpus); do
		printf 'cpu %s %s ' "$cpu" "$*"
	done
}
