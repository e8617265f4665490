# SPDX-License-Identifier: GPL-2.0
# guest: machine=ivb-ep,hsw-ep,bdw-ep,skx kernel=7.3
# Mainline's intel_uncore counts the memory traffic of the later Xeons exactly.

channels=8
[ "$MACHINE" != skx ] || channels=6

equal "the channels" $channels "$(echo "$pmus"/uncore_imc_* | wc -w)"
equal "reads and writes" "6000 1200" \
	"$(counts uncore_imc/event=4,umask=3/,uncore_imc/event=4,umask=0xc/ -a \
		workload read 4800 write 1200)"
equal "the last channel" 77 \
	"$(counts uncore_imc_$((channels - 1))/event=4,umask=3/ -a \
		announce_uncore imc index=$((channels - 1)) event=4 umask=1 cycles=77)"
