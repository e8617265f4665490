#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module builds without a warning under W=1 on every kernel, and under sparse.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

# Debian's headers come without the vmlinux that BTF needs, and say so.
build()
{
	kbuild "$1" "$scratch/$1" W=1 KCFLAGS=-Werror CONFIG_DEBUG_INFO_BTF_MODULES= "${@:2}" modules
}

for kernel in "${kernels[@]}"; do
	need_kernel "$kernel"
	copy_module "$scratch/$kernel"
done
silent "W=1 on 6.1" build 6.1
# Debian's sparse cannot parse the headers of 7.3.
silent "W=1 and sparse on 6.12" build 6.12 C=1 CF=-Wsparse-error
silent "W=1 on 7.3" build 7.3
