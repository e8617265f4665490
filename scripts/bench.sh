#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's drivers and ours, side by side: bench.sh KERNEL [WORD]
# With WORD, only the tables whose title has it. Documentation/speed.rst has the method.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

kernel=$(one_of kernel "${1:-7.3}" "${kernels[@]}")

# guest GUEST_OPTION... -- COMMAND
guest()
{
	"$top/scripts/guest.sh" "kernel=$kernel" "log=$out/bench-$BASHPID.log" "${@:1:$#-1}" \
		"set -e; echo 0 >/proc/sys/kernel/nmi_watchdog; ${!#}"
	rm -f "$out/bench-$BASHPID.log"
}

# both PROGRAM LOAD NAMES GUEST_OPTION...
both()
{
	guest "${@:4}" -- "$1 kernel $3; $2; $1 ours $3"
}

takeover='insmod pmu_extra.ko takeover=1'
replace='rmmod intel_uncore; insmod pmu_extra.ko'
wide_core="'sample, user only' 'switch, 2 events' 'open and close the first event' 'rotate 8 events'"
wide_uncore="\"read a socket's bandwidth\" 'read every box' 'open and close 1 box event'"

# Print every line for the kernel's driver, and then for ours.
measure()
{
	local topology

	case $1 in
	*"2 CPUs"*) topology=(sockets=1 cores=1 threads=2) ;;&
	*"32 CPUs"*) topology=(sockets=4 cores=4 threads=2) ;;&
	"Core, Sandy"*) both bench_core "$takeover" '' machine=snb-ep ;;
	"Core, Westmere"*)
		both bench_core "$takeover" "'sample, user only' 'switch, 2 events' \
			'switch between measured tasks' 'rotate 8 events'" machine=westmere ;;
	Uncore*) both bench_uncore "$replace" '' machine=snb-ep ;;
	IBS*)
		guest machine=zen4 -- 'bench_ibs kernel'
		guest machine=zen4 boot=initcall_blacklist=amd_ibs_init -- \
			'insmod pmu_extra.ko; bench_ibs ours' ;;
	Fronts*)
		guest machine=snb-ep -- "insmod pmu_extra.ko
			for side in kernel ours; do
				bench_core \$side 'open and close 1 more' 'switch, 2 events' 'sample, user only'
				bench_uncore \$side \"read a socket's bandwidth\" 'start and stop that'
			done" ;;
	*CPUs*)
		guest machine=snb-ep "${topology[@]}" -- "
			bench_core kernel $wide_core; bench_uncore kernel $wide_uncore
			rmmod intel_uncore; $takeover
			bench_core ours $wide_core; bench_uncore ours $wide_uncore" ;;
	esac
}

table()
{
	printf '\n%s\n\n' "$1"
	if [[ $1 == Siblings* ]]; then
		both bench_siblings "$takeover" '' machine=westmere
	else
		measure "$1" | awk -F';' -f "$top/scripts/bench.awk"
	fi
}

titles=()
for title in "Core, Sandy Bridge-EP" "Core, Westmere" "Siblings with two masks each, Westmere" \
	     "Uncore, Sandy Bridge-EP" "IBS, Zen 4" \
	     "Fronts, against the PMU behind" "2 CPUs on one socket" "32 CPUs on four sockets"; do
	[[ ${title,,} != *"$(tr '[:upper:]' '[:lower:]' <<<"${2:-}")"* ]] || titles+=("$title")
done
((${#titles[@]})) || die "no table's title has '$2'"
"$top/scripts/guest.sh" "kernel=$kernel" prepare
echo "Linux $kernel, counted in simulation: the kernel's driver / ours, and the ratio"
in_order table "${titles[@]}"
