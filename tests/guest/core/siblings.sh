# SPDX-License-Identifier: GPL-2.0
# Shared registers, turns, hotplug and suspend.
# guest: machine=westmere
# guest: machine=nehalem,snb kernel=7.3
# guest: machine=westmere,snb-ep kernel=7.3 boot=initcall_blacklist=init_hw_perf_events

. "$tests/core/lib.sh"
drive
core_siblings same_mask turns turns_end pinned_holder hotplug
case $MACHINE in
snb*)
	core_siblings leaks
	;;
*)
	kernel_is 6.1 || core_siblings busy_tasks
	echo "# again, with a copy of the registers for each thread"
	simctl set offcore_per_thread 1
	core_siblings same_mask turns hotplug
	simctl set offcore_per_thread 0
	;;
esac
core_siblings suspend
