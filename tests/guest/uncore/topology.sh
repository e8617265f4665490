# SPDX-License-Identifier: GPL-2.0
# Other numbers of sockets, other bus orders, other models, and a virtual machine.
# guest: machine=snb-ep kernel=6.12 sockets=4 cores=1 threads=1 sim=uncore.bus_order=0x1302 sim=uncore.node_ids=0x2413
# guest: machine=snb-ep kernel=6.1 sockets=1 hypervisor=on
# guest: machine=nehalem-1e,nehalem-1f,westmere-25 kernel=7.3

. "$tests/uncore/lib.sh"

drive
if grep -qw hypervisor /proc/cpuinfo; then
	logged "a virtual machine gets a message" "a virtual machine has none"
	no_pmu "and no PMU" uncore
elif [ "$MACHINE" = westmere-25 ]; then
	logged "a CPU that cannot see its memory says so" "does not see the memory controller"
	no_pmu "and lists no such event" uncore/events/dram_read
	uncore_counts selections
else
	uncore_counts traffic
fi
