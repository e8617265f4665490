# SPDX-License-Identifier: GPL-2.0
# The command lines that the README and the manual show, fronting and driving.
# guest: machine=snb-ep kernel=6.12
# guest: machine=zen4 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

manual=$tests/../manual
mkdir -p /tmp/manual && cd /tmp/manual || exit

# run_page MODE FILE [REGEX]: the lines with a prompt, or those of them that match.
run_page()
{
	sed -nE 's/^ *[$#] (sudo )?((perf|dmesg) .*)/\2/p' "$manual/$2" | grep -E "${3:-.}" >lines
	check "$2 has commands" test -s lines
	while read -r line; do
		if sh -c "$line" >said 2>&1 </dev/null && ! grep -qE '<not (counted|supported)>' said; then
			pass "$1: ${line%%  *}"
		else
			fail "$1: ${line%%  *}" "$(tail said)"
		fi
	done <lines
}

printf '#!/bin/sh\n' >app
chmod +x app
if [ "$MACHINE" = zen4 ]; then
	echo 'op_workload memory 40000 >/dev/null' >>app
	load
	run_page driving README.md AMD
	run_page driving ibs.rst
else
	echo 'workload read 20000 write 2000 remote 2000 share 2000' >>app
	load
	run_page fronting README.md 'Xeon|Intel'
	run_page fronting getting-started.rst
	run_page fronting uncore.rst
	unload
	rmmod intel_uncore
	echo 0 >/proc/sys/kernel/nmi_watchdog
	load takeover=1
	run_page driving offcore.rst
	run_page driving uncore.rst
fi
