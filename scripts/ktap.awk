# SPDX-License-Identifier: GPL-2.0
# Turn one job's output into a KTAP subtest. A test that asserts nothing fails,
# and so does one that skips.

function result(passed, name) {
	lines = lines sprintf("  %s %d %s: %s\n", passed ? "ok" : "not ok", ++total, test, name)
	failed += !passed
	asserted = 1
}

function end_test() {
	if (test != "" && !asserted)
		result(0, "asserts something")
}

/^### /		{ end_test(); test = $2; asserted = 0; next }
/^ok /		{ result(!/# SKIP/, substr($0, 4)); next }
/^not ok /	{ result(0, substr($0, 8)); next }
		{ sub(/^# /, ""); lines = lines "  # " $0 "\n" }

END {
	end_test()
	if (!total)
		result(0, "reports a result")
	printf "  KTAP version 1\n  # Subtest: %s\n  1..%d\n%s", job, total, lines
	printf "%s %d %s # %d s\n", failed ? "not ok" : "ok", number, job, seconds
}
