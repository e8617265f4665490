# SPDX-License-Identifier: GPL-2.0
# Names and refusals, which are the same in every mode.
# guest: machine=westmere
# guest: machine=nehalem,snb,snb-ep kernel=7.3
# guest: machine=westmere,snb-ep kernel=6.1,7.3 boot=initcall_blacklist=init_hw_perf_events

. "$tests/core/lib.sh"
. "$tests/model/lib.sh"

refusals()
{
	local mask='offcore/offcore_response,offcore_rsp'

	refused "$1: no mask" EINVAL 'needs a request bit and a response' "$mask=0/"
	refused "$1: a request alone" EINVAL 'needs a response' "$mask=1/"
	refused "$1: a response alone" EINVAL 'needs a request bit, ' offcore/any_response/
	refused "$1: a reserved mask bit" EINVAL 'bits 0x4000000000 are reserved' \
		"$mask=$((reads | 1 << 38))/"
	refused "$1: a mask on another event" EINVAL 'event=0xc4,umask=0x0 takes no mask' \
		"offcore/event=0xc4,offcore_rsp=$reads/"
	refused "$1: the wrong umask" EINVAL 'use event=0xb7,umask=1' \
		"offcore/event=0xb7,offcore_rsp=$reads/"
	refused "$1: a reserved config bit" EINVAL 'config bits 0x80000 are' offcore/config=0x8003c/
	refused "$1: a reserved config2 bit" EINVAL 'config2 bits 0x4 ' offcore/event=0x3c,config2=4/
	refused "$1: no event" EINVAL 'no event' offcore//
	refused "$1: no ring" EINVAL 'neither user nor kernel' offcore/config=0x1003c/k
	refused "$1: exclude_idle" EOPNOTSUPP 'idle time' -C 0 offcore/event=0x3c,exclude_idle/
	kernel_is 6.1 ||
		refused "$1: config3" EINVAL 'config3 and config4' offcore/event=0x3c,config3=1/

	case $MACHINE in
	snb*)
		refused "$1: a supplier alone" EINVAL 'needs a snoop bit' offcore/demand_rfo,local_dram/
		refused "$1: a snoop alone" EINVAL 'needs a supplier' offcore/demand_rfo,snoop_hitm/
		;;
	nehalem)
		refused "$1: erratum AAJ80" EOPNOTSUPP 'AAJ80' offcore/event=0xc5/
		;;
	esac
	[ "$MACHINE" != snb ] ||
		refused "$1: a server's bit" EINVAL 'bits 0x800000 are reserved' "$mask=0x810001/"
	[ "$MACHINE" = snb-ep ] || return 0
	refused "$1: a bypassed event" EOPNOTSUPP 'MSR 0x39c' offcore/event=0xd1,umask=0x20/
	wrmsr 0x39c 1
	equal "$1: and its cure" OK "$(taskset -c 0 try_open offcore/event=0xd1,umask=0x20/)"
	wrmsr 0x39c 0
}

spellings()
{
	local specs="offcore/demand_data_rd,any_response/ offcore/offcore_rsp=$((reads))/
		     offcore/event=0xbb,umask=1,offcore_rsp=$reads/
		     offcore/config=0x5301b7,config1=$reads/"

	# shellcheck disable=SC2086
	equal "$1: four spellings count alike" "300 300 300 300" \
		"$(counts "$(echo $specs | tr ' ' ,)" workload read 300 write 20)"
}

refusals_when_driving()
{
	local event=offcore/event=0x3c

	refused "PEBS" EOPNOTSUPP 'needs PEBS' $event,period=1000,precise=1/
	refused "LBR" EOPNOTSUPP 'needs LBR' \
		$event,period=1000,sample_type=0x800,branch_sample_type=8/
	refused "sigtrap" EOPNOTSUPP 'sigtrap' $event,period=1000,sigtrap,remove_on_exec/
	refused "exclude_host" EINVAL 'guests alone' $event,exclude_host/
	refused "a threshold on a fixed counter" EINVAL 'no counter' offcore/umask=3,cmask=1/
	refused "three masks in a group" EINVAL 'more different masks' \
		offcore/demand_data_rd,any_response/ offcore/demand_rfo,any_response/ \
		offcore/writeback,any_response/
	equal "exclude_guest is honoured where no guest can run" OK \
		"$(try_open $event,exclude_guest/)"
	case $MACHINE in
	snb) refused "load latency" EOPNOTSUPP 'needs PEBS' offcore/event=0xcd,umask=1,ldlat=3/ ;;
	nehalem) refused "a short period" EINVAL 'shortest period.*32' $event,period=31/ ;;
	esac

	echo 2 >/proc/sys/kernel/perf_event_paranoid
	equal "a user counts their own program" OK "$(try_open -U $event/u)"
	equal "but not the kernel" EACCES "$(try_open -U $event/)"
	equal "not by a selector's ring bits either" EINVAL "$(try_open -U offcore/config=0x5200c0/u)"
	refused "nor the sibling" EACCES 'counts the sibling too' -U $event,any/u
}

if [ -d "$pmus/cpu" ]; then
	load
	refusals front
	spellings front
	# With no PEBS or LBR in the model, all that shows is that the answer is not ours.
	for terms in period=1000,precise=1 period=1000,sample_type=0x800,branch_sample_type=8; do
		mark_log
		equal "front: $terms is for the kernel's driver to judge" \
			"$(try_open "cpu/event=0x3c,$terms/")" \
			"$(try_open "offcore/event=0x3c,$terms/")$(new_log | grep pmu_extra)"
	done
	unload
fi
drive
refusals driving
spellings driving
refusals_when_driving
