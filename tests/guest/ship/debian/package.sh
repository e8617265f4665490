# SPDX-License-Identifier: GPL-2.0
# The installed package. tests/host/ship-debian.sh makes the machine, and runs this.

. "$tests/ship/lib.sh"

# As udev does at boot.
cat /sys/devices/system/cpu/modalias /sys/bus/pci/devices/*/modalias | xargs modprobe -aq
check "no device loads the module" test ! -d /sys/module/pmu_extra
check "modprobe does" modprobe pmu_extra
headlines package
