# SPDX-License-Identifier: GPL-2.0
# The register accesses of the hot paths, which are deterministic.
# guest: machine=westmere,snb-ep
# guest: machine=westmere,snb-ep kernel=6.1,7.3 boot=initcall_blacklist=init_hw_perf_events

. "$tests/core/lib.sh"

# On 6.1 the kernel's driver pauses and resumes around each half of a switch.
switch=6 between=16
if kernel_is 6.1 && [ -d "$pmus/cpu" ]; then
	switch=8 between=20
fi

drive
costs()
{
	equal "$1: $2 accesses" "$2 right" \
		"$(bench_core ours "$1" | awk -F';' '{ print int($2 + $3 + $4 + 0.5), $NF }')"
}

costs "sample, user only" 4
costs "sample, user and kernel" 6
costs "sample among 7 events" 7
costs "switch, 2 events" $switch
costs "switch between measured tasks" $between
costs "read 1 event" 1
costs "read a group of 4" 4
