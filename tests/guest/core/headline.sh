# SPDX-License-Identifier: GPL-2.0
# perf record on an offcore event, by takeover and through the front.
# guest: machine=westmere,snb-ep
# guest: machine=snb-ep kernel=6.12 perf=6.1
# guest: machine=snb-ep kernel=6.1 perf=7.3
# silicon: westmere,snb-ep

. "$tests/core/lib.sh"

sample_reads()
{
	record -e "offcore/offcore_response,offcore_rsp=$reads/" -c 1000 \
		workload write 20000 read 50000
	profile >/tmp/profile
	counted "$1: a sample every 1000 reads" 50 "$(awk '{ n += $1 } END { print n }' /tmp/profile)"
	matches "$1: in the function that made them" ' read_local$' "$(head -n 1 /tmp/profile)"
	! simulated || equal "$1: and in no other" 1 "$(wc -l </tmp/profile)"
}

count_two_masks()
{
	set -- "$1" "$(counts "{offcore/offcore_rsp=$reads/,offcore/offcore_rsp=$rfos/}" \
			workload read 50000 write 20000)"
	counted "$1: one mask counts the reads" 50000 "${2% *}"
	counted "$1: while another counts the writes" 20000 "${2#* }"
}

load
logged "a plain insmod fronts" "offcore fronts the kernel's cpu"
sample_reads front
count_two_masks front
equal "the NMI watchdog stays on" 1 "$(cat /proc/sys/kernel/nmi_watchdog)"
case $MACHINE in
westmere) own=offcore_response.demand_data_rd.any_location ;;
*) own=offcore_response.demand_data_rd.llc_miss.any_response ;;
esac
counted "perf's own $own still counts" 50000 "$(counts $own workload read 50000)"
unload

drive
logged "takeover=1 drives" "offcore drives the counters"
sample_reads takeover
count_two_masks takeover
registers=$(perf stat -o /dev/null -e "offcore/offcore_rsp=$reads/,offcore/offcore_rsp=$rfos/" \
		cat /sys/kernel/debug/pmu_extra/core)
matches "one mask is in 0x1a6" "/0x1a6 value=$reads .*holders: cpu./pmc0$" "$registers"
matches "the other is in 0x1a7" "/0x1a7 value=$rfos .*holders: cpu./pmc1$" "$registers"
matches "which takes event 0xbb" "/pmc1 control=0x5301bb " "$registers"

record -g -e "offcore/offcore_rsp=$reads/u" -c 1000 workload read 5000
matches "samples have call chains" 'read_local.*(main|run_phase)' \
	"$(perf script -i /tmp/perf.data -F ip,sym | head -n 5 | xargs)"
