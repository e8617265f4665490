# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# guest: machine=fam10h-b,fam10h-c,fam15h-00,fam15h-60,zen2,zen3,zen4,zen5 kernel=7.3
# The IBS model's rules and errata, tried on CPU 0's registers with no driver.

# shellcheck source=tests/guest/model/lib.sh
. "$tests/model/lib.sh"

FETCH_CTL=0xc0011030 FETCH_LINEAR=0xc0011031 OP_CTL=0xc0011033 OP_RIP=0xc0011034
OP_DATA2=0xc0011036 OP_DATA3=0xc0011037 OP_LINEAR=0xc0011038 CONTROL=0xc001103a
OP_ENABLE=$((1 << 17)) FETCH_ENABLE=$((1 << 48))
northbridge=/sys/bus/pci/devices/0000:00:18.3/config

# field MSR FIRST_BIT WIDTH
field()
{
	echo $(($(rdmsr "$1") >> $2 & (1 << $3) - 1))
}

# run MODE [SIZE] REPEATS
run()
{
	taskset 1 op_workload "$@" >/tmp/ops
}

# Zeroing the period first is right on every family.
stop()
{
	wrmsr $OP_CTL $OP_ENABLE && wrmsr $OP_CTL 0
	wrmsr $FETCH_CTL $FETCH_ENABLE && wrmsr $FETCH_CTL 0
}

# tag MSR CONTROL MODE LABEL: choose the period that ends on that op, and run into it.
tag()
{
	local max=9 line length

	run "$3" 1
	line=$(grep -n "^op $4 " /tmp/ops | cut -d: -f1) length=$(grep -c '^op ' /tmp/ops)
	while [ $(((16 * max - line) % length)) != 0 ]; do
		max=$((max + 1))
	done
	stop
	wrmsr "$1" $(($2 | max))
	run "$3" $((16 * max / length + 1))
}

tag_op() { tag $OP_CTL $OP_ENABLE "$@"; }
tag_fetch() { tag $FETCH_CTL $FETCH_ENABLE fetches "$1"; }

# only_on MACHINE: 1 there, and 0 elsewhere.
only_on()
{
	case $MACHINE in "$1"*) echo 1 ;; *) echo 0 ;; esac
}

# route VALUE: set the LVT offset and its valid bit.
route()
{
	case $MACHINE in
	fam10h-*) poke $northbridge 4 0x1cc "$1" ;;
	*) simctl set ibs_firmware_ctl "$1" ;;
	esac
}

# With no valid offset, no NMI disturbs mainline's idle driver.
routed=$(rdmsr $CONTROL)
route 0
equal "the offset shows in IbsControl" 0 "$(field $CONTROL 0 9)"

faults "a reserved bit" wrmsr $OP_CTL $((1 << 27))
faults "writing IbsControl" wrmsr $CONTROL 0x100
faults "a register of later processors" rdmsr 0xc001103e
simctl set ibs_off 1
faults "IBS that firmware has hidden" rdmsr $OP_CTL
simctl set ibs_off 0

stop
wrmsr $OP_CTL $((OP_ENABLE | 0x100))
run loop 100 10
equal "the current count is kept, but not on revision B" $((1000 - 1000 * $(only_on fam10h-b))) \
	"$(field $OP_CTL 32 27)"
violates "reading data while the engine counts" rdmsr $OP_RIP

tag_op memory l2
address=$(field $OP_LINEAR 0 48)
tag_op memory no_address
equal "an invalid address is stale" "0 $address" "$(field $OP_DATA3 17 1) $(field $OP_LINEAR 0 48)"

tag_op memory dram
tag_op memory l1
equal "erratum 718 only on fam15h-00" "$(only_on fam15h-00)" "$(field $OP_DATA3 3 1)"
wrmsr $OP_DATA3 0

tag_fetch after_idle
equal "erratum 1197 only on zen3" "$(only_on zen3)" $(($(rdmsr $FETCH_LINEAR) == 0))
equal "erratum 1238 only on zen3" "$(only_on zen3)" "$(field $FETCH_CTL 51 1)"
tag_fetch l3
equal "erratum 1347 only on zen3" $((1 + $(only_on zen3))) "$(field $FETCH_CTL 53 2)"

wrmsr $FETCH_CTL $(($(field $FETCH_CTL 0 16) | FETCH_ENABLE))
run loop 3 1
equal "re-arming leaves the fetch count only on zen2" "$(only_on zen2)" "$(field $FETCH_CTL 49 1)"

tag_op memory prefetch
equal "erratum 1293 only on zen3" $((3 + $(only_on zen3))) "$(field $OP_DATA2 0 3)"

stop
if [ "$MACHINE" = fam10h-b ]; then
	faults "cnt_ctl" wrmsr $OP_CTL $((1 << 19))
	faults "a start count" wrmsr $OP_CTL $((1 << 32))
else
	violates "a start count above the period" wrmsr $OP_CTL $((0x101 << 32 | OP_ENABLE | 0x10))
fi

stop
case $MACHINE in
fam10h-*)
	faults "the branch target" rdmsr 0xc001103b
	faults "a long period" wrmsr $OP_CTL $((1 << 20))
	wrmsr $OP_CTL $((OP_ENABLE | 0x100))
	violates "stopping in one write (erratum 420)" wrmsr $OP_CTL 0
	simctl set ibs_nb_locked 1
	route 0x102
	equal "a locked northbridge ignores the offset" 0 "$(field $CONTROL 0 9)"
	simctl set ibs_nb_locked 0
	;;
zen5)
	tag $OP_CTL $((1 << 63 | OP_ENABLE)) memory l1
	equal "erratum 1606 lets a hit through the latency filter" 1 "$(field $OP_CTL 18 1)"
	;;
esac

stop
route 0x103
simctl set ibs_lvt_taken 8
wrmsr $OP_CTL $((OP_ENABLE | 0x10))
violates "interrupting through firmware's LVT entry" run loop 100 3
simctl set ibs_lvt_taken 0

stop
route "$routed"
