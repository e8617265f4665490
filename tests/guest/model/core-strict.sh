# SPDX-License-Identifier: GPL-2.0
# guest: machine=nehalem,westmere,snb kernel=7.3 tcg=icount
# The core model's rules and errata, with no driver on the counters.

echo 0 >/proc/sys/kernel/nmi_watchdog
model_core || exit
equal "an idle PMU lists no selector" "" "$(simctl state | grep '^cpu0 evtsel')"
