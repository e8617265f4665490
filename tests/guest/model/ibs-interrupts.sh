# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# guest: machine=fam10h-c,zen4 kernel=7.3 tcg=icount
# Late, shared and foreign NMIs, free running, hotplug and suspend, under mainline's driver.

# shellcheck source=tests/guest/model/lib.sh
. "$tests/model/lib.sh"

# sample EVENTS PERF_RECORD_ARGUMENT...: 28 periods of a 7-op loop, on CPU $cpu.
sample()
{
	for tally in ibs_ops_tagged ibs_nmis ibs_shared_nmis; do
		simctl set $tally 0
	done
	record -C "${cpu:-1}" -c 65536 -e "$@" taskset -c "${cpu:-1}" op_workload branches
}

# Print how many NMIs found the CPU in the kernel: their call chains begin there.
in_kernel()
{
	perf script -i /tmp/perf.data -F ip --max-stack 1 | grep -c ffffffff
}

sample ibs_op// -g
equal "an NMI is taken at the tagged op" "28 branch_ops 0" "$(profile) $(in_kernel)"

simctl set ibs_nmi_hold 3
sample ibs_op// -g
equal "or on entering the kernel" "28 branch_ops 28" "$(profile) $(in_kernel)"

# Mainline re-arms a stopped engine if the NMI lands before its stop has returned.
simctl set ibs_nmi_delay 3000
simctl set ibs_nmi_hold 1
sample ibs_op//
equal "or at the next announcement, which the last sample lacks" "27 branch_ops" "$(profile)"

simctl set ibs_nmi_hold 2
sample ibs_op//
equal "or after the stop" "1 1" "$(simctl get ibs_ops_tagged) $(simctl get ibs_nmis)$(profile)"

simctl set ibs_nmi_hold 4
sample ibs_op//,ibs_fetch/period=131072/
equal "or with the other engine's" "14 14" "$(simctl get ibs_nmis) $(simctl get ibs_shared_nmis)"
equal "which then gives two samples" "28" "$(perf script -i /tmp/perf.data -F ip | wc -l)"
simctl set ibs_nmi_hold 0

sample ibs_op//
equal "the stream waits for a delayed NMI" "28 branch_ops" "$(profile)"
simctl set ibs_nmi_delay 0

simctl set ibs_stop_race 1
sample ibs_op//
equal "a stop can leave an NMI without a sample" "29 28 branch_ops" \
	"$(simctl get ibs_nmis) $(profile)"
simctl set ibs_stop_race 0

# Mainline claims one NMI after each stop.
sample ibs_op//
before=$(simctl get nmis 1)
simctl set foreign_nmi 0 1
sleep 0.1
equal "a foreign NMI arrives" $((before + 1)) "$(simctl get nmis 1)"

simctl set ibs_free_running 1
simctl set ibs_cycles 0
simctl set ibs_ops_tagged 0
record -e ibs_op// -c 65536 dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none
simctl set ibs_free_running 0
periods=$(($(simctl get ibs_cycles) / 65536))
between "a free-running engine tags once a period" $((periods - 1)) $((periods + 1)) \
	"$(simctl get ibs_ops_tagged)"
matches "in the kernel and in the program" "^0+4[0-9a-f]* .* ffff" \
	"$(perf script -i /tmp/perf.data -F ip | awk '{ printf "%16s\n", $1 }' | tr ' ' 0 | sort | xargs)"

set_cpu 1 0
equal "an offline CPU's LVT entry is masked" "" "$(simctl state | grep 'cpu1 ExtLvt')"
set_cpu 1 1
matches "and an online one's is an NMI" "cpu1 ExtLvt[01] 0x400" "$(simctl state)"

wrmsr 0xc0011033 0x100
matches "the state shows a control register" "cpu0 IbsOpCtl 0x100" "$(simctl state)"
suspend_machine
equal "suspend resets the engines" "" "$(simctl state | grep -E 'Ibs(Op|Fetch)Ctl')"
cpu=0 sample ibs_op//
equal "and sampling works after it" "28 branch_ops" "$(profile)"
