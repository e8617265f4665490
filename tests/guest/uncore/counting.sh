# SPDX-License-Identifier: GPL-2.0
# What our driver counts, through perf and through the system call.
# guest: machine=westmere,snb-ep
# guest: machine=nehalem,snb kernel=7.3

. "$tests/uncore/lib.sh"

drive
check_spellings driving
uncore_counts traffic switching
case $MACHINE in
nehalem | westmere)
	uncore_counts selections eight_counters
	;;
snb)
	uncore_counts constraints clocks many_users
	;;
snb-ep)
	uncore_counts neighbours channels fairness group_turns crowded_channel filter_turns \
		constraints selections shared_filters
	perf stat -x';' -o /tmp/stat.out -I 100 --per-socket \
		-e '{uncore/cas_count_read/,uncore/cas_count_write/}' \
		sh -c 'workload cpu 0 read 5000; sleep 0.25; workload cpu 4 write 700'
	equal "a group, by interval and by socket" "5000 0 700 700" "$(awk -F';' '
		/;S[01];/ { sum[$2 ($6 ~ /read/)] += $4 }
		END { print sum["S01"], sum["S00"], sum["S11"], sum["S10"] }' /tmp/stat.out)"
	;;
esac
