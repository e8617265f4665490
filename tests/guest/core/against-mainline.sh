# SPDX-License-Identifier: GPL-2.0
# The same events on the kernel's driver and on ours, and the two as neighbours.
# guest: machine=westmere
# guest: machine=nehalem,snb,snb-ep kernel=7.3

. "$tests/core/lib.sh"

# all_counts PMU
all_counts()
{
	local offcore="$1/event=0xb7,umask=1,offcore_rsp" uops="$1/event=0x0e,umask=1"

	counts "$offcore=$reads/,$1/event=0x2e,umask=0x41/,$1/event=0xb0,umask=1/" \
		workload read 3000 write 200 share 10
	counts "$offcore=$rfos/u,$offcore=$rfos/k,$1/event=0xb0,umask=4,any/" \
		workload read 3000 write 200
	counts "$uops/,$uops,cmask=3/,$uops,cmask=3,inv/" announce_core 0x0e 1 2 500
}

theirs=$(all_counts cpu | xargs)
equal "the kernel's driver counts the workload" "3010 3200 3010 200 0 200 1000 0 500" "$theirs"

load takeover=1
refused "takeover waits for the NMI watchdog" EBUSY 'kernel.nmi_watchdog=0' offcore/event=0x3c/
echo 0 >/proc/sys/kernel/nmi_watchdog

simctl set extra_msrs_zero 1
for attempt in first second; do
	refused "MSRs that do not work are found at the $attempt open" ENODEV 'MSRs do not work' \
		offcore/event=0x3c/
done
simctl set extra_msrs_zero 0

echo 2 >"$pmus/cpu/rdpmc"
refused "takeover waits while the kernel may clear counters" EBUSY 'write 1 to .*/rdpmc' \
	offcore/event=0x3c/
echo 1 >"$pmus/cpu/rdpmc"

before=$(simctl state)
equal "ours counts the same" "$theirs" "$(all_counts offcore | xargs)"
equal "and puts every register back" "$before" "$(simctl state)"

equal "while we count, the kernel's driver is busy" EBUSY \
	"$(perf stat -o /dev/null -e offcore/event=0x3c/ try_open hardware//)"
equal "turning the watchdog on meanwhile spoils nothing" 3000 "$(counts "offcore/offcore_rsp=$reads/" \
	sh -c 'echo 1 >/proc/sys/kernel/nmi_watchdog; workload read 3000' 2>/dev/null)"
echo 0 >/proc/sys/kernel/nmi_watchdog
equal "afterwards the kernel's driver counts again" "$theirs" "$(all_counts cpu | xargs)"
