# SPDX-License-Identifier: GPL-2.0
# guest: machine=unsupported

check_fails "insmod fails with ENODEV" 'No such device' insmod "$MODULE"
logged "and gives the reason" 'nothing to drive or front on this CPU .*family 0x6, model 0x17'
check "and leaves nothing behind" test ! -e /sys/devices/pmu_extra
