#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Build the DKMS package into build/, or into another directory there: deb.sh [DIR]

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/debian.sh
. "$top/scripts/debian.sh"
# shellcheck source=scripts/build.sh
. "$top/scripts/build.sh"

dir=${1:-$out}
need_tree trixie-packaging
mkdir -p "$dir"
work=$(mktemp -d "$dir/deb.XXXXXX")
trap 'rm -rf "$work"' EXIT

copy_module "$work/pmu-extra"
cp -r "$top"/{Documentation,debian,dkms.conf} "$work/pmu-extra"
in_tree trixie-packaging --ro-bind "$cache/trixie-packaging/var" /var --chdir "$work/pmu-extra" \
	dpkg-buildpackage --no-sign --ignore-builtin-builddeps >"$work/log" 2>&1 || {
	cat "$work/log" >&2
	die "the package does not build"
}
rm -f "$dir"/pmu-extra{,-dkms}_*
mv "$work"/pmu-extra{,-dkms}_* "$dir"
echo "Install it with: sudo apt install $(echo "$dir"/pmu-extra-dkms_*.deb)"
