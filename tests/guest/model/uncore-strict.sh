# SPDX-License-Identifier: GPL-2.0
# guest: machine=nehalem,snb,snb-ep kernel=7.3
# The uncore model's rules, tried on its registers with no driver.

# shellcheck source=tests/guest/model/lib.sh
. "$tests/model/lib.sh"

config() { echo "/sys/bus/pci/devices/0000:$1/config"; }

on_nehalem()
{
	faults "a reserved select bit" wrmsr 0x3c0 0x10000
	faults "a 49th counter bit" wrmsr 0x3b0 $((1 << 48))
	faults "writing the status" wrmsr 0x392 1
	faults "reading the status clear" rdmsr 0x393

	wrmsr 0x3c1 0x400135
	wrmsr 0x3b1 $(((1 << 48) - 2))
	wrmsr 0x396 $((1 << 61 | 0x18 << 40 | 0x1000))
	announce_uncore uncore event=0x35 umask=1 address=0x1000 opcode=0x18
	equal "counting needs the global enable" $(((1 << 48) - 2)) "$(rdmsr 0x3b1)"
	wrmsr 0x391 2
	announce_uncore uncore event=0x35 umask=1 address=0x1000 opcode=0x18 cycles=5
	announce_uncore uncore event=0x35 umask=1 address=0x2000 opcode=0x18 cycles=50
	equal "the match counts, and wraps" "3 2" "$(rdmsr 0x3b1) $(rdmsr 0x392)"
}

on_snb()
{
	faults "a sixth threshold bit" wrmsr 0x700 0x20000000
	faults "a 45th counter bit" wrmsr 0x706 $((1 << 44))
	faults "a CBo with no core" rdmsr 0x720
	equal "graphics counts as a CBo" 3 "$(rdmsr 0x396)"
	violates "ARB occupancy on counter 1" wrmsr 0x3b3 0x400180
	violates "a narrow load" devmem 0xfed15050 16
	violates "2^31 lines at once" announce_uncore imc event=1 cycles=0x80000000

	simctl set uncore.host_bridge 0x0104
	simctl set uncore.bar_enabled 0
	equal "another host bridge, with its BAR off" "$((0x104)) $((0xfed10000)) 0xFFFFFFFF" \
		"$(peek "$(config 00:00.0)" 2 2) $(peek "$(config 00:00.0)" 4 0x48) $(devmem 0xfed15050)"
	simctl set uncore.host_bridge 0x0100
	simctl set uncore.bar_enabled 1
}

on_snb_ep_msrs()
{
	faults "the PMI bit" wrmsr 0xd10 0x100000
	faults "a PCU umask" wrmsr 0xc30 0x100
	faults "an undocumented UBox MSR" rdmsr 0xc00
	faults "a CBo with no core" rdmsr 0xd50
	simctl set uncore.cbos 8
	check "unless it is asked for" rdmsr 0xd50
	simctl set uncore.cbos 2
	violates "CBo occupancy on counter 1" wrmsr 0xd11 0x400836

	wrmsr 0xc10 0x200046
	equal "a socket shares its MSRs" "$((0x200046)) 0" "$(rdmsr 0xc10 3) $(rdmsr 0xc10 4)"
	simctl set uncore.ubox_fixed_width 44
	faults "a 45th bit of a narrow fixed counter" wrmsr 0xc09 $((1 << 44))
	simctl set uncore.ubox_fixed_width 48

	simctl set uncore.absent 1
	faults "an absent uncore" rdmsr 0xc10
	simctl set uncore.absent 2
	equal "or reads as zero" 0 "$(rdmsr 0xc10)"
	simctl set uncore.absent 0
}

on_snb_ep_pci()
{
	local imc ha before

	imc=$(config 01:10.0) ha=$(config 01:0e.1)
	violates "a reserved select bit" poke "$imc" 4 0xd8 0x20000
	violates "an IMC reset" poke "$imc" 4 0xf4 2
	violates "a narrow read" peek "$imc" 2 0xa0
	violates "an undocumented register" poke "$imc" 4 0xf8 0
	violates "edge with no threshold" poke "$imc" 4 0xdc 0x440004
	violates "a reserved QPI match bit" poke "$(config 01:08.6)" 4 0x22c 0x10
	violates "CAS on every cycle" announce_uncore imc socket=1 index=0 event=4 rate=800000000

	poke "$imc" 4 0xd8 0x400304
	for control in 0x100 0x10100 0x10003; do
		poke "$imc" 4 0xf4 $control
		announce_uncore imc event=4 umask=1 cycles=10
	done
	before=$(simctl get pci_reads)
	equal "a freeze needs both bits, and an IMC does not reset" 20 "$(peek "$imc" 4 0xa0)"
	equal "the read is tallied" $((before + 1)) "$(simctl get pci_reads)"
	simctl set uncore.hide.imc0 1
	equal "a dead device reads all ones" $((0xffffffff)) "$(peek "$imc" 4 0xa0)"
	simctl set uncore.hide.imc0 0

	poke "$ha" 4 0x40 0x1000
	poke "$ha" 4 0x44 1
	poke "$ha" 4 0x48 5
	poke "$ha" 4 0xd8 0x400320
	announce_uncore ha event=0x20 umask=3 address=0x100001000 opcode=5 cycles=6
	announce_uncore ha event=0x20 umask=3 address=0x1000 opcode=5
	equal "the HA matches address and opcode" 6 "$(peek "$ha" 4 0xa0)"
}

rmmod intel_uncore
simctl set uncore.reset 1
case $MACHINE in
nehalem) on_nehalem ;;
snb) on_snb ;;
snb-ep) on_snb_ep_msrs && on_snb_ep_pci ;;
esac
simctl set uncore.reset 1
