# SPDX-License-Identifier: GPL-2.0
# For the same instructions our samples are those of Linux 7.3, but for what is listed here.
# guest: machine=fam10h-c,zen4 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam15h-00,fam15h-60,zen2,zen3,zen5 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

# The latency of an uncached load is not valid.
without_uncached_latency()
{
	sed -E '/^(io|uncached) /{ s/weight=[^ ]*/weight=0/; s/,(7d0|258)0+([0-9]*4081),/,\2,/; }'
}

# Without an L2Miss bit mainline calls every miss an L2 hit. We tell what it does on Zen 2.
with_true_sources()
{
	mainline_samples zen2 >/tmp/zen2
	awk 'NR == FNR { source[$1] = $5; next } $5 ~ /^source=/ { $5 = source[$1] } 1' /tmp/zen2 -
}

case $MACHINE in
fam10h-c | fam15h-00)
	expected=$(mainline_samples "$MACHINE" | with_true_sources)
	;;
fam15h-60)
	# As Zen 2, and OpData4.
	expected=$(mainline_samples zen2 |
		sed 's/caps=3ff/caps=7ff/; s/words=8/words=9/; / source=/s/$/,0/')
	;;
zen3)
	# Erratum 1293 makes their OpData2 invalid.
	expected=$(mainline_samples zen3 | sed -E '/^(fill_buffer|prefetch) /s/,34,/,0,/')
	;;
*)
	expected=$(mainline_samples "$MACHINE")
	;;
esac

# For an op with no source, Linux 6.1's own default leaves the level's number out.
kernel_is 6.1 && expected=$(echo "$expected" | sed 's/source=1e05080021/source=5080021/')

load
same_lines "our samples are mainline's" "$(echo "$expected" | without_uncached_latency)" "$(ibs_dump)"
