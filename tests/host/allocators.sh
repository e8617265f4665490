#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The driver's own allocator sources, as a program. SEED picks another run.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

need_tree trixie
mkdir "$scratch/linux"
touch "$scratch"/linux/{bits,bitops}.h
in_tree trixie gcc -O2 -Wall -Werror -D_GNU_SOURCE -fsanitize=undefined -fno-sanitize-recover \
	-include tests/unit/kernel.h -I"$scratch" -Iinclude -Itests/programs -o "$scratch/allocators" \
	tests/unit/allocators.c lib/{counters,shared_regs}.c tests/programs/lib/{check,util}.c
in_tree trixie "$scratch/allocators" "${SEED:-1}"
