# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What tests on the host are written with: the scripts' helpers and the guests' assertions.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"
# shellcheck source=scripts/debian.sh
. "$top/scripts/debian.sh"
# shellcheck source=scripts/build.sh
. "$top/scripts/build.sh"
# shellcheck source=tests/guest/lib.sh
. "$top/tests/guest/lib.sh"

cd "$top" || exit
mkdir -p "$out"
scratch=$(mktemp -d "$out/scratch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# silent NAME COMMAND...: it succeeds and prints nothing.
silent()
{
	local output

	if output=$("${@:2}" 2>&1) && [[ -z $output ]]; then pass "$1"; else fail "$1" "$output"; fi
}

# Given a repository, it would look for the kernel's list of licences in it.
checkpatch()
{
	GIT_DIR=/none in_tree trixie "$cache/linux-7.3/scripts/checkpatch.pl" \
		--root="$cache/linux-7.3" --strict --terse --no-summary --show-types "$@"
}

# lint NAME FUNCTION FILE...: silent, on the files that have not passed it as they are.
lint()
{
	local passed sums files

	mkdir -p "$cache/linted"
	passed=$cache/linted/$({ echo "$1" && cat "$0" "$cache/linux-7.3/Makefile"; } | digest)
	touch "$passed"
	sums=$(sha256sum "${@:3}" </dev/null | grep -vxFf "$passed" | grep -v ' -$') || true
	mapfile -t files < <(cut -c 67- <<<"$sums" | grep .)
	if ((${#files[@]} == 0)); then
		pass "$1"
	elif silent "$1" "$2" "${files[@]}" | tee "$scratch/verdict" && grep -q ^ok "$scratch/verdict"; then
		echo "$sums" >>"$passed"
	fi
}

# Print the project's files that match any of the patterns.
project_files()
{
	git ls-files --cached --others --exclude-standard "$@" | xargs -r ls -d 2>/dev/null || true
}
