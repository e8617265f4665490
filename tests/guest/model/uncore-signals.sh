# SPDX-License-Identifier: GPL-2.0
# guest: machine=snb-ep kernel=7.3 tcg=icount
# Thresholds, filters, wraps and carries, as mainline's intel_uncore sees them.

# expect NAME COUNTS BOX SCRIPT TERMS...: "a" in SCRIPT announces on box 0 of socket 0.
expect()
{
	local name="$1" expected="$2" box="$3" script="$4" pmu="uncore_$3" events=

	shift 4
	[ -d "$pmus/$pmu" ] || pmu=${pmu}_0
	for terms; do
		events=$events${events:+,}$pmu/$terms/
	done
	equal "$name" "$expected" "$(counts "$events" -C 0 sh -c \
		"a() { announce_uncore $box socket=0 index=0 \"\$@\"; }; $script")"
}

simctl set uncore.clock 0

expect "threshold, invert and edge" "530 100 15 2" imc \
	"a event=0x80 per_cycle=5 cycles=60; a event=0x80 per_cycle=3 cycles=10
	 a event=0x80 per_cycle=5 cycles=40; announce_uncore clock 5" \
	event=0x80 event=0x80,thresh=4 event=0x80,thresh=4,inv event=0x80,thresh=4,edge
expect "the ninth event bit" "3 40" qpi "a event=2 cycles=3; a event=0x102 cycles=40" \
	event=2 event=0x102
expect "CBo states and nodes" "11 1" cbox \
	"a event=0x34 umask=3 state=8 node=1; a event=0x34 umask=3 state=8 cycles=10
	 a event=0x34 umask=3 state=1 node=1 cycles=100" \
	event=0x34,umask=3,filter_state=8 event=0x34,umask=0x43,filter_state=8,filter_nid=2
expect "a lookup with no state, and threads" "0 7" cbox \
	"a event=0x34 umask=3; a event=0x35 umask=8 thread=3 cycles=7; a event=0x35 umask=8" \
	event=0x34,umask=3 event=0x35,umask=8,tid_en,filter_tid=3
expect "CBo event 1f follows counter 0" "120 10" cbox \
	"a event=0x36 umask=8 per_cycle=12 cycles=10" event=0x36,umask=8 event=0x1f,thresh=12
expect "PCU bands and C-states" "30 20 12" pcu \
	"a event=0xb frequency=12 cycles=10; a event=0xb frequency=30 cycles=20
	 a event=0x80 umask=0xc0 per_cycle=2 cycles=6; a event=0x80 umask=0x40" \
	event=0xb,filter_band0=12 event=0xb,filter_band0=20 event=0x80,occ_sel=3
expect "the QPI filter" 9 qpi \
	"a event=0x138 packet=0x100001c00 cycles=9; a event=0x138 packet=0x1c00" \
	event=0x138,match_mc=0xe,mask_mc=0xf,match_rnid30=1,mask_rnid30=0xf

expect "a steady event wraps 44 bits twice" 40000000000000 r3qpi \
	"a event=0x13 per_cycle=32 cycles=1250000000000 rate=3900000000; sleep 330" event=0x13
equal "and has then ended" 0 "$(simctl get uncore.steady_left)"

simctl set uncore.preload 48
expect "a wrap of 48 bits" 5000 imc "a event=4 umask=1 cycles=5000" event=4,umask=3

# Mainline reads the low half and then the high one, with no retry.
simctl set uncore.preload 32
matches "a carry tears mainline's read" "^$((1 << 32))\$" \
	"$(perf stat -x';' -I 1000 -C 0 -e uncore_imc_0/event=4,umask=3/ \
		sh -c 'simctl set uncore.carry 1000; sleep 1.5' 2>&1 | cut -d';' -f2)"
equal "by a known amount" 1000 "$(simctl get uncore.carried)"
for setting in carry carried preload; do
	simctl set uncore.$setting 0
done

fingerprints()
{
	counts "$1" -a announce_uncore fingerprint
}

band=uncore_pcu/event=0xb,filter_band0
lookup=uncore_cbox_0/event=0x34,umask=3,filter_state
first=$(fingerprints "$band=20/,$band=21/,$lookup=1/,uncore_imc_0/event=4/,uncore_imc_1/event=4/")
equal "fingerprints differ" 6 \
	"$(echo "$first $(fingerprints "$lookup=2/")" | tr ' ' '\n' | sort -u | grep -c '^[1-9]')"
equal "but not by counter or band" "$(echo "$first" | awk '{ print $2, $1 }')" \
	"$(fingerprints "$band=21/,$band=20/")"

simctl set uncore.clock 1
between "the DRAM clock follows time" 8000000000 8100000000 \
	"$(counts uncore_imc_0/clockticks/ -C 0 sleep 10)"
