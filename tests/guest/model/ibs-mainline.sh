# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# guest: machine=zen4
# guest: machine=fam10h-b kernel=6.12
# guest: machine=fam10h-c kernel=7.3
# guest: machine=fam15h-00,fam15h-60,zen2,zen3,zen5 kernel=7.3
# Mainline's drivers find the AMD model, and sample exactly what was announced.

# sample EVENT PERIOD MODE: per CPU, which every kernel can do.
sample()
{
	record -C 1 -e "$1" -c "$2" taskset 2 op_workload "$3"
}

case $MACHINE in
fam10h-b) caps=7 ;;
fam10h-c) caps=1f ;;
fam15h-00) caps=ff ;;
fam15h-60) caps=7ff ;;
zen2 | zen3) caps=3ff ;;
zen4) caps=bff ;;
zen5) caps=81bff ;;
esac
matches "IBS is found" "AMD IBS detected \(0x0*$caps\)" "$(dmesg)"
equal "the firmware is not blamed for it" "" "$(dmesg | grep -E 'Firmware Bug.*(IBS|LVT|PMU)')"
equal "the NMI watchdog runs" 1 "$(cat /proc/sys/kernel/nmi_watchdog)"

sample ibs_op// 65536 mix
equal "op samples follow cycles" "432 slow_ops 144 fast_ops" "$(profile | xargs)"

sample ibs_fetch// 65536 mix
equal "fetch samples follow fetches" "144 fast_ops 48 slow_ops" "$(profile | xargs)"

if [ "$MACHINE" = fam10h-b ]; then
	check_fails "cnt_ctl is absent" "No such file" cat "$pmus/ibs_op/format/cnt_ctl"
else
	# Mainline starts each period from the random bits, which would shorten it.
	simctl set ibs_seed 0
	sample ibs_op/cnt_ctl=1/ 65536 mix
	equal "op samples follow ops" "144 fast_ops 48 slow_ops" "$(profile | xargs)"
	simctl set ibs_seed 1
fi

# The period is prime to the 27 cycles of the loop, so 108 samples visit each four times.
sample cycles:p 65536 chain
equal "cycles:p tags the instruction that takes the cycles" \
	"$(op_workload chain 1 | awk '$1 == "op" { print 4 * $4, $3 }' | xargs)" \
	"$(perf script -i /tmp/perf.data -F ip | sort | uniq -c | xargs)"

timed "counts of instructions" || return 0
short=$(counts instructions:u,cycles:u op_workload loop 100 1000)
long=$(counts instructions:u,cycles:u op_workload loop 100 9000)
equal "an instruction takes a cycle" "${long% *}" "${long#* }"
# Each instruction runs once, and is waited for once more when it is announced.
between "instructions are counted" 1600000 1601000 $((${long% *} - ${short% *}))
