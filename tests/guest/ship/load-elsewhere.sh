# SPDX-License-Identifier: GPL-2.0
# "make load TAKEOVER=1" frees nothing that is of no use to it, and says what is in the way.
# guest: machine=hsw-ep,zen4,unsupported kernel=7.3

. "$tests/ship/lib.sh"

before=$(settings)
said=$(TAKEOVER=1 "$scripts/load.sh" "$MODULE" 2>&1)
said=$(echo "status $? $said" | tr '\n' ' ')

case $MACHINE in
hsw-ep)
	matches "a core that we cannot drive is refused" '^status 2 .*without takeover=1' "$said"
	equal "and nothing has changed" "$before" "$(settings)"
	;;
zen4)
	matches "IBS needs a boot parameter" \
		'^status 0 .*needs a reboot.*  initcall_blacklist=amd_ibs_init Try' "$said"
	equal "and not the watchdog's counter" 1 "$(cat /proc/sys/kernel/nmi_watchdog)"
	check "the suggested command works" \
		sh -ec "cd /tmp; $(echo "$said" | grep -o 'perf record .*sleep 3' || echo false)"
	;;
unsupported)
	matches "the CPU is named" '^status 2 .*nothing to drive or front.*model 0x17' "$said"
	;;
esac
check "unloading works" "$scripts/unload.sh"
equal "and all is as before" "$before" "$(settings)"
