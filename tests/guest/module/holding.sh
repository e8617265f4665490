# SPDX-License-Identifier: GPL-2.0
# What holds the module, and what may outlive it.
# guest: machine=snb-ep
# guest: machine=westmere kernel=6.1,7.3 boot=initcall_blacklist=init_hw_perf_events
# guest: machine=zen4 boot=initcall_blacklist=amd_ibs_init

. "$tests/stress/lib.sh"

# holds NAME TRY_OPEN_ARGUMENT...
holds()
{
	local name="$1"

	shift
	check_fails "rmmod is refused while $name is open" 'unavailable|in use' \
		try_open -x 'rmmod pmu_extra' "$@"
}

if [ "$MACHINE" = snb-ep ]; then
	load_as front
	holds "a front's sum" -C 0 uncore/dram_read/
	equal "an offcore event that was handed over outlives the module" 700 \
		"$(counts "$(any_event)" sh -c '. /tests/lib.sh; unload; workload read 700')"
	check "which has gone" test ! -d /sys/module/pmu_extra
fi

mode=$(driving_mode)
load_as "$mode"
holds "a CPU's event" -C 0 "$(any_event)"
holds "a task's event" "$(any_event)"
[ "$MACHINE" = zen4 ] || holds "the last socket's uncore event" -C "$(($(nproc) - 1))" uncore/dram_read/

# The task outlives its event, and then the module if the kernel lets it.
sleep 10 &
try_open -p $! "$(any_event)" >/dev/null || exit
if kernel_is 6.1; then
	check_fails "a task that was measured holds the module" 'unavailable|in use' rmmod pmu_extra
else
	unload
fi
wait $!
equal "and runs on unharmed" 0 $?
[ ! -d /sys/module/pmu_extra ] || check "until it exits" unload

# leave_orphan TRY_OPEN_ARGUMENT...: for 5 s, a software event that was in a group with ours.
leave_orphan()
{
	load_as "$mode"
	try_open -x 'sleep 5 3>&- &' "$@" software/config=0/ >/dev/null || exit
}

# waits NAME TRY_OPEN_ARGUMENT...
waits()
{
	local name="$1"

	shift
	leave_orphan "$@"
	unload
	logged "rmmod waits for what is left of $name group" 'unloading waits for a software event'
}

# On 6.1 the context is not ours, unless we are cpu.
if ! kernel_is 6.1 || [ "$MACHINE" = westmere ]; then
	waits "a CPU's" -C 1 "$(any_event)"
fi
[ "$MACHINE" = zen4 ] || waits "a socket's" -C 0 uncore/dram_read/
sleep 1000 &
kernel_is 6.1 || waits "a task's" -p $! "$(any_event)"

leave_orphan -p $! "$(any_event)"
kill $!
sleep 1
unload
check "what is left of an ended task's group outlives the module" pidof sleep
sleep 5
check_fails "and closes without harm" '^$' pidof sleep
