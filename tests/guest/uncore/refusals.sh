# SPDX-License-Identifier: GPL-2.0
# Every request that cannot be honoured is refused, and the log names the cure.
# guest: machine=nehalem,snb,snb-ep kernel=7.3

. "$tests/uncore/lib.sh"

# invalid NAME REGEX SPEC...
invalid()
{
	refused "$1" EINVAL "$2" -C 0 "$3"
}

drive
invalid "sampling" "use perf stat -I" uncore/dram_read,period=1000/
refused "a task" EINVAL "use perf stat -a" uncore/dram_read/
invalid "a ring" "drop the u, k" uncore/dram_read/u
invalid "a precise event" "drop the p" uncore/dram_read,precise=1/
invalid "an unknown bit" "bits 0x100000 of config " uncore/config=0x100001/
invalid "an unknown bit of config2" "bits 0x8 of config2" uncore/config2=8/
invalid "config3" "reserved" uncore/event=1,config3=1/
invalid "a name with a raw code" "takes no other term" uncore/cas_count_read,event=1/
echo 1 >/proc/sys/kernel/perf_event_paranoid
equal "an unprivileged user" EACCES "$(try_open -U -C 0 uncore/dram_read/)"

case $MACHINE in
nehalem)
	invalid "a second fixed counter" "only umask=0" uncore/event=0xff,umask=1/
	invalid "inv alone" "add cmask=1" uncore/event=1,inv/
	invalid "a match that is off" "set filter_mode" uncore/event=0x35,umask=1/
	invalid "an undefined match" "set filter_mode" uncore/event=0x35,umask=1,filter_mode=3/
	invalid "a match on another event" "of filter_opc" uncore/event=1,filter_opc=1/
	;;
snb)
	invalid "an unknown free-running counter" "no event 0x6" uncore_imc/event=6/
	invalid "a threshold of six bits" "bits 0x20000000" uncore_arb/config=0x20000080/
	;;
snb-ep)
	invalid "a fixed counter that is not there" "this box lacks" uncore_ha/event=0xff/
	invalid "edge alone" "uncore_imc_1: .*add thresh=1" uncore_imc_1/event=4,edge/
	invalid "occ_edge alone" "event=0x80" uncore_pcu/event=1,occ_edge/
	invalid "no node" "set filter_nid" uncore_cbox_0/event=0x37,umask=0x40/
	invalid "no opcode" "set filter_opc" uncore_cbox_0/event=0x35,umask=1/
	invalid "a thread without tid_en" "of filter_tid" uncore_cbox_0/event=1,filter_tid=1/
	invalid "a reserved match bit" "bits 0x1 of match0" uncore_qpi_0/event=0x138,match0=1/
	invalid "an address inside a line" "bits 0x8 of filter_addr" \
		uncore_ha/event=0x20,umask=3,filter_addr=0x1008/
	refused "five counters" EINVAL "more counters.*split it" -C 0 uncore/dram_read/ \
		uncore/dram_write/ uncore/event=1/ uncore/event=2/ uncore/dram_total/
	refused "a group of two PMUs" EINVAL "keep to one PMU" -C 0 uncore/dram_read/ \
		uncore_imc_1/event=1/
	;;
esac

mark_log
check_fails "intel_uncore cannot load while we drive" "busy" modprobe intel_uncore
logged "and the log says why" "rmmod pmu_extra first"
