# SPDX-License-Identifier: GPL-2.0
# perf's own tools on our samples.
# guest: machine=zen4 kernel=6.1,7.3 boot=initcall_blacklist=amd_ibs_init
# guest: machine=zen3 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

load
if [ "$MACHINE" = zen3 ]; then
	# perf's decoder allows for errata 1238 and 1347, so it must get the bits unchanged.
	list_ops fetches
	record -R -e ibs_fetch/rand_en/ -c 16384 op_workload fetches
	decoded=$(perf_text report -D | grep -B1 "IbsFetchLinAd.*$(address_of l3)" | head -n 1)
	matches "a fetch's page size is decoded right" 'L1TlbPgSz 2MB' "$decoded"
	equal "and IcMiss is left out" "" "$(echo "$decoded" | grep IcMiss)"
	return
fi

list_ops memory
perf mem record -q -B -N --no-bpf-event -o /tmp/perf.data -c 8192 op_workload memory >/dev/null
report=$(perf_text mem report --stdio --sort mem)
matches "perf mem shows DRAM" 'RAM hit' "$report"
matches "and the L2" 'L2 hit' "$report"

perf c2c record -- -q -B -N --no-bpf-event -o /tmp/perf.data -c 8192 op_workload memory >/dev/null
report=$(perf_text c2c report --stdio --no-source)
line=$(awk '$2 == "l3_hitm" { print $5 }' /tmp/ops)
matches "perf c2c finds the shared line" "^ +0 +0x$line .*100.00%" "$report"

record -R -e ibs_op// -e ibs_fetch// -c 65536 op_workload chain
matches "perf annotate puts the cycles on the division" '^ +(8|9|10)[0-9]\.[0-9]+ +:.* div' \
	"$(perf_text annotate --stdio slow_ops)"
report=$(perf_text report -D | grep -E '^(ibs_|Ibs)')
matches "perf report -D decodes an op" 'ibs_op_ctl:.*MaxCnt +65536 .*En 1 Val 1' "$report"
matches "and a fetch" 'ibs_fetch_ctl:.*MaxCnt +65536 .*En 1 Val 1' "$report"

record -e ibs/op_cycles/ -c 1048576 --call-graph dwarf,512 op_workload chain
matches "a stack dump unwinds" 'slow_ops .*chain_inner .*chain_middle .*chain_outer' \
	"$(perf_text script -F ip,sym --no-inline | head -n 8 | xargs)"

mkdir -p /etc
grep -qs ^nobody: /etc/passwd || echo nobody:x:65534:65534::/tmp:/bin/sh >>/etc/passwd
echo 2 >/proc/sys/kernel/perf_event_paranoid
rm /tmp/perf.data
su nobody -c 'perf record -q -B -N -o /tmp/perf.data -e ibs_op// -c 65536 op_workload chain' \
	>/dev/null
counted "an unprivileged perf record needs no modifier" 108 \
	"$(perf_text script -f -F ip,sym | grep -c slow_ops)"
