# SPDX-License-Identifier: GPL-2.0
# "make selftest" in that clone, with Debian's own shell and tools.

. "$tests/ship/lib.sh"

cd /home/pmu-extra || exit
# Only the programs that the clone has built.
PATH=/usr/bin:/usr/sbin
set_cpu 1 0
before=$(settings; cat /sys/devices/system/cpu/online; ls /tmp /var/tmp)

succeeds "make selftest passes" make -o modules selftest
report=$(cat selftest.txt)
matches "the report names the CPU" "^# CPU: .*microcode .*machine $MACHINE$" "$report"
matches "says that this is no silicon" '^# Counts: simulated' "$report"
matches "has the results" '^  ok [0-9]+ ship/headline.sh: with TAKEOVER=1: ' "$report"
matches "and the kernel's log" '^# log: pmu_extra: ' "$report"
equal "the machine is as before" "$before" \
	"$(settings; cat /sys/devices/system/cpu/online; ls /tmp /var/tmp)"

# timeout passes the signal to all that it started, as a terminal would.
timeout 600 make -o modules selftest >/dev/null 2>&1 &
until [ -d /sys/module/pmu_extra ] || ! kill -0 $!; do sleep 0.01; done
kill -INT $!
wait $!
between "Ctrl-C ends it, while the module is loaded" 1 130 $?
equal "and leaves the machine as before too" "$before" \
	"$(settings; cat /sys/devices/system/cpu/online; ls /tmp /var/tmp)"

check_fails "a senseless tolerance is refused" "from 1 to 99, not '5%'" \
	make -o modules selftest TOLERANCE_PERCENT=5%
load
check_fails "it leaves a loaded module alone" "'sudo make unload' first" make -o modules selftest
