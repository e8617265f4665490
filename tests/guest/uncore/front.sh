# SPDX-License-Identifier: GPL-2.0
# A plain insmod on a stock machine, where intel_uncore is active.
# guest: machine=snb-ep
# guest: machine=nehalem,snb kernel=7.3
# guest: machine=ivb-ep,hsw-ep,bdw-ep,skx kernel=7.3

. "$tests/uncore/lib.sh"

before=$(cat "$pmus"/uncore*/type)
load
if [ "$MACHINE" = nehalem ]; then
	logged "the log says how to free the name" "has this name.*rmmod intel_uncore.*blacklist"
	equal "and the kernel's PMU stays" "$before" "$(cat "$pmus"/uncore*/type)"
	return
fi

logged "the log says that we front" "uncore: fronting intel_uncore"
uncore_counts traffic switching many_users
case $MACHINE in
snb*) check_spellings fronting ;;
esac
if [ "$MACHINE" = snb-ep ]; then
	uncore_counts crowded_front
	refused "a group of raw events" EINVAL "drop the braces" -C 0 uncore/event=1/ uncore/event=2/
fi

echo 1 >/proc/sys/kernel/perf_event_paranoid
equal "an unprivileged user is refused" EACCES "$(try_open -U -C 0 uncore/dram_read/)"

check_fails "intel_uncore cannot go while we count through it" 'unavailable|in use' \
	perf stat -o /dev/null -e uncore/dram_read/ rmmod intel_uncore
sleep 1
rmmod intel_uncore
refused "once it has gone" ENODEV "load pmu_extra again" -C 0 uncore/dram_read/
modprobe intel_uncore
counted "and when it is back" 5000 "$(counts uncore/cas_count_read/ workload read 5000)"

case $MACHINE in
snb*) ;;
*)
	unload
	drive
	logged "with nothing to front, the log says what to load" "only front intel_uncore"
	;;
esac
