# SPDX-License-Identifier: GPL-2.0
# A kernel with the drivers built in. tests/host/ship-series.sh builds it, and runs this.

. "$tests/ship/lib.sh"

matches "they start at boot, and drive" 'pmu_extra: (uncore|IBS): driving' "$(dmesg)"
headlines "built in"
