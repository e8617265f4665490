#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The harness can fail, and set-up recovers.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

# ends NAME STATUS REGEX GUEST_ARGUMENT...
ends()
{
	local output status=0

	output=$(scripts/guest.sh machine=unsupported cores=1 "log=$scratch/console" "${@:4}" 2>&1) ||
		status=$?
	matches "$1" "^$2 .*$3" "$status ${output//$'\n'/ }"
}

ends "a command's status and output come back" 3 'a b' -- 'echo a b; exit 3'
ends "a crash fails the guest" 125 'Kernel panic' -- \
	'echo 1 >/proc/sys/kernel/sysrq; echo c >/proc/sysrq-trigger'
ends "so does a complaint in its log" 125 'unchecked MSR access' -- \
	'echo "<4>unchecked MSR access error" >/dev/kmsg'
ends "and so does a hang" 125 'hung for 2 s' timeout=2 -- 'while :; do :; done'
ends "an unknown kernel is named" 2 "no kernel '5.4'; choose one of: 6.1 6.12 7.3" kernel=5.4

# shellcheck disable=SC2016
equal "make shell passes CMD as it is, and takes any case" '7.3 $(id) "a"' \
	"$(make -s shell MACHINE=Unsupported CMD='echo $(uname -r | cut -c-3) \$\(id\) \"a\"' 2>/dev/null)"

# Its tallies depend on how the actors' steps interleave.
random_run()
{
	scripts/guest.sh machine=westmere "log=$scratch/console" -- \
		'MACHINE=westmere; . /tests/lib.sh; . /tests/stress/lib.sh
		 suspend_machine; random_use takeover 5 3000; cat /proc/uptime' 2>/dev/null
}

first=$(random_run)
matches "a seeded run reports what it did" '^# 3000 operations' "$first"
equal "and does just the same again, in the same time" "$first" "$(random_run)"

ktap()
{
	printf '%b' "$1" | awk -v number=1 -v job=job -f scripts/ktap.awk | tail -n 1
}

matches "a job whose assertions hold passes" '^ok' "$(ktap '### a\nok one\n')"
matches "a test that asserts nothing fails" '^not ok' "$(ktap '### a\n### b\nok one\n')"
matches "a skip fails" '^not ok' "$(ktap '### a\nok one # SKIP\n')"

# on_silicon ACTUAL: judge a count of 1000 as a real machine would.
on_silicon()
(
	# shellcheck disable=SC2329
	simulated() { false; }
	counted it 1000 "$1" | tail -n 1
)

equal "on silicon a count may be a quarter off" "not ok it,ok it,ok it,not ok it" \
	"$(for count in 749 750 1250 1251; do on_silicon $count; done | paste -sd,)"

# try_step COMMAND: one set-up step in a cache of its own.
try_step()
{
	PMU_EXTRA_CACHE=$scratch bash -c '. scripts/lib.sh; step "$cache/done" "a trial" "$@"' - \
		sh -c "$1"
}

check_fails "a failed step says what failed" "failed at 'a trial'" try_step false
# shellcheck disable=SC2016
check_fails "so does one that is killed" "failed at 'a trial'" try_step 'kill $$'
check "the next run takes it up again" try_step "touch $scratch/ran"
check "and runs it" rm "$scratch/ran"
check "and the one after that does not" try_step false

check_fails "make names missing headers" 'No kernel headers in /none' make KDIR=/none
equal "make help lists every target" \
	"$(sed -n 's/^\.PHONY: //p' Makefile | xargs -n 1 | grep -vx selftest-programs | sort | xargs)" \
	"$(make -s help | awk '{ print $1 }' | sort | xargs)"
