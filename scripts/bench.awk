# SPDX-License-Identifier: GPL-2.0
# Pair a benchmark's two lines, the kernel's and then ours, into a row of a table.
# A line is NAME;MSR;RDPMC;LVT;PCI;MMIO;IPIS;INSTRUCTIONS;right or wrong.

function pair(theirs, ours) {
	return theirs + ours ? sprintf("%g/%g", theirs, ours) : "-"
}

function ratio(theirs, ours) {
	return theirs ? sprintf("%.2f", ours / theirs) : "-"
}

BEGIN {
	row = "  %-38s %9s %8s %7s %9s %6s %5s %15s %6s%s\n"
	printf row, "Operation", "MSR", "RDPMC", "LVT", "PCI", "ratio", "IPIs", "Instructions",
	       "ratio", ""
}

NF != 9		{ print; failed = 1; next }
!($1 in first)	{ first[$1] = $0; next }

{
	split(first[$1], kernel)
	delete first[$1]
	wrong = kernel[9] != "right" ? "  WRONG COUNT (kernel)" : ""
	wrong = wrong ($9 != "right" ? "  WRONG COUNT (ours)" : "")
	printf row, $1, pair(kernel[2], $2), pair(kernel[3], $3), pair(kernel[4], $4),
	       pair(kernel[5] + kernel[6], $5 + $6),
	       ratio(kernel[2] + kernel[3] + kernel[4] + kernel[5] + kernel[6], $2 + $3 + $4 + $5 + $6),
	       pair(kernel[7], $7), sprintf("%d/%d", kernel[8], $8), ratio(kernel[8], $8), wrong
	failed = failed || wrong != ""
}

END {
	for (name in first)
		printf "  %s: one driver alone can do this\n", name
	exit failed
}
