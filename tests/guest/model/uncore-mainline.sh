# SPDX-License-Identifier: GPL-2.0
# guest: machine=westmere,snb-ep
# guest: machine=nehalem,snb kernel=7.3
# Mainline's intel_uncore finds every box of the model, and counts exactly.

# expect NAME COUNTS SCRIPT EVENT...
expect()
{
	local name="$1" expected="$2" script="$3"

	shift 3
	equal "$name" "$expected" "$(counts "$(echo "$@" | tr ' ' ,)" -a sh -c "$script")"
}

boxes()
{
	equal "the PMUs" "$*" "$(cd "$pmus" && echo uncore* | sed 's/uncore_//g')"
}

on_nehalem()
{
	boxes uncore
	expect "traffic and clock" "3300 300 3300 300 5000" \
		"workload read 3000 write 300; announce_uncore clock 5000" \
		uncore/event=0x2c,umask=7/ uncore/event=0x2f,umask=7/ \
		uncore/qhl_request_local_reads/ uncore/qhl_request_local_writes/ \
		uncore/clockticks/
	expect "one channel of three" 33 "workload read 99" uncore/event=0x2c,umask=2/
}

on_snb()
{
	boxes arb cbox_0 cbox_1 imc
	expect "traffic and clock" "3.00 1.00 49152 65536 5000" \
		"workload read 32768 write 16384; announce_uncore clock 5000" \
		uncore_imc/data_reads/ uncore_imc/data_writes/ \
		uncore_imc/event=1/ uncore_arb/event=0x81,umask=1/ uncore_cbox_0/clockticks/
	expect "lookups" "1000 200" "workload read 1000 share 200" \
		uncore_cbox/event=0x34,umask=0x88/ uncore_cbox/event=0x22,umask=0x48/
	expect "one CBo of two" 500 "workload read 1000" uncore_cbox_1/event=0x34,umask=0x18/
}

on_snb_ep()
{
	local read=event=4,umask=3

	boxes cbox_0 cbox_1 ha imc_0 imc_1 imc_2 imc_3 pcu qpi_0 qpi_1 r2pcie r3qpi_0 r3qpi_1 ubox
	expect "traffic" "5400 1350 400 5400 8000 5000" \
		"workload read 4000 write 400 remote 1000" \
		uncore_imc/$read/ uncore_imc_2/$read/ uncore_imc/event=4,umask=0xc/ \
		uncore_ha/event=1,umask=3/ uncore_qpi/drs_data/ \
		uncore_cbox/event=0x35,umask=3,filter_opc=0x182/
	equal "each socket has its own lines" "4000 1000" \
		"$(perf stat -x';' -a --per-socket -e uncore_imc/$read/ \
			workload cpu 0 read 4000 remote 1000 2>&1 | cut -d';' -f3 | xargs)"
	expect "clocks of both sockets" "1400 1400 1400 1400 1400 1400 1400 1400" \
		"announce_uncore clock 700" \
		uncore_ubox/event=0xff/ uncore_cbox_1/event=0/ uncore_pcu/event=0/ \
		uncore_ha/event=0/ uncore_imc_3/clockticks/ uncore_qpi_1/clockticks/ \
		uncore_r2pcie/event=1/ uncore_r3qpi_1/event=1/
}

simctl set uncore.clock 0
case $MACHINE in
snb) on_snb ;;
snb-ep) on_snb_ep ;;
*) on_nehalem ;;
esac
simctl set uncore.clock 1
