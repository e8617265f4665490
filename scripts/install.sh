#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Put the module where modprobe finds it, or take it away:
# KDIR=... [DESTDIR=...] install.sh install|uninstall
#
# The kernel's modules_install has no opposite, and with a distribution's headers
# it skips depmod.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

root=${DESTDIR:-}
release=$(cut -d '"' -f 2 -s "$KDIR/include/generated/utsrelease.h" 2>/dev/null) ||
	die "no kernel headers in $KDIR: install them, or set KDIR"
dir=lib/modules/$release/updates
file=$root/$dir/pmu_extra.ko

[[ $root ]] || ((EUID == 0)) || die "only root can do this: sudo make $1"
if [[ $1 == install ]]; then
	install -D -m 644 -- "$top/pmu_extra.ko" "$file"
	echo "Installed $file; 'sudo modprobe pmu_extra' loads it."
elif [[ -e $file ]]; then
	rm -- "$file"
	env -C "$root/" rmdir -p --ignore-fail-on-non-empty "$dir"
	echo "Removed $file."
else
	echo "There is no $file."
	exit
fi
[[ $root ]] || PATH+=:/usr/sbin:/sbin depmod "$release"
