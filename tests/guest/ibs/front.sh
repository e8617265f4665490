# SPDX-License-Identifier: GPL-2.0
# "ibs" in front of the kernel's own driver: the same meaning, or a refusal with the cure.
# guest: machine=zen4
# guest: machine=fam10h-b kernel=6.12

. "$tests/ibs/lib.sh"

cure='initcall_blacklist=amd_ibs_init'
ok=period=4096

# samples EVENT PERF_RECORD_ARGUMENT...: of 2^18 rounds of 3 ops in 27 cycles.
samples()
{
	record -c 65536 -e "$@" taskset 2 op_workload chain
	perf_text script -F ip,sym | grep -c slow_ops
}

found=$(simctl state)
load
logged "the load message says who drives, and how to change that" "ibs fronts .*$cure"
equal "the hardware is not touched" "$found" "$(simctl state)"
refused "the checks hold" EINVAL 'at least 144' -C 0 ibs/op_cycles,period=128/
if [ "$MACHINE" = fam10h-b ]; then
	refused "cnt_ctl on revision B" EINVAL 'no cnt_ctl' ibs/config=0x80000,$ok/
	counted "op_cycles" 108 "$(samples ibs/op_cycles/ -C 1)"
	return
fi

between "op_cycles" 107 109 "$(samples ibs/op_cycles/ -C 1)"
between "op_uops" 11 13 "$(samples ibs/op_uops/ -C 1)"
equal "a period off the step" OK "$(try_open -C 0 ibs/op_cycles,period=100003/)"
equal "cycles:p still works" OK "$(try_open -C 0 hardware/precise=1,$ok/)"

if kernel_is 6.1; then
	refused "a task" EINVAL "cannot follow a task; use -a, or boot with $cure" ibs/op_cycles,$ok/
else
	equal "a task" OK "$(try_open ibs/op_cycles,$ok/)"
fi

if kernel_is 6.1 || kernel_is 6.12; then
	refused "one ring" EINVAL "cannot tell user from kernel.*$cure" -C 0 ibs/op_cycles,$ok/u
	# Zen 5's capabilities, of which these kernels know nothing.
	unload
	simctl set ibs_caps 0x81bff
	load
	refused "ldlat" EINVAL "would ignore ldlat.*$cure" -C 0 ibs/op_cycles,ldlat=128,$ok/
	simctl set ibs_caps 0xbff
else
	equal "one ring needs no swfilt" 0 "$(samples ibs/op_cycles/k)"
	equal "nor does the other" OK "$(try_open ibs/op_cycles,$ok/u)"
fi
