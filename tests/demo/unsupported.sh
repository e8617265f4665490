# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

scene "a CPU that has none of this"
show '! insmod pmu_extra.ko; dmesg | tail -n 1'
