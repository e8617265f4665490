# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# guest: machine=fam15h-60,zen2,zen3,zen4,zen5 kernel=7.3
# Mainline decodes the model's data registers into what the workload announced.

# The period is prime to the loop's 23 instructions, so each is sampled.
op_workload memory 1 >/tmp/ops
record -C 1 -d -W -e ibs_op// -c 65536 taskset 2 op_workload memory
perf script -i /tmp/perf.data -F ip,addr,data_src,weight | sort -u >/tmp/samples

# decoded LABEL REGEX: the op's samples all agree, and show its data address, REGEX and latency.
decoded()
{
	local address operand latency

	read -r _ _ address _ operand latency <<-END
		$(grep "^op $1 " /tmp/ops)
	END
	matches "$1" "^$operand .*$2.* ${3:-$latency} $address\$" \
		"$(grep " $address\$" /tmp/samples | xargs)"
}

hitm='SNP HitM' l3='LVL L3 hit' peer='same node Any cache hit'
case $MACHINE in
zen4 | zen5)
	decoded pmem 'LVL PMEM'
	decoded cxl 'LVL CXL'
	decoded remote_hitm "Remote node.*Any cache hit.$hitm"
	;;
*)
	l3='Any cache hit' peer=$l3
	decoded pmem 'LVL RAM hit'
	# Here mainline looks at the hit state only within the node.
	decoded remote_hitm 'Remote node.*Any cache hit.SNP N/A'
	[ "$MACHINE" != zen3 ] || hitm='SNP N/A'
	;;
esac
decoded l1 'OP LOAD.LVL L1 hit.*TLB L1 hit'
decoded l2 'LVL L2 hit'
decoded fill_buffer 'LVL LFB/MAB hit'
decoded l3 "$l3.SNP N/A"
decoded l3_hitm "$l3.$hitm"
decoded peer_hitm "$peer.$hitm"
decoded dram 'LVL RAM hit.*TLB L2 miss'
decoded remote_dram 'Remote.* RAM hit.*TLB L2 hit'
decoded io 'LVL I/O hit'
decoded uncached 'LVL Uncached hit'
decoded locked 'LCK Yes'
decoded store 'OP STORE'

case $MACHINE in
zen4 | zen5)
	record -C 1 -e ibs_op/l3missonly=1/ -c 16384 taskset 2 op_workload memory
	equal "l3missonly keeps the misses" \
		"$(awk '$6 >= 120 || $2 == "store_miss" { print $3 }' /tmp/ops | xargs)" \
		"$(perf script -i /tmp/perf.data -F ip | sort -u | xargs)"
	;;
esac
if [ "$MACHINE" = zen5 ]; then
	simctl set ibs_ops_tagged 0
	record -C 1 -e ibs_op/ldlat=512/ -c 16384 taskset 2 op_workload memory
	equal "ldlat keeps the slow loads" "$(awk '$6 > 512 { print $3 }' /tmp/ops | xargs)" \
		"$(perf script -i /tmp/perf.data -F ip | sort -u | xargs)"
	equal "and software has none to drop" "$(simctl get ibs_ops_tagged) memory_ops" "$(profile)"
fi
