# SPDX-License-Identifier: GPL-2.0
# Settings that could take a machine down, or fill its log.
# guest: machine=westmere
# guest: machine=snb-ep kernel=7.3
# guest: machine=westmere kernel=7.3 boot=initcall_blacklist=init_hw_perf_events
# guest: machine=zen4 boot=initcall_blacklist=amd_ibs_init

. "$tests/stress/lib.sh"

mode=$(driving_mode)
load_as "$mode" cpu_time_max_percent=25
if [ "$MACHINE" = zen4 ]; then
	simctl set ibs_free_running 1
	stress_hostile storm "ibs_op/period=$(cat "$pmus/ibs_op/caps/min_period")/" || exit
	stress_hostile storm "ibs_fetch/period=$(cat "$pmus/ibs_fetch/caps/min_period")/" || exit
	simctl set ibs_free_running 0
else
	stress_hostile storm offcore/event=0x3c,period=1/ || exit
fi
equal "the log has one line about it" 1 "$(new_log | grep -c 'samples too fast')"

if [ "$mode" = takeover ]; then
	mark_log
	stress_hostile watchdog "$(any_event)" || exit
	logged "and the log has the cure" 'nmi_watchdog=0'
	echo 0 >/proc/sys/kernel/nmi_watchdog
fi

echo 2 >/proc/sys/kernel/perf_event_paranoid
mark_log
stress_hostile flood "$(any_event)u" || exit
between "and take few lines of the log" 1 11 "$(new_log | grep -cE 'pmu_extra|pmux_')"
refused "while root's are still explained" EINVAL reserved "$(any_event | sed 's|/$|,config2=0x80/|')"
