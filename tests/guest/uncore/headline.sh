# SPDX-License-Identifier: GPL-2.0
# The headline command, on our own driver.
# guest: machine=snb-ep

. "$tests/uncore/lib.sh"

rmmod intel_uncore
! simulated || found=$(simctl state)
load
logged "the log says that we drive" "uncore: driving Sandy Bridge-EP"

counted "reads, over four channels and two sockets" 130000 \
	"$(counts uncore/cas_count_read/ workload cpu 0 read 100000 cpu 4 read 30000)"

if simulated; then
	uncore_costs headline
	unload
	equal "rmmod leaves the hardware as it was found" "$found" "$(simctl state)"
fi
