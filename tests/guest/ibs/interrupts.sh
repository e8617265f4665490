# SPDX-License-Identifier: GPL-2.0
# Late, shared and foreign NMIs, hotplug and suspend. The model enforces erratum 420.
# guest: machine=fam10h-c,zen4 boot=initcall_blacklist=amd_ibs_init
# guest: machine=zen2 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

# unknown_nmis CASE: run it, with unknown NMIs neither fatal nor on the console, and count them.
unknown_nmis()
{
	local levels

	levels=$(cat /proc/sys/kernel/printk)
	echo 0 >/proc/sys/kernel/unknown_nmi_panic
	echo 0 >/proc/sys/kernel/printk
	mark_log
	ibs_interrupts "$1"
	sleep 0.2
	unknown=$(new_log | grep -c 'Dazed and confused')
	echo "$levels" >/proc/sys/kernel/printk
	echo 1 >/proc/sys/kernel/unknown_nmi_panic
}

load_alone
ibs_interrupts late after_stop wiped both_engines hotplug switched_off
logged "and that is logged" "an engine has stopped by itself"
unknown_nmis interrupted
unknown_nmis foreign
equal "a stop claims one NMI, for a moment; all others are reported" 3 "$unknown"
[ "$MACHINE" = zen2 ] || ibs_interrupts suspend
