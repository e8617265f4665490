#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's semantic patches that can report, on the driver and on the rest.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

need_tree trixie
need_kernel_source 7.3
rules=$cache/linux-7.3/scripts/coccinelle

# coccinelle "RULE..." FILE...
coccinelle()
{
	local rule

	for rule in $1; do
		grep -q '^virtual report' "$rule" || continue
		# Two rules are scripted in OCaml, and would need its compiler.
		! grep -qE '(script|initialize) *: *ocaml' "$rule" || continue
		in_tree trixie spatch -D report --very-quiet --no-includes --include-headers \
			--no-show-diff --cocci-file "$rule" "${@:2}" 2>&1 |
			grep -vE '^(No rules apply|Skipping|warning: (Can.t find macro|line .* metavariable))' || true
	done
}

all_rules()
{
	coccinelle "$(find "$rules" -name '*.cocci')" "$@"
}

# For what is not kernel code.
rules_about_c()
{
	coccinelle "$(echo "$rules"/{null,tests}/*.cocci)" "$@"
}

mapfile -t driver < <(module_sources | grep '\.[ch]$')
mapfile -t others < <(project_files 'sim/*.[ch]' 'tests/*.[ch]')
lint "Coccinelle on the driver" all_rules "${driver[@]}"
lint "Coccinelle on the model and tests" rules_about_c "${others[@]}"
