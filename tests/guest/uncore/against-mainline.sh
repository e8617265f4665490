# SPDX-License-Identifier: GPL-2.0
# Both drivers on one machine: their sysfs trees, and what they count for every
# alias and every uncore event that perf lists. mainline.txt has the differences.
# guest: machine=nehalem,snb,snb-ep kernel=7.3

. "$tests/uncore/lib.sh"

# Print "FILE CONTENT" for what tools read.
tree()
{
	(cd "$pmus" && grep . uncore*/cpumask uncore*/format/* uncore*/events/* 2>/dev/null) |
		sed 's/:/ /' | sort
}

# Print each alias on every PMU, and each of perf's own events on the last PMU of its kind.
specs()
{
	local kind

	(cd "$pmus" && printf '%s/\n' uncore*/events/*) | grep -v '\.[a-z]*/$' | sed 's|/events||'
	perf list --details 2>/dev/null | grep -oE 'uncore_[a-z0-9_]+/[a-z_]+=[^ ]*/' |
		sed -E 's|_[0-9]+/|/|' | sort -u >/tmp/listed
	cut -d/ -f1 /tmp/listed | sort -u | while read -r kind; do
		sed -n "s|^$kind/|$(cd "$pmus" && printf '%s\n' "$kind"* | tail -n 1)/|p" /tmp/listed
	done
}

# compare NAME: every line that only one driver has must be listed as intended.
compare()
{
	sed -n "s/^$MACHINE\t//p" "$tests/uncore/mainline.txt" >/tmp/intended
	equal "$1" "" "$(diff -U0 /tmp/theirs /tmp/ours | grep '^[-+]uncore' |
			 grep -vEf /tmp/intended)"
}

# The kernel's driver leaves some filters as an earlier test set them.
rmmod intel_uncore
simctl set uncore.reset 1
modprobe intel_uncore

specs >/tmp/specs
case $MACHINE in
nehalem) least=9 ;;
snb) least=25 ;;
snb-ep) least=400 ;;
esac
between "there are events to compare" "$least" 2000 "$(wc -l </tmp/specs)"
tree >/tmp/their-tree
uncore_fingerprints </tmp/specs >/tmp/theirs

drive
uncore_fingerprints </tmp/specs >/tmp/ours
between "and they count" "$least" 2000 "$(grep -cE ' [1-9][0-9]*$' /tmp/ours)"
compare "the counts differ only as intended"
mv /tmp/their-tree /tmp/theirs
tree >/tmp/ours
compare "sysfs differs only as intended"
[ "$MACHINE" != snb-ep ] ||
	equal "occ_edge is one bit" config:31 "$(cat "$pmus/uncore_pcu/format/occ_edge")"
