#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Both ways to build give pmu_extra.ko at the top of a plain copy, with no warning.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

# builds KERNEL MAKE_ARGUMENT...
builds()
{
	local output

	rm -f "$copy/pmu_extra.ko"
	output=$(in_tree "$(release_of "$1")" --chdir "$copy" make "${@:2}" 2>&1) &&
		[[ -s $copy/pmu_extra.ko ]] && ! grep -i warning <<<"$output" && return
	echo "$output"
	return 1
}

for kernel in "${kernels[@]}"; do
	need_kernel "$kernel"
	copy=$scratch/$kernel
	headers=$(kernel_dir "$kernel")/headers
	copy_module "$copy"
	cp Makefile "$copy"
	check "make -C <$kernel> M= modules" builds "$kernel" -C "$headers" M="$copy" modules
	check "make KDIR=<$kernel>" builds "$kernel" KDIR="$headers"
done

check_fails "make names missing headers" 'No kernel headers in /none' make KDIR=/none
equal "make help lists every target" \
	"$(sed -n 's/^\.PHONY: //p' Makefile | xargs -n 1 | sort | xargs)" \
	"$(make -s help | awk '{ print $1 }' | sort | xargs)"
