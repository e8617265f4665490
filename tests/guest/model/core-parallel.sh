# SPDX-License-Identifier: GPL-2.0
# guest: machine=westmere kernel=7.3 tcg=multi
# With CPUs in parallel, cycles follow the virtual clock and announced events stay exact.

equal "traffic is counted exactly" 5000 "$(counts cache-misses workload read 5000)"
record -e cycles:u -c 2000000 workload read 2000000
matches "cycles overflow in the busy function" "^[0-9]+ read_local" "$(profile | head -n 1)"
