# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

scene "unloading leaves the hardware as it was found"
# On 6.1 the module is held for a moment after a measured task has exited.
sleep 1
show 'rmmod pmu_extra; simctl state | cmp - /tmp/found && echo "every register is as before"'
