# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

scene "unloading leaves the hardware as it was found"
# On 6.1 the module is held for a moment after a measured task has exited.
sleep 1
show 'rmmod pmu_extra intel_uncore; simctl state >found; insmod pmu_extra.ko takeover=1'
show 'perf stat -a -e offcore/hitm/,uncore/cas_count_read/ workload share 2000 read 3000'
show 'rmmod pmu_extra; simctl state | cmp - found && echo "every register is as before"'
