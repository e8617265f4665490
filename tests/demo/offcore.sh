# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154

case $machine in
westmere) reads=0xff01 writes=0xff02 own=any_location ;;
*) reads=0x10001 writes=0x10002 own=llc_miss.any_response ;;
esac
record="perf record -N -c 1000 -e offcore/offcore_response,offcore_rsp=$reads/"
work='workload write 20000 read 50000'
both="offcore/offcore_rsp=$reads/,offcore/offcore_rsp=$writes/"

scene "a sample for every 1000 of 50000 reads, in front of the kernel's driver"
show 'insmod pmu_extra.ko; sysctl kernel.nmi_watchdog'
show "$record $work"
show 'perf report --stdio -F sample,sym'
show "perf stat -e offcore_response.demand_data_rd.$own $work"

scene "the same on our own driver, and two masks at once"
show 'rmmod pmu_extra; sysctl -w kernel.nmi_watchdog=0'
show 'insmod pmu_extra.ko takeover=1'
show "$record $work"
show 'perf report --stdio -F sample,sym'
show "perf stat -e $both sh -c '$work; grep 0x1a /sys/kernel/debug/pmu_extra/core'"
