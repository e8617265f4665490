#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Boot one simulated machine: guest.sh [KEY=VALUE]... [-- COMMAND]
#
# The status is COMMAND's, or 125 if the kernel or the model complained or the
# guest hung. Without COMMAND the guest gives a shell. Documentation/testing.rst
# lists the keys.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/debian.sh
. "$top/scripts/debian.sh"
# shellcheck source=scripts/kernel.sh
. "$top/scripts/kernel.sh"
# shellcheck source=scripts/image.sh
. "$top/scripts/image.sh"
# shellcheck source=scripts/build.sh
. "$top/scripts/build.sh"
# shellcheck source=scripts/qemu.sh
. "$top/scripts/qemu.sh"
# shellcheck source=sim/machines.sh
. "$top/sim/machines.sh"

machine=snb-ep kernel=7.3 perf='' tcg=icount timeout='' log=$out/console.log
image='' memory=1G boot=() hardware=() files=() layers=()

parse_options()
{
	while (($#)); do
		case $1 in
		machine=*) machine=$(one_of machine "${1#*=}" "${machines[@]}") ;;
		kernel=*) kernel=$(one_of kernel "${1#*=}" "${kernels[@]}" debug) ;;
		perf=*) perf=$(one_of perf "${1#*=}" "${kernels[@]}") ;;
		tcg=*) tcg=$(one_of tcg "${1#*=}" icount multi) ;;
		timeout=*) timeout=${1#*=} ;;
		log=*) log=${1#*=} ;;
		boot=*) boot+=("${1#*=}") ;;
		file=*) files+=("${1#*=}") ;;
		layer=*) layers+=("${1#*=}") ;;
		image=*) image=${1#*=} ;;
		memory=*) memory=${1#*=} ;;
		sim=* | sockets=* | cores=* | threads=* | hypervisor=*) hardware+=("$1") ;;
		prepare) prepare=1 ;;
		--) command=${*:2} && break ;;
		*) die "unknown guest option '$1'" ;;
		esac
		shift
	done
	perf=${perf:-${kernel/debug/7.3}}
	[[ $kernel != debug ]] || timeout=${timeout:-7200}
	timeout=${timeout:-900}
	image=${image:-$(kernel_dir "$kernel")/vmlinux}
}

make_initramfs()
{
	local root=$work/root

	mkdir -p "$root"/{manual,root,scripts,usr/local}
	cp "$top/tests/init" "$root/init"
	cp -r "$top/tests/guest" "$root/tests"
	cp -r "$top/scripts/machine" "$root/scripts"
	cp "$top/README.md" "$top"/Documentation/*.rst "$root/manual"
	cp -r "$out/bin" "$root/usr/local/bin"
	cp "$out/$kernel/pmu_extra.ko" "$root/root/"
	((${#files[@]} == 0)) || cp -r "${files[@]}" "$root/root/"
	[[ ! -v command ]] || printf '%s\n' "$command" >"$root/command"
	# Even the digits of a file's time would change how many instructions a boot takes.
	find "$root" -exec touch -hd @0 {} +
	pack "$root" | cat "$(kernel_dir "$perf")/perf.cpio" "$(kernel_dir "$kernel")/kernel.cpio" - \
		"${layers[@]}" >"$work/initramfs"
}

# The serial ports carry the kernel's log, the command's output and its status.
run_qemu()
{
	local args limit=()

	machine_args "$machine" "${hardware[@]}" >"$work/arguments"
	mapfile -t args <"$work/arguments"
	if [[ $tcg == multi ]]; then
		args+=(-accel "tcg,thread=multi")
		# The kernel puts the first in the environment of init; tests/guest/lib.sh has the reasons.
		boot+=(PARALLEL_CPUS=1 sysctl.kernel.perf_cpu_time_max_percent=0)
	elif [[ -v command ]]; then
		# Nothing of the host's may reach the guest, so that a run can be repeated.
		args+=(-icount "shift=0,sleep=off" -rtc "clock=vm,base=2036-01-01" -seed 1)
	else
		args+=(-icount shift=0 -rtc clock=vm)
	fi
	if [[ -v command ]]; then
		limit=(timeout --foreground -k 5 "$timeout")
		exec </dev/null
	fi
	# Skip what is slow to emulate and has no bearing on a PMU.
	boot+=(mitigations=off no_timer_check cryptomgr.notests ipv6.disable=1
	       initcall_blacklist=load_system_certificate_list)
	[[ $kernel == debug ]] || boot+=(rodata=off)
	boot=(console=ttyS0 printk.devkmsg=on loglevel=5 panic=-1 oops=panic panic_on_warn=1
	      unknown_nmi_panic "${boot[@]}")
	in_tree trixie "${limit[@]}" "${qemu[@]}" "${args[@]}" -m "$memory" -nodefaults \
		-display none -no-reboot -kernel "$image" -initrd "$work/initramfs" \
		-append "${boot[*]}" -serial "file:$work/console" \
		-chardev stdio,id=user,signal=off -serial chardev:user -serial "file:$work/status"
}

guest_failed()
{
	tail -n 60 "$log" >&2
	echo "pmu-extra: $machine, Linux $kernel: $* (console: $log)" >&2
	exit 125
}

parse_options "$@"
need_layer kernel "$kernel"
need_layer perf "$perf"
need_qemu
need_module "$kernel"
need_programs
if [[ $kernel == debug ]]; then
	need_fail_calls
	files+=("$out/fail_calls/fail_calls.ko")
fi
[[ ! -v prepare ]] || exit 0
work=$(mktemp -d "$out/guest.XXXXXX")
trap 'rm -rf "$work"' EXIT
make_initramfs

ended=0
touch "$work/console"
(run_qemu) || ended=$?
tr -d '\r' <"$work/console" >"$log"
((ended != 124)) || guest_failed "hung for $timeout s"
((ended == 0)) || guest_failed "the simulator stopped with status $ended"
! complaint=$(grep -m1 -Ef "$top/scripts/complaints" "$log") || guest_failed "$complaint"
[[ -s $work/status ]] || guest_failed "the guest stopped before its command ended"
exit "$(tr -dc 0-9 <"$work/status")"
