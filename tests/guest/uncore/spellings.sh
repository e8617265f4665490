# SPDX-License-Identifier: GPL-2.0
# perf's metrics, and a perf of another age than the kernel, count each line once.
# guest: machine=snb-ep
# guest: machine=snb-ep kernel=6.12 perf=6.1
# guest: machine=snb-ep kernel=6.1 perf=7.3

. "$tests/uncore/lib.sh"

case $(perf version) in
*" 6.1."*) metric=DRAM_BW_Use ;;
*) metric=tma_info_system_dram_bw_use ;;
esac

# Print the MiB that the metric's events saw.
metric_traffic()
{
	perf stat -x';' -o /tmp/stat.out -a -M $metric workload cpu 0 read 16384 cpu 4 write 16384
	awk -F';' 'tolower($3) ~ /cas_count/ { sum += $2 ? $1 : $1 / 16384 }
		   END { printf "%.2f", sum }' /tmp/stat.out
}

load
equal "fronting: the bandwidth metric" 3.00 "$(metric_traffic)"
perf version | grep -qF " $(uname -r | cut -d. -f1,2)." || check_spellings fronting
unload
drive
equal "driving: the bandwidth metric" 3.00 "$(metric_traffic)"
perf version | grep -qF " $(uname -r | cut -d. -f1,2)." || check_spellings driving
