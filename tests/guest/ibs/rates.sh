# SPDX-License-Identifier: GPL-2.0
# What goes by the clock: frequencies, throttling and multiplexing.
# guest: machine=zen4 tcg=icount boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam10h-b kernel=6.12 tcg=icount sockets=2 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

load_alone
ibs_periods frequency
if [ "$MACHINE" = zen4 ]; then
	ibs_periods taking_turns throttling
	logged "throttling is logged" 'samples too fast'
	kernel_is 6.1 || kernel_is 6.12 || ibs_periods low_frequency
fi
