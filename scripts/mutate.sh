#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Show that the tests can fail: mutate.sh [WORD]...
#
# Put each fault of tests/mutations into a copy of the driver, and run the tests that
# should catch it. With WORDs, only the faults whose heading has them all.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

copy=$out/mutant
caught=0 missed=0
declare -A passes

# Touch only what differs, so that a fault costs one compilation.
refresh_copy()
{
	local file

	git -C "$top" ls-files --cached --others --exclude-standard | while read -r file; do
		[[ ! -e $top/$file ]] || cmp -s "$top/$file" "$copy/$file" ||
			install -D -m "$(stat -c %a "$top/$file")" "$top/$file" "$copy/$file"
	done
}

# run_tests TEST_WORD...: on the copy. Prints the first result that fails.
run_tests()
{
	"$copy/scripts/test.sh" "$@" >"$copy/output" 2>&1 </dev/null || true
	! grep -E 'pmu-extra: (no test|.*do(es)? not build|set-up failed)' "$copy/output" >&2 ||
		die "cannot run the tests; see $copy/output"
	grep -m1 '^  not ok ' "$copy/output" || true
}

# try FAULT FILE OLD NEW TEST_WORD...
try()
{
	local text first

	text=$(<"$top/$2")
	[[ $text == *"$3"* && ${text#*"$3"} != *"$3"* ]] || die "$2 must have '$3' exactly once"
	# A test that fails anyway would catch every fault.
	if [[ ! -v passes[${*:5}] ]]; then
		first=$(run_tests "${@:5}")
		[[ -z $first ]] || die "without any fault: $first"
		passes[${*:5}]=1
	fi
	printf '%s\n' "${text/"$3"/"$4"}" >"$copy/$2"
	first=$(run_tests "${@:5}")
	cp "$top/$2" "$copy/$2"

	if [[ $first ]]; then
		echo "ok $((++caught + missed)) $1 # ${first#  not ok * }"
	else
		echo "not ok $((caught + ++missed)) $1"
	fi
}

refresh_copy
echo "KTAP version 1"
while read -r fault && read -r file words && read -r old && read -r new; do
	for word; do
		[[ " ${fault,,}" == *" ${word,,}"* ]] || continue 2
	done
	read -ra words <<<"$words"
	try "$fault" "$file" "${old#- }" "${new#+ }" "${words[@]}"
done < <(grep -vE '^(#|$)' "$top/tests/mutations")
((caught + missed)) || die "no fault matches '$*'"
echo "1..$((caught + missed))"
echo "$caught caught, $missed missed"
((missed == 0))
