# SPDX-License-Identifier: GPL-2.0
# Under KASAN, lockdep and kmemleak: loads that fail, and random use of our own drivers.
# guest: machine=zen4 kernel=debug tcg=multi boot=initcall_blacklist=amd_ibs_init
# guest: machine=snb-ep kernel=debug sockets=1

. "$tests/stress/lib.sh"

for mode in $(modes); do
	failing_loads "$mode" 1
done
[ "$MACHINE" != zen4 ] || random_use "$mode" 2 4000
check_for_leaks
