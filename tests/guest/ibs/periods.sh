# SPDX-License-Identifier: GPL-2.0
# How many samples there are, where they fall, and what their periods add up to.
# guest: machine=fam10h-c,zen4 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam10h-b kernel=6.12 sockets=2 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam15h-00,fam15h-60,zen2,zen3,zen5 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

load_alone
ibs_periods exact
case $MACHINE in
fam10h-b)
	ibs_periods short_slices aliasing new_period refresh
	;;
fam10h-c)
	ibs_periods live_count short_slices new_period refresh inherited
	;;
zen4)
	ibs_periods live_count aliasing random_fetches refresh
	;;
zen5)
	ibs_periods selective
	;;
esac
