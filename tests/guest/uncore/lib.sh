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

# Print how many sockets there are.
sockets()
{
	socket_cpus | wc -w
}

# no_pmu NAME PMU
no_pmu()
{
	check "$1" test ! -e "$pmus/$2"
}

# Make Linux look at the uncore's PCI devices afresh.
rescan_pci()
{
	local device

	for device in /sys/bus/pci/devices/0000:0[1-4]:*; do
		echo 1 >"$device/remove"
	done
	echo 1 >/sys/bus/pci/rescan
}

# What must hold whether we drive or front. $1 says which, for the names of the results.
check_spellings()
{
	local lines mib names

	lines=$((16384 * $(sockets)))
	mib=$(sockets).00
	names=uncore/cas_count_read/,uncore/CAS_COUNT_WRITE/,uncore/DRAM_READ/,dram_write
	# shellcheck disable=SC2046
	equal "$1: lines and MiB, in any case" "$((2 * lines)) $lines $((2 * $(sockets))).00 $mib" \
		"$(counts "$names" workload $(on_each_socket read 16384 write 16384))"
	[ "$MACHINE" = snb-ep ] || return 0

	names=cas_count_read,uncore_imc/cas_count_read/,unc_m_cas_count.rd,uncore/r0304/
	counts "$names" workload cpu 0 read 16384 cpu 4 read 16384 >/dev/null
	equal "$1: no spelling counts twice" "2.00 2.00 32768 32768" "$(merged)"
}

# Some versions of perf print a line for each PMU that a name stands for.
merged()
{
	awk -F';' '/^[0-9]/ { sub(/ \[.*|_[0-9]+/, "", $3); if (!($3 in sum)) order[n++] = $3
			      sum[$3] += $1; unit[$3] = $2 }
		   END { for (i = 0; i < n; i++)
			 printf unit[order[i]] ? "%.2f\n" : "%d\n", sum[order[i]] }' /tmp/stat.out | xargs
}
