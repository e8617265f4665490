# SPDX-License-Identifier: GPL-2.0
# As cpu, we serve perf's generic and own events, so that bare commands work.
# guest: machine=westmere,snb-ep kernel=6.1,7.3 boot=initcall_blacklist=init_hw_perf_events
# guest: machine=nehalem,snb kernel=6.12 boot=initcall_blacklist=init_hw_perf_events

. "$tests/core/lib.sh"
load
logged "we stand in" 'we drive the counters as cpu'

summary=$(perf stat workload read 1000 2>&1)
matches "a bare perf stat counts cycles" '[1-9][0-9]+ +(cpu-)?cycles' "$summary"
matches "and instructions" '[1-9][0-9]+ +instructions' "$summary"
record workload read 2000000
matches "a bare perf record finds the hot function" ' read_local$' "$(profile | head -n 1)"
matches "by cycles, not by the clock" cycles "$(perf evlist -i /tmp/perf.data)"

equal "generic events count" "720 720" \
	"$(counts cache-references,cache-misses workload read 700 write 20)"
equal "LLC-load-misses counts" 700 "$(counts LLC-load-misses workload read 700 share 50)"
equal "LLC-loads counts" 750 "$(counts LLC-loads workload read 700 share 50)"
case $MACHINE in
snb)
	equal "a client has no remote node" ENOENT "$(try_open cache/config=0x10006/)"
	own=offcore_response.demand_data_rd.any_response
	;;
snb-ep)
	equal "node-load-misses counts" 30 "$(counts node-load-misses workload read 700 remote 30)"
	own=offcore_response.demand_data_rd.llc_miss.local_dram
	;;
*)
	own=offcore_response.demand_data_rd.any_location
	;;
esac
equal "perf's own $own counts" 700 "$(counts $own workload read 700 write 20)"
equal "and so does a raw code" 700 "$(counts r01b0 workload read 700)"
equal "branch-misses counts, despite erratum AAJ80" 9 \
	"$(counts branch-misses announce_core 0xc5 0 1 9)"
refused "an unknown generic event" EINVAL 'no generic event 0x63' hardware/config=99/
refused "the checks hold on cpu too" EINVAL 'can only count zero' cpu/event=0xb7,umask=1/
