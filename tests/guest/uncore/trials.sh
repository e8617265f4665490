# SPDX-License-Identifier: GPL-2.0
# Wraps, hotplug, suspend and lost devices give the right count, or none.
# guest: machine=snb-ep
# guest: machine=nehalem,snb kernel=7.3

. "$tests/uncore/lib.sh"

# Each of these leaves a box dead until the next load.
fatal()
{
	uncore_trials "$1"
	unload
	simctl set uncore.reset 1
	load
}

drive
uncore_trials wraps suspend traced
case $MACHINE in
nehalem)
	fatal msrs_fault
	fatal msrs_zero
	fatal zero_from_the_start
	;;
snb)
	uncore_trials long_runs readers
	! timed "a stall of the whole machine" || uncore_trials late_timer
	fatal bar_off
	;;
snb-ep)
	uncore_trials long_runs carry hotplug seamless_move pinned_move toggling departure \
		called_off_departure lost_member pci_removal
	fatal all_ones
	uncore_costs bandwidth local_read rotation idle
	;;
esac

[ "$MACHINE" != nehalem ] || return 0
unload
modprobe intel_uncore
load
logged "now the same behind the kernel's driver" "uncore: fronting"
if [ "$MACHINE" = snb-ep ]; then
	uncore_trials carry hotplug honest_move
	fatal all_ones
else
	fatal bar_off
fi
uncore_trials suspend
[ "$MACHINE" != snb-ep ] || uncore_trials pci_removal
unload
# The kernel's driver does not recover from a suspend.
rmmod intel_uncore
echo 1 >/sys/bus/pci/rescan
