# SPDX-License-Identifier: GPL-2.0
# What "make load" frees, says and gives back, where there is most to free.
# guest: machine=snb-ep kernel=6.1
# guest: machine=westmere kernel=7.3

. "$tests/ship/lib.sh"

before=$(settings)

freed()
{
	echo "watchdog=$(cat /proc/sys/kernel/nmi_watchdog) uncore=$(grep -c ^intel_uncore /proc/modules)"
}

succeeds "a plain load works" "$scripts/load.sh" "$MODULE"
matches "it says what it fronts" 'core: .* offcore fronts' "$said"
equal "and frees nothing" "watchdog=1 uncore=1" "$(freed)"

succeeds "a takeover replaces it" env TAKEOVER=Yes "$scripts/load.sh" "$MODULE"
equal "and frees both" "watchdog=0 uncore=0" "$(freed)"
matches "it says what it drives" 'offcore drives .* uncore: driving' "$(echo "$said" | tr -d '\n')"
equal "and asks for no reboot" "" "$(echo "$said" | grep reboot)"
echo "$said" | sed -n 's/^  sudo //p' >/tmp/suggested
equal "it suggests a command for each PMU" 2 "$(wc -l </tmp/suggested)"
check "and they work" sh -ec 'cd /tmp; . ./suggested'

check_fails "unloading names who is measuring" 'hold perf events: perf \([0-9]+\)' \
	perf stat -o /dev/null -a -e offcore/hitm/ "$scripts/unload.sh"
equal "and gives nothing back yet" "watchdog=0 uncore=0" "$(freed)"
check "later it works" "$scripts/unload.sh"
equal "and restores everything" "$before" "$(settings)"
check "a second time it is harmless" "$scripts/unload.sh"

echo 0 >/proc/sys/kernel/nmi_watchdog
succeeds "a takeover works beside a perf session" \
	env TAKEOVER=1 perf stat -o /dev/null -e task-clock "$scripts/load.sh" "$MODULE"
matches "but says why intel_uncore stays" 'intel_uncore stays.*: perf \(' "$said"
"$scripts/unload.sh" >/dev/null
equal "a watchdog that was off stays off" "watchdog=0 uncore=1" "$(freed)"
echo 1 >/proc/sys/kernel/nmi_watchdog

cp "$MODULE" /tmp/vanishing.ko
# The file goes as soon as the first try has loaded it, so the second try fails.
(until [ -d "$pmus/offcore" ]; do usleep 100; done; rm /tmp/vanishing.ko) &
check_fails "a load can fail half way" 'intel_uncore is loaded again' \
	env TAKEOVER=1 "$scripts/load.sh" /tmp/vanishing.ko
wait
equal "and restores everything too" "$before" "$(settings)"

check_fails "a senseless TAKEOVER is refused" "1 or 0, not 'maybe'" \
	env TAKEOVER=maybe "$scripts/load.sh" "$MODULE"
