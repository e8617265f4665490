# SPDX-License-Identifier: GPL-2.0
# What goes by the clock: frequencies, throttling and multiplexing.
# guest: machine=zen4 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam10h-b kernel=6.12 sockets=2 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

load_alone
ibs_periods frequency
if [ "$MACHINE" = zen4 ]; then
	ibs_periods taking_turns
	kernel_is 6.1 || kernel_is 6.12 || ibs_periods low_frequency
	echo 25 >/sys/module/pmu_extra/parameters/cpu_time_max_percent
	ibs_periods throttling
	logged "throttling is logged" 'samples too fast'
fi
