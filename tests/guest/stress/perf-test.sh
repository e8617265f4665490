# SPDX-License-Identifier: GPL-2.0
# perf's own tests of PMUs and event names pass with our drivers where they do with the kernel's.
# guest: machine=snb-ep,zen4 kernel=7.3

. "$tests/stress/lib.sh"

# Print the cases that pass.
passes()
{
	perf test "Parse event definition strings" "Sysfs PMU tests" "PMU event table sanity" \
		"PMU event map aliases" "Event groups" "Event times" "AMD IBS via core pmu" 2>&1 |
		sed -n 's/ *: Ok$//p'
}

passes >/tmp/mainline
between "many pass with the kernel's drivers" 14 100 "$(wc -l </tmp/mainline)"
for mode in $(modes); do
	load_as "$mode"
	passes >/tmp/ours
	equal "$mode: so do all $(wc -l </tmp/mainline) of those" "" "$(sort /tmp/ours /tmp/ours /tmp/mainline | uniq -u)"
	unload
done
