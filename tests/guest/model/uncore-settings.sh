# SPDX-License-Identifier: GPL-2.0
# guest: machine=snb-ep kernel=7.3
# The machines that settings describe, as Linux and its intel_uncore find them.

# reload NAME=VALUE...: change the hardware while nothing drives it.
reload()
{
	rmmod intel_uncore
	for setting; do
		simctl set "uncore.${setting%=*}" "${setting#*=}"
	done
	for bridge in /sys/bus/pci/devices/0000:00:1[01].0; do
		for device in "$bridge"/0000:*; do
			[ ! -e "$device/remove" ] || echo 1 >"$device/remove"
		done
	done
	echo 1 >/sys/bus/pci/rescan
	modprobe intel_uncore
}

reads=event=4,umask=3

reload bus_order=0x01 node_ids=0x25 hide.qpi1=3 channels=5
equal "bus 1 has socket 1's node id" 2 \
	"$(od -An -tu4 -j64 -N4 /sys/bus/pci/devices/0000:01:0b.0/config | xargs)"
equal "a hidden box has no PMU" "$pmus/uncore_qpi_0" "$(echo "$pmus"/uncore_qpi*)"
equal "lines reach socket 0's populated channels" "500 0 500" \
	"$(counts uncore_imc_0/$reads/,uncore_imc_1/$reads/,uncore_imc_2/$reads/ -C 0 \
		workload cpu 0 read 1000 remote 300)"
reload bus_order=0x3210 node_ids=0x3210 hide.qpi1=0 channels=0xf
equal "a filter function has extended space" 4096 \
	"$(stat -c %s /sys/bus/pci/devices/0000:02:09.6/config)"

rmmod intel_uncore
simctl set uncore.firmware_frozen 1
simctl set uncore.firmware_counter 1
matches "firmware freezes boxes" "socket1 imc3 control0 0x10100" "$(simctl state)"
matches "firmware enables a counter" "socket0 qpi1 select0 0x400014" "$(simctl state)"
simctl set uncore.firmware_frozen 0
simctl set uncore.firmware_counter 0
suspend_machine
equal "suspend resets every box" "" "$(simctl state | grep '^socket')"
modprobe intel_uncore
equal "and they count afterwards" 1000 "$(counts uncore_imc/$reads/ -a workload read 1000)"
