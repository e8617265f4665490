# SPDX-License-Identifier: GPL-2.0
# What the tests of installing and loading share.

# shellcheck disable=SC2034
scripts=$tests/../scripts/machine

# On silicon the workload has to drown whatever else the machine is doing.
lines=50000
simulated || lines=100000000

uncore_headline()
{
	counted "$1: uncore counts the reads" $lines \
		"$(counts uncore/cas_count_read/ workload read $lines)"
}

offcore_headline()
{
	record -e offcore/demand_data_rd,any_response/ -c $((lines / 10)) workload read $lines
	counted "$1: offcore samples the reads" 10 "$(profile | sed -n 's/ read_local$//p')"
}

ibs_headline()
{
	local scope=

	# The driver of Linux 6.1 cannot follow a task.
	! kernel_is 6.1 || scope=-a
	record $scope -e ibs/op_cycles/ -c 65536 op_workload mix
	matches "$1: ibs finds the slow loop" ' slow_ops$' "$(profile | grep -m 1 '_ops$')"
}

# headlines NAME: run the headline command of each PMU that this machine should have.
headlines()
{
	case $MACHINE in
	snb-ep)
		uncore_headline "$1"
		offcore_headline "$1"
		;;
	zen* | fam*)
		ibs_headline "$1"
		;;
	*)
		[ ! -e "$pmus/uncore/format/cas_count_read" ] || uncore_headline "$1"
		[ ! -e "$pmus/offcore" ] || offcore_headline "$1"
		[ ! -e "$pmus/ibs" ] || ibs_headline "$1"
		;;
	esac
}

# succeeds NAME COMMAND...: and leaves what it printed in $said.
succeeds()
{
	local name="$1"

	shift
	if said=$("$@" 2>&1); then pass "$name"; else fail "$name" "'$*' failed: $said"; fi
}

# Print all that loading can change.
settings()
{
	cat /proc/sys/kernel/nmi_watchdog
	grep -oE '^(intel_uncore|pmu_extra) ' /proc/modules
	ls "$pmus"
	ls /run/pmu-extra 2>&1
}
