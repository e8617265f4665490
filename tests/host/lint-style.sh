#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# checkpatch and shellcheck, on the files given or on all.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

need_tree trixie
need_kernel_source 7.3

# Advice that only makes sense inside the kernel, or against QEMU's own type names.
outside_kernel=CAMELCASE,PREFER_KERNEL_TYPES,PREFER_DEFINED_ATTRIBUTE_MACRO,BIT_MACRO,VOLATILE
outside_kernel+=,STRCPY,STRNCPY,NAKED_SSCANF,SSCANF_TO_KSTRTO,CONSIDER_KSTRTO,ARRAY_SIZE
outside_kernel+=,PREFER_FALLTHROUGH,EMBEDDED_FUNCTION_NAME

# The driver is arch/x86 code, where checkpatch allows <asm/...> headers.
checkpatch_driver()
{
	checkpatch -f --ignore INCLUDE_LINUX "$@"
}

checkpatch_others()
{
	checkpatch -f --ignore "$outside_kernel" "$@"
}

mapfile -t driver < <(project_files "$@" | grep '\.[ch]$' | grep -vE '^(sim|tests)/')
mapfile -t others < <(project_files "$@" | grep '\.[ch]$' | grep -E '^(sim|tests)/')
mapfile -t scripts < <(project_files "$@" | xargs grep -lE '^(#!/bin/(ba)?sh|# shellcheck shell=)' |
			grep -v '^tests/guest/.*/')
mapfile -t tests < <(project_files "$@" | grep '^tests/guest/.*/.*\.sh$')

lint "checkpatch on the driver" checkpatch_driver "${driver[@]}"
lint "checkpatch on the model and tests" checkpatch_others "${others[@]}"
((${#scripts[@]} == 0)) ||
	silent "shellcheck on the scripts" in_tree trixie shellcheck -x -P "$top" -f gcc "${scripts[@]}"
# tests/guest/run sources each test, after the files that set its variables.
((${#tests[@]} == 0)) ||
	silent "shellcheck on the guest tests" \
		in_tree trixie shellcheck -s dash -e SC1091,SC2154 -f gcc "${tests[@]}"
