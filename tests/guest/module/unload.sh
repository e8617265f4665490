# SPDX-License-Identifier: GPL-2.0
# rmmod leaves the hardware as it was found, and nothing else behind.
# guest: machine=westmere,snb-ep
# guest: machine=nehalem,snb kernel=7.3

echo 0 >/proc/sys/kernel/nmi_watchdog
rmmod intel_uncore
hardware=$(simctl state)
devices=$(ls "$pmus" /sys/kernel/debug)

load takeover=1
accesses=$(simctl get accesses)
sleep 100
# On 6.1 the kernel's driver still writes when a task that had events runs; none has yet.
equal "with no events, no register is touched" "$accesses" "$(simctl get accesses)"

# Not perf record, whose probes would run the kernel's driver.
counts offcore/hitm/,offcore/event=0x3c/ -a workload share 2000 >/dev/null
core_sampling periods
counts uncore/dram_total/ workload read 1000 >/dev/null
unload
equal "every control register is as it was" "$hardware" "$(simctl state)"
equal "and so are sysfs and debugfs" "$devices" "$(ls "$pmus" /sys/kernel/debug)"
