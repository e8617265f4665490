#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Unload the module, and give back what load.sh freed for it.

# shellcheck source=scripts/machine/lib.sh
. "$(dirname "$0")/lib.sh"

need_root unload
if is_loaded pmu_extra; then
	remove_module
	echo "pmu_extra is unloaded."
else
	echo "pmu_extra is not loaded."
fi
give_back
