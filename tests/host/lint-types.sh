#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Both ways to build give pmu_extra.ko at the top of a plain copy, on every kernel,
# with no warning from W=1 or sparse.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

# builds MAKE_ARGUMENT...
builds()
{
	rm -f "$copy/pmu_extra.ko"
	# Debian's headers come without the vmlinux that BTF needs, and would say so.
	in_tree "$(release_of "$kernel")" --chdir "$copy" make -s -j"$(nproc)" W=1 KCFLAGS=-Werror \
		CONFIG_DEBUG_INFO_BTF_MODULES= "$@" && [[ -s $copy/pmu_extra.ko ]]
}

for kernel in "${kernels[@]}"; do
	need_kernel "$kernel"
	copy=$scratch/$kernel
	headers=$(kernel_dir "$kernel")/headers
	# Debian's sparse cannot parse the headers of 7.3, nor see that guard() unlocks.
	sparse=()
	[[ $kernel != 6.12 ]] || sparse=(C=1 "CF=-Wsparse-error -Wno-context")

	copy_module "$copy"
	cp Makefile "$copy"
	silent "make -C <$kernel> M=. modules ${sparse[*]}" \
		builds -C "$headers" M="$copy" "${sparse[@]}" modules
	silent "make KDIR=<$kernel>" builds KDIR="$headers"
done
