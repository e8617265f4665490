#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run the checks and tests, and report in KTAP: test.sh [WORD]...
#
# With WORDs, run only what has every one of them in its path or guest options.
# Tests that ask for the same guest share one boot.
#
# KERNEL= leaves only the guests of that kernel; "debug" stands in for 7.3. TCG=multi runs
# them on parallel CPUs, except for tests that say tcg=icount, which are left out and listed.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

words=("$@")
results=$out/results
jobs=()
declare -A tests_of left_out
only_kernel=${KERNEL:+$(one_of kernel "$KERNEL" "${kernels[@]}" debug)}
only_tcg=${TCG:+$(one_of tcg "$TCG" icount multi)}

selected()
{
	local word

	for word in "${words[@]}"; do
		[[ $1 == *"${word,,}"* ]] || return 1
	done
}

# add_guests TEST KEY=VALUE...: one guest for each machine and kernel listed.
add_guests()
{
	local test=$1 machines='' versions=${kernels[*]} rest='' tcg=$only_tcg
	local option machine kernel guest

	for option in "${@:2}"; do
		case $option in
		machine=*) machines=${option#*=} ;;
		kernel=all) ;;
		kernel=*) versions=${option#*=} ;;
		tcg=*) tcg=${option#*=} ;;
		*) rest+=" $option" ;;
		esac
	done
	[[ $machines ]] || die "$test names no machine"
	[[ $tcg != multi ]] || rest+=" tcg=multi"
	[[ $only_kernel != debug ]] || versions=${versions/7.3/debug}
	for machine in ${machines//,/ }; do
		for kernel in ${versions//,/ }; do
			guest="machine=$machine kernel=$kernel$rest"
			[[ $kernel == "${only_kernel:-$kernel}" ]] || continue
			selected "tests/guest/$test $guest " || continue
			if [[ $tcg != "${only_tcg:-$tcg}" ]]; then
				left_out[$test]=$tcg
				continue
			fi
			[[ -v tests_of[$guest] ]] || jobs+=("$guest")
			tests_of[$guest]+=" $test"
		done
	done
}

find_jobs()
{
	local test options

	for test in tests/host/*.sh; do
		! grep -q '^# only by name' "$test" || [[ ${words[*]} == *"$(basename "$test" .sh)"* ]] ||
			continue
		[[ $only_kernel$only_tcg ]] || ! selected "$test" || jobs+=("$test")
	done
	for test in tests/guest/*/*.sh; do
		[[ $test != */lib.sh ]] || continue
		grep -q '^# guest: ' "$test" || die "$test names no guest"
		while read -ra options; do
			add_guests "${test#tests/guest/}" "${options[@]}"
		done < <(sed -n 's/^# guest: //p' "$test")
	done
	((${#jobs[@]})) || die "no test matches '${words[*]}'"
}

# run_job NUMBER
run_job()
{
	local job=${jobs[$1 - 1]} start=$SECONDS options

	if [[ -v tests_of[$job] ]]; then
		read -ra options <<<"$job"
		scripts/guest.sh "${options[@]}" "log=$results/$1.console" -- \
			"MACHINE=${options[0]#*=} /tests/run${tests_of[$job]}"
	else
		echo "### ${job#tests/}"
		"$job"
	fi >"$results/$1.out" 2>&1 </dev/null || echo "not ok ends cleanly" >>"$results/$1.out"
	awk -v number="$1" -v job="$job" -v seconds=$((SECONDS - start)) -f scripts/ktap.awk \
		"$results/$1.out" | tee "$results/$1.ktap"
}

cd "$top"
find_jobs
# Show set-up's progress now: a job's output appears only when it has ended.
for kernel in $(printf '%s\n' "${jobs[@]}" | grep -o 'kernel=[^ ]*' | sort -u); do
	scripts/guest.sh "$kernel" prepare
done
rm -rf "$results"
mkdir -p "$results"
printf 'KTAP version 1\n1..%d\n' ${#jobs[@]}
mapfile -t numbers < <(seq ${#jobs[@]})
in_order run_job "${numbers[@]}" || die "a job left no result"

passed=$(cat "$results"/*.ktap | grep -c '^  ok ' || true)
failed=$(cat "$results"/*.ktap | grep -c '^  not ok ' || true)
grep -h '^not ok ' "$results"/*.ktap | sed 's/^/# /' || true
{
	sed -n '/^# not checked: /p' "$results"/*.out
	for test in "${!left_out[@]}"; do
		echo "# not run: $test needs tcg=${left_out[$test]}"
	done
} | sort -u
echo "$passed passed, $failed failed"
((failed == 0))
