# SPDX-License-Identifier: GPL-2.0
# What the core tests share.

# Load the module so that it drives: as cpu if the kernel has none, else by takeover.
drive()
{
	if [ -d "$pmus/cpu" ]; then
		echo 0 >/proc/sys/kernel/nmi_watchdog
		load takeover=1
	else
		load
	fi
}

# Masks for demand reads and for reads for ownership, from anywhere.
# shellcheck disable=SC2034
if [ "$(sed -n '/^model\t/{s/.*: //p;q}' /proc/cpuinfo)" -lt 42 ] ||
   grep -qE '^model\s+: (44|46|47)$' /proc/cpuinfo; then
	reads=0xff01 rfos=0xff02
else
	reads=0x10001 rfos=0x10002
fi
