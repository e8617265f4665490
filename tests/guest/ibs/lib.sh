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

# While the watchdog runs, the kernel's core PMU claims NMIs that are not its own.
load_alone()
{
	echo 0 >/proc/sys/kernel/nmi_watchdog
	load
}

# files_in DIRECTORY: of the PMUs, with their contents, on one line.
files_in()
{
	(cd "$pmus/$1" && grep -H . ./*) | sed 's|^\./||; s/:/=/' | xargs
}

# mainline_samples MACHINE: what ibs_dump prints there under the driver of Linux 7.3.
mainline_samples()
{
	sed -nE "s/ ([^ ]*,)?$1(,[^ ]*)?\$//p" "$tests/ibs/mainline.txt" | sort
}

# same_lines NAME EXPECTED ACTUAL
same_lines()
{
	echo "$2" | sort >/tmp/expected
	echo "$3" | sort >/tmp/actual
	check "$1" diff /tmp/expected /tmp/actual
}
