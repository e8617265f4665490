# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What tests in a guest are written with. Each assertion prints one result line.

: "${MODULE:=/root/pmu_extra.ko}" "${TOLERANCE_PERCENT:=25}"
# shellcheck disable=SC2034
pmus=/sys/bus/event_source/devices

simulated()
{
	simctl probe
}

# timed NAME: can what goes by the clock be checked? Parallel CPUs are slow, and uneven.
timed()
{
	[ -n "${PARALLEL_CPUS-}" ] || return 0
	echo "# not checked: $1 needs tcg=icount"
	return 1
}

# kernel_is SERIES
kernel_is()
{
	case $(uname -r) in "$1".*) ;; *) return 1 ;; esac
}

pass()
{
	echo "ok $1"
}

# fail NAME WHY
fail()
{
	echo "$2" | sed 's/^/# /'
	echo "not ok $1"
}

# check NAME COMMAND...
check()
{
	local name="$1" output

	shift
	if output=$("$@" 2>&1); then pass "$name"; else fail "$name" "'$*' failed: $output"; fi
}

# check_fails NAME REGEX COMMAND...: it fails, and its output matches.
check_fails()
{
	local name="$1" pattern="$2" output

	shift 2
	if output=$("$@" 2>&1); then
		fail "$name" "'$*' succeeded: $output"
	else
		matches "$name" "$pattern" "$output"
	fi
}

# equal NAME EXPECTED ACTUAL
equal()
{
	if [ "$2" = "$3" ]; then pass "$1"; else fail "$1" "expected '$2', got '$3'"; fi
}

# between NAME LOW HIGH ACTUAL
between()
{
	if [ "$4" -ge "$2" ] && [ "$4" -le "$3" ]; then
		pass "$1"
	else
		fail "$1" "expected $2 to $3, got '$4'"
	fi
}

# counted NAME EXPECTED ACTUAL: equal on the model, close on silicon.
counted()
{
	if simulated; then
		equal "$@"
	else
		between "$1" $(($2 * (100 - TOLERANCE_PERCENT) / 100)) \
			$(($2 * (100 + TOLERANCE_PERCENT) / 100)) "$3"
	fi
}

# matches NAME REGEX TEXT
matches()
{
	if echo "$3" | grep -qE -- "$2"; then pass "$1"; else fail "$1" "no '$2' in: $3"; fi
}

# Forget the kernel's log so far, without clearing it for others.
mark_log()
{
	echo "<7>test mark" >/dev/kmsg
}

# Print what the kernel logged since mark_log.
new_log()
{
	dmesg -s 8192000 | tail -n 200 | tac | sed '/test mark$/,$d' | tac
}

# logged NAME REGEX
logged()
{
	matches "$1" "$2" "$(new_log)"
}

# refused NAME ERRNO REGEX TRY_OPEN_ARGUMENT...: open fails, and the log says why.
refused()
{
	local name="$1" errno="$2" cause="$3" answer

	shift 3
	# Outwait the log's rate limit; idle time costs nothing in the simulator.
	sleep 1
	mark_log
	answer=$(try_open "$@" 2>&1)
	if [ "$answer" = "$errno" ]; then
		logged "$name" "perf.*$cause"
	else
		fail "$name" "expected $errno, got $answer"
	fi
}

# load [PARAMETER]...: the test ends if this fails.
load()
{
	mark_log
	# On parallel CPUs the clock is the host's, and goes on while an interrupt waits for the host.
	insmod "$MODULE" ${PARALLEL_CPUS:+cpu_time_max_percent=0} "$@" && return
	new_log
	exit 1
}

# The kernel lets go of a PMU a moment after its last event has closed.
unload()
{
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		rmmod pmu_extra 2>/dev/null && return
		sleep 0.2
	done
	rmmod pmu_extra || exit
}

# counts EVENTS PERF_STAT_ARGUMENT...: print the counts on one line.
counts()
{
	perf stat -x';' -o /tmp/stat.out -e "$@" >/dev/null || cat /tmp/stat.out >&2
	grep '^[0-9<]' /tmp/stat.out | cut -d';' -f1 | xargs
}

# record PERF_RECORD_ARGUMENT...: write /tmp/perf.data.
record()
{
	rm -f /tmp/perf.data
	perf record -q -B -N --no-bpf-event -o /tmp/perf.data "$@" >/dev/null
}

# Print "SAMPLES FUNCTION" for each function in /tmp/perf.data, most first.
profile()
{
	perf report -i /tmp/perf.data -q --stdio --no-children -g none -F sample,sym 2>/dev/null |
		awk 'NF { print $1, $3 }'
}

# set_cpu NUMBER 0|1
set_cpu()
{
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

# Suspend to RAM. The simulator wakes by itself.
suspend_machine()
{
	simulated || echo +5 >/sys/class/rtc/rtc0/wakealarm
	echo deep >/sys/power/mem_sleep
	echo mem >/sys/power/state
}
