# SPDX-License-Identifier: GPL-2.0
# The way of the interrupt, with good and bad firmware; rmmod leaves all as it was found.
# guest: machine=fam10h-b kernel=6.12 sockets=2 boot=initcall_blacklist=amd_ibs_init
# guest: machine=zen4 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"
. "$tests/model/lib.sh"

# works NAME REGEX: it loads, the hardware matches, samples come, and rmmod undoes it all.
works()
{
	local found

	found=$(simctl state)
	load
	matches "$1" "$2" "$(simctl state | xargs)"
	ibs_interrupts hotplug
	unload
	equal "$1: rmmod leaves the hardware as it was" "$found" "$(simctl state)"
}

# fails NAME REGEX: it does not load, says why, and changes nothing.
fails()
{
	local found

	found=$(simctl state)
	mark_log
	check_fails "$1: ENODEV" 'No such device' insmod "$MODULE"
	logged "$1: the log says so" "$2"
	equal "$1: the hardware is as it was" "$found" "$(simctl state)"
}

echo 0 >/proc/sys/kernel/nmi_watchdog
if [ "$MACHINE" = zen4 ]; then
	works "firmware's entry is used" 'cpu0 ExtLvt0 0x400.*cpu1 ExtLvt0 0x400'

	simctl set ibs_lvt_taken 1
	fails "firmware has taken the entry" 'firmware has taken the LVT entry.*off and on'
	simctl set ibs_lvt_taken 0

	simctl set ibs_firmware_ctl 0
	fails "firmware names no entry" 'has no LVT entry.*update the firmware'
	simctl set ibs_firmware_ctl 0x100

	simctl set ibs_off 1
	fails "the registers fault" 'registers do not work'
	simctl set ibs_off 0

	wrmsr 0xc0011033 0x2ffff 1
	load
	logged "an engine that is found running is stopped" 'left running on CPU 1'
	unload

	load
	set_cpu 1 0
	simctl set ibs_lvt_taken 1
	set_cpu 1 1
	refused "a CPU that comes up with its entry taken" EBUSY 'left CPU 1 no LVT entry for IBS' \
		-C 1 ibs_op/period=4096/
	unload
	simctl set ibs_lvt_taken 0
else
	works "both nodes get entry 1" 'cpu0 ExtLvt1 0x400.*cpu3 ExtLvt1 0x400'

	simctl set ibs_lvt_taken 3
	works "or the next free one" 'cpu0 ExtLvt2 0x400.*cpu3 ExtLvt2 0x400'
	simctl set ibs_lvt_taken 15
	fails "all entries are taken" 'has no LVT entry'
	simctl set ibs_lvt_taken 0

	simctl set ibs_nb_locked 2
	fails "the second node is locked" 'has no LVT entry'
	simctl set ibs_firmware_ctl 0x103
	works "then firmware's entry serves" 'cpu0 ExtLvt3 0x400.*cpu3 ExtLvt3 0x400'
	simctl set ibs_firmware_ctl 0
	simctl set ibs_nb_locked 0

	load
	ibs_interrupts suspend
fi
