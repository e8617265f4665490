# SPDX-License-Identifier: GPL-2.0
# "make selftest" in that clone, with Debian's own shell and tools.

. "$tests/ship/lib.sh"

cd /home/pmu-extra || exit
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

load
check_fails "it leaves a loaded module alone" "'sudo make unload' first" make -o modules selftest
