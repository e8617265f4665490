# SPDX-License-Identifier: GPL-2.0
# sysfs shows what the CPU has, and whatever else is asked for is refused with its cause.
# guest: machine=fam10h-c,zen4 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam10h-b kernel=6.12 sockets=2 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam15h-00,fam15h-60,zen2,zen3,zen5 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

op='cnt_ctl=config:19 swfilt=config2:0'
fetch='rand_en=config:57 swfilt=config2:0'
caps='branch_target=1 max_count=134217712 min_period=144'
names='op_cycles=cnt_ctl=0 op_uops=cnt_ctl=1'
case $MACHINE in
fam10h-*)
	caps='max_count=1048560 min_period=144'
	[ "$MACHINE" = fam10h-c ] || op='swfilt=config2:0' names='op_cycles=config=0'
	;;
zen4)
	op='cnt_ctl=config:19 l3missonly=config:16 swfilt=config2:0'
	fetch="l3missonly=config:59 $fetch" caps="$caps zen4_ibs_extensions=1"
	;;
zen5)
	op='cnt_ctl=config:19 l3missonly=config:16 ldlat=config1:0-11 swfilt=config2:0'
	fetch="l3missonly=config:59 $fetch"
	caps='branch_target=1 dtlb_pgsize=1 ldlat=1 max_count=134217712 min_period=144'
	caps="$caps zen4_ibs_extensions=1"
	;;
esac

load
equal "ibs_op's terms" "$op" "$(files_in ibs_op/format)"
equal "are the front's" "$op" "$(files_in ibs/format)"
equal "ibs_fetch's terms" "$fetch" "$(files_in ibs_fetch/format)"
equal "ibs_op's caps" "$caps" "$(files_in ibs_op/caps)"
equal "the front's names" "$names" "$(files_in ibs/events)"

ok=period=4096
case $MACHINE in
fam10h-b)
	refused "cnt_ctl on revision B" EINVAL 'no cnt_ctl, which came with family 10h revision C' \
		ibs_op/config=0x80000,$ok/
	refused "also through the front" EINVAL 'ibs: this CPU has no cnt_ctl' ibs/config=0x80000,$ok/
	refused "an extended count" EINVAL 'reserved bits.*config 0x100000' ibs_op/config=0x100000/
	;;
zen3)
	refused "l3missonly" EINVAL 'no l3missonly, which came with Zen 4' ibs_op/config=0x10000,$ok/
	refused "ldlat" EINVAL 'no ldlat, which came with Zen 5' ibs_op/config1=128,$ok/

	unload
	simctl set ibs_caps 0x3fd
	load
	check "without FetchSam there is no ibs_fetch" test -d "$pmus/ibs_op" -a ! -e "$pmus/ibs_fetch"
	unload
	simctl set ibs_caps 0x3ff
	;;
zen4)
	refused "counting" EINVAL 'IBS only samples; use perf record' ibs_op//
	refused "a short period" EINVAL 'at least 144' ibs_op/period=143/
	refused "a short fetch period" EINVAL 'at least 16' ibs_fetch/period=15/
	refused "two periods" EINVAL 'given twice' ibs_op/config=0x100,$ok/
	refused "a period in config and a frequency" EINVAL 'given twice' ibs_op/config=0x100,freq=99/
	refused "a long period with a filter" EINVAL 'at most 1048560' \
		ibs_fetch/l3missonly,period=0x100000/
	refused "En in config" EINVAL 'reserved bits.*config 0x20000' ibs_op/config=0x20000,$ok/
	refused "config2" EINVAL 'reserved bits.*config2 0x2' ibs_fetch/config2=2,$ok/
	refused "a branch stack" EOPNOTSUPP 'no branch stack' \
		ibs_op/sample_type=0x800,branch_sample_type=8,$ok/
	refused "two of a kind in a group" EINVAL 'one ibs_op engine' ibs_op/$ok/ ibs/op_uops,$ok/
	refused "guests alone" EINVAL 'use the GH modifier' ibs_op/exclude_host,$ok/
	refused "idle time" EOPNOTSUPP 'drop the I modifier' -C 0 ibs_op/exclude_idle,$ok/
	refused "sigtrap" EOPNOTSUPP 'cannot send sigtrap' ibs_op/sigtrap,remove_on_exec,$ok/
	equal "cycles:p does not reach us" EOPNOTSUPP "$(try_open hardware/precise=1,$ok/)"

	echo 2 >/proc/sys/kernel/perf_event_paranoid
	equal "anyone may profile their own program" OK "$(try_open -U ibs/op_cycles,$ok/u)"
	equal "but not the kernel" EACCES "$(try_open -U ibs/op_cycles,$ok/)"
	equal "nor a CPU" EACCES "$(try_open -U -C 0 ibs/op_cycles,$ok/u)"
	;;
zen5)
	refused "a low ldlat" EINVAL 'from 128 to 2048' ibs_op/ldlat=127,$ok/
	refused "a high ldlat" EINVAL 'from 128 to 2048' ibs_op/ldlat=2049,$ok/
	equal "ldlat=0, as perf mem gives it" OK "$(try_open ibs_op/ldlat=0,$ok/)"
	;;
esac
