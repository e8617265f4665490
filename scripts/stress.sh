#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The long runs of tests/guest/stress/, on every machine and in every mode.
# Documentation/reliability.rst lists the variables that narrow them.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

declare -A modes_of=(
	[westmere]="front takeover stand-in" [snb-ep]="front takeover stand-in" [zen4]="front stand-in"
)
declare -A built_in=([westmere]=init_hw_perf_events [snb-ep]=init_hw_perf_events [zen4]=amd_ibs_init)

# count NAME DEFAULT: print the variable NAME in decimal.
count()
{
	local text=${!1:-$2}

	[[ $text =~ ^(0[xX][0-9a-fA-F]{1,15}|0|[1-9][0-9]{0,17})$ ]] || die "$1 '$text' is not a number"
	echo $((text))
}

machines=${MACHINE:+$(one_of machine "$MACHINE" "${!modes_of[@]}")}
only_mode=${MODE:+$(one_of mode "$MODE" front takeover stand-in)}
kernel=$(one_of kernel "${KERNEL:-debug}" "${kernels[@]}" debug)
tcg=$(one_of tcg "${TCG:-icount}" icount multi)
seed=$(count SEED "$SRANDOM")
operations=$(count OPERATIONS 1000000)
loads=$(count LOADS 1000)

# run MACHINE MODE
run()
{
	local options=("machine=$1" "kernel=$kernel" "tcg=$tcg" "log=$out/stress/$1-$2.console")
	local command="set -u; MACHINE=$1; . /tests/lib.sh; . /tests/stress/lib.sh"

	[[ $2 != stand-in ]] || options+=("boot=initcall_blacklist=${built_in[$1]}")
	((operations == 0)) || command+="; random_use $2 $seed $operations"
	((loads == 0)) || command+="; many_loads $2 $loads"
	[[ $loads == 0 || $kernel != debug ]] || command+="; failing_loads $2 100000"
	echo "### $2"
	"$top/scripts/guest.sh" "${options[@]}" "timeout=$((900 + operations / 100 + loads * 10))" -- \
		"$command; check_for_leaks" 2>&1 || echo "not ok ends cleanly"
}

mkdir -p "$out/stress"
echo "KTAP version 1"
number=0 failed=0
for machine in ${machines:-westmere snb-ep zen4}; do
	for mode in ${modes_of[$machine]}; do
		[[ $mode == "${only_mode:-$mode}" ]] || continue
		job="MACHINE=$machine MODE=$mode KERNEL=$kernel TCG=$tcg SEED=$seed"
		job+=" OPERATIONS=$operations LOADS=$loads"
		result=$out/stress/$machine-$mode start=$SECONDS number=$((number + 1))
		echo "# make stress $job"
		run "$machine" "$mode" >"$result.out"
		awk -v number=$number -v job="$job" -v seconds=$((SECONDS - start)) \
			-f "$top/scripts/ktap.awk" "$result.out" | tee "$result.ktap"
		! grep -q '^ok ' "$result.ktap" || continue
		echo "# to replay: make stress $job"
		failed=$((failed + 1))
	done
done
((number)) || die "$machines has no mode '$only_mode'"
echo "1..$number"
echo "$((number - failed)) passed, $failed failed"
((failed == 0))
