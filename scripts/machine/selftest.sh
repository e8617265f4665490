#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Run the tests that hold on this machine: selftest.sh MODULE PROGRAM_DIRECTORY REPORT
#
# A test's "# silicon:" line says "any", or lists the machines of sim/machines.sh
# whose CPU it holds for, and then perhaps a boot parameter that it needs.

# shellcheck source=scripts/machine/lib.sh
. "$(dirname "$0")/lib.sh"

top=$(realpath "$(dirname "$0")/../..")
module=$1 programs=$2 report=$3
export TOLERANCE_PERCENT="${TOLERANCE_PERCENT:-25}"

# cpu FIELD: of the first CPU in /proc/cpuinfo.
cpu()
{
	sed -n "/^$1\t*: /{s///p;q}" /proc/cpuinfo
}

machine_name()
{
	local name family model

	grep -E '^[a-z].*	0x' "$top/sim/machines.sh" | while read -r name _ family model _; do
		[ "$((family)) $((model))" != "$(cpu 'cpu family') $(cpu model)" ] || echo "$name"
	done | grep . || echo other
}

find_tests()
{
	local test machines parameter

	(cd "$top/tests/guest" && grep '^# silicon: ' -- */*.sh) |
		while read -r test _ machines parameter; do
			case ,$machines, in *,any,* | *,"$MACHINE",*) ;; *) continue ;; esac
			! grep -qF -- "${parameter#boot=}" /proc/cmdline || echo "${test%%:*}"
		done | uniq
}

describe_machine()
{
	cat <<-EOF
	pmu-extra $(sed -n 's/^PACKAGE_VERSION=//p' "$top/dkms.conf" | tr -d '"'), \
commit $(git -C "$top" describe --always --dirty 2>/dev/null || echo unknown), $(date -u +%F)
	CPU: $(cpu 'model name'); family $(cpu 'cpu family'), model $(cpu model), \
stepping $(cpu stepping), microcode $(cpu microcode); machine $MACHINE
	CPUs online: $(cat /sys/devices/system/cpu/online); \
sockets: $(grep '^physical id' /proc/cpuinfo | sort -u | wc -l); \
hypervisor: $(cpu flags | grep -qw hypervisor && echo yes || echo no)
	Board: $(cd /sys/class/dmi/id 2>/dev/null && cat sys_vendor product_name bios_version | tr '\n' ' ')
	Kernel: $(uname -rv); $(perf --version)
	Command line: $(cat /proc/cmdline)
	NMI watchdog: $(cat $watchdog); PMUs: $(cd $pmus && echo *)
	Counts: $("$programs/simctl" probe && echo "simulated, so exact" ||
		  echo "within $TOLERANCE_PERCENT %")
	EOF
}

# Tests write to fixed names in /tmp, so they get one of their own.
run_tests()
{
	cp -r "$top/tests/guest" "$work/tests"
	cp -r "$top/scripts" "$work/scripts"
	cp -r "$programs" "$work/bin"
	cp "$module" "$work/pmu_extra.ko"
	chmod 1777 "$work/tmp"
	# shellcheck disable=SC2016
	MODULE=$work/pmu_extra.ko PATH=$work/bin:$PATH unshare -m sh -ec \
		'mount --bind "$0/tmp" /tmp; cd /tmp; exec "$0/tests/run" "$@"' "$work" "$@" ||
		echo "not ok ends cleanly"
}

need_root selftest
case $TOLERANCE_PERCENT in
[1-9] | [1-9][0-9]) ;;
*) die "TOLERANCE_PERCENT is a whole number from 1 to 99, not '$TOLERANCE_PERCENT'" ;;
esac
command -v perf >/dev/null || die "perf is missing: install linux-perf, or linux-tools on Ubuntu"
! is_loaded pmu_extra || die "pmu_extra is loaded; run 'sudo make unload' first"
users=$(perf_users)
[ -z "$users" ] || die "end the processes that hold perf events first: $users"

MACHINE=$(machine_name)
export MACHINE
work=$(mktemp -d /var/tmp/pmu-extra.XXXXXX)
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
mkdir "$work/tmp"

# Written in stages, so that a crash leaves at least the description.
describe_machine | sed 's/^/# /' | tee "$report"
sync "$report"
mark_log
start=$(date +%s)
# shellcheck disable=SC2046
run_tests $(find_tests) 2>&1 </dev/null | tee -i "$work/output"

new_log | grep -vE 'test mark$|pmu-extra: mark ' >"$work/log" || true
verdict=ok
! grep -qEf "$top/scripts/complaints" "$work/log" || verdict="not ok"
printf '### kernel\n%s logs no complaint\n' "$verdict" >>"$work/output"
{
	printf 'KTAP version 1\n1..1\n'
	awk -v number=1 -v job=selftest -v seconds=$(($(date +%s) - start)) \
		-f "$top/scripts/ktap.awk" "$work/output"
	sed 's/^/# log: /' "$work/log"
} >>"$report"

failed=$(grep -c '^  not ok ' "$report") || true
echo "$(grep -c '^  ok ' "$report") passed, $failed failed; the report is $report"
[ "$failed" = 0 ]
