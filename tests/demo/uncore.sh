# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

scene "130000 reads from memory, over four channels and two sockets"
show 'rmmod intel_uncore; insmod pmu_extra.ko; dmesg | grep "pmu_extra: uncore"'
show 'perf stat -e uncore/cas_count_read/ workload cpu 0 read 100000 cpu 4 read 30000'
printf '\nOne read of a socket took %s configuration accesses.\n' \
	"$(bench_uncore ours "read a socket's reads" | cut -d';' -f5)"
rmmod pmu_extra
