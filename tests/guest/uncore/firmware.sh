# SPDX-License-Identifier: GPL-2.0
# Machines that hide, hold or lack parts of their uncore.
# guest: machine=nehalem,snb,snb-ep kernel=7.3

. "$tests/uncore/lib.sh"

# with SETTING VALUE FUNCTION [PARAMETER]: load on a machine that has the setting, and call it.
with()
{
	local usual found

	usual=0
	[ "${1%%.*}" = hide ] || usual=$(simctl get "uncore.$1")
	simctl set "uncore.$1" "$2"
	[ "${1%%.*}" != hide ] || rescan_pci
	found=$(simctl state)
	load ${4:+"$4"}
	"$3"
	unload
	equal "$1=$2: rmmod leaves it as it was" "$found" "$(simctl state)"
	simctl set "uncore.$1" "$usual"
	simctl set uncore.reset 1
	[ "${1%%.*}" != hide ] || rescan_pci
}

counts_traffic()
{
	uncore_counts switching
}

one_counter_held()
{
	logged "held counters are reported" "holds [0-9]+ counters, which are left alone"
	counts_traffic
	[ "$MACHINE" != snb-ep ] || refused "an event that needs a held counter" EBUSY \
		"uncore_reclaim=1" -C 0 uncore_cbox_0/event=0x36,umask=8/
}

reclaimed()
{
	uncore_counts constraints
}

nothing_there()
{
	logged "no uncore gives a message" "no box answers"
	no_pmu "and no PMU" uncore
}

no_memory_window()
{
	logged "a closed window is reported" "uncore_imc: socket 0 lacks this box"
	no_pmu "and leaves no PMU that would count nothing" uncore
}

no_qpi()
{
	logged "hidden links are reported" "uncore_qpi_1: socket 1 lacks this box"
	equal "and are not in the cpumask" 0 "$(cat "$pmus/uncore_qpi_0/cpumask")"
	refused "nor opened" ENODEV "hidden by firmware" -C 4 uncore_qpi_0/clockticks/
}

no_qpi_filter()
{
	equal "links count without their filters" OK "$(try_open -C 0 uncore_qpi_0/clockticks/)"
	refused "but do not match" ENODEV "filter registers" -C 0 uncore_qpi_0/event=0x138/
}

channel_hidden_on_one_socket()
{
	refused "a sum that lacks a channel" ENODEV "socket 1" -C 4 uncore/dram_read/
	counts_traffic
}

channel_hidden_everywhere()
{
	logged "a channel that no socket has" "uncore_imc_3: .*cannot count its traffic"
}

no_topology()
{
	logged "a bus of unknown socket is reported" "cannot tell which socket"
	refused "and not guessed at" ENODEV "socket 0" -C 0 uncore/dram_read/
}

# cbos_are: as many PMUs as there are CBos, whatever the number of cores.
cbos_are()
{
	equal "a PMU for each CBo" "$(simctl get uncore.cbos)" \
		"$(find "$pmus/" -name 'uncore_cbox_*' | wc -l)"
}

rmmod intel_uncore
with firmware_counter 1 one_counter_held
with absent 1 nothing_there
with absent 2 nothing_there
case $MACHINE in
snb)
	with bar_enabled 0 no_memory_window
	for id in 0x0104 0x0108; do
		simctl set uncore.host_bridge $id
		echo 1 >/sys/bus/pci/devices/0000:00:00.0/remove
		echo 1 >/sys/bus/pci/rescan
		with host_bridge $id counts_traffic
	done
	simctl set uncore.host_bridge 0x0100
	echo 1 >/sys/bus/pci/devices/0000:00:00.0/remove
	echo 1 >/sys/bus/pci/rescan
	with cbos 4 cbos_are
	;;
snb-ep)
	with firmware_counter 1 reclaimed uncore_reclaim=1
	with firmware_frozen 1 counts_traffic
	with cbos 8 cbos_are
	with cbos 1 cbos_are
	with hide.qpi 2 no_qpi
	with hide.qpi_filter 3 no_qpi_filter
	with hide.imc2 2 channel_hidden_on_one_socket
	with hide.imc3 3 channel_hidden_everywhere
	with hide.topology 1 no_topology
	;;
esac
