# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the IBS tests share.

# Write op_workload's listing to /tmp/ops, for address_of.
list_ops()
{
	op_workload "$@" 1 >/tmp/ops
}

# address_of LABEL: of the first such instruction, in hex.
address_of()
{
	awk -v label="$1" '$2 == label { print $3; exit }' /tmp/ops
}

# perf_text SUBCOMMAND ARGUMENT...: on /tmp/perf.data.
perf_text()
{
	perf "$@" -i /tmp/perf.data 2>&1
}
