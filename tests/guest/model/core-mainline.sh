# SPDX-License-Identifier: GPL-2.0
# guest: machine=westmere,snb-ep tcg=icount
# guest: machine=nehalem,snb kernel=7.3 tcg=icount
# Mainline's cpu driver on the core model.

case $MACHINE in
nehalem)	name=nehalem local=0x4001 remote=0x2001 ;;
westmere)	name=westmere local=0x1001 remote=0x2001 ;;
snb)		name=sandybridge local=0x300400001 remote=0x10002 ;;
snb-ep)		name=sandybridge local=0x600400001 remote=0x67f800001 ;;
esac
offcore=cpu/event=0xb7,umask=1,offcore_rsp

equal "the driver knows the CPU" "$name" "$(cat "$pmus/cpu/caps/pmu_name")"
equal "the NMI watchdog runs" 1 "$(cat /proc/sys/kernel/nmi_watchdog)"
matches "the state lists its counter" "cpu0 fixed_ctrl 0xb0" "$(simctl state)"

# Nehalem has one offcore register; the client Sandy Bridge has no remote memory.
events=cache-references,cache-misses,$offcore=$local/ expected="5370 5370 5000"
case $MACHINE in
westmere | snb-ep)	events=$events,$offcore=$remote/ expected="$expected 300" ;;
snb)			events=$events,$offcore=$remote/ expected="$expected 70" ;;
esac
equal "traffic is counted exactly" "$expected" \
	"$(counts "$events" workload read 5000 remote 300 write 70)"

record -e "$offcore=$local/u" -c 500 workload read 5000 remote 3000
equal "samples land in the announcing function" "10 read_local" "$(profile)"

model_clock
