#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The series applies to Linux 7.3 and satisfies checkpatch. With BUILD_SERIES=1, which
# "make check-series" sets, each patch is also compiled, and the result booted.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=scripts/kernel.sh
. "$top/scripts/kernel.sh"
# shellcheck source=scripts/image.sh
. "$top/scripts/image.sh"

home=arch/x86/events/extra
source=$scratch/linux
objects=$cache/series/objects
mapfile -t parts < <(sed -n 's/^config \(PERF_EVENTS_EXTRA_.*\)/CONFIG_\1=y/p' series/Kconfig)

export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0="Test & O'Test"
export GIT_CONFIG_KEY_1=user.email GIT_CONFIG_VALUE_1=test@example.org
export GIT_CONFIG_GLOBAL=/dev/null
author="$GIT_CONFIG_VALUE_0 <$GIT_CONFIG_VALUE_1>"

# Only the files that the series changes need to be under git, or there at all to apply it.
make_repository()
{
	if [[ ${BUILD_SERIES-} ]]; then
		# At a fixed place, so that the objects of the last run stay valid.
		source=$cache/series/source
		mkdir -p "$cache/series"
		exec 9>"$cache/series/lock"
		flock 9
		rm -rf "$source"
		cp -al "$cache/linux-7.3" "$source"
	fi
	git init -q "$source"
	sed -n 's|^--- a/||p' series/[0-9]* >"$scratch/changed"
	(cd "$cache/linux-7.3" && xargs cp --remove-destination --parents -t "$source") <"$scratch/changed"
	git -C "$source" add -f --pathspec-from-file="$scratch/changed"
	git -C "$source" commit -qm base
}

# Left out: the question about MAINTAINERS that every new file raises, and the advice to
# include <linux/nmi.h>, which on x86 does not bring in <asm/nmi.h>.
ignored=FILE_PATH_CHANGES,ARCH_INCLUDE_LINUX

# build m|y: the whole kernel, with all that the patches so far offer. With "n" it has none
# of that, and the kernel's uncore driver built in.
build()
{
	{
		# Built in, our uncore driver takes the place of the kernel's.
		case $1 in
		m) cat ;;
		y) grep -v UNCORE ;;
		n) sed /UNCORE/s/=m/=y/ ;;
		esac <tests/kernel/base.config
		[[ $1 == n || ! -e $source/$home ]] ||
			sed -n "s/^config \(PERF_EVENTS_EXTRA\)$/CONFIG_\1=$1/p; s/^config \(.*\)/CONFIG_\1=y/p" \
				"$source/$home/Kconfig"
	} >"$scratch/config"
	build_kernel "$source" "$objects" "$scratch/config" >/dev/null
}

# A driver's files are compiled from their own patch on, before its option links them.
compile()
{
	if [[ ! -e $source/$home ]] || grep -qE "^\+(config |.*_EXTRA\) \+=)" "$1"; then
		build m || return
	fi
	[[ ! -e $source/$home ]] || in_tree trixie make -s -j"$(nproc)" -C "$objects" "${parts[@]}" $home/
}

build_out_of_tree()
{
	copy_module "$scratch/module"
	in_tree trixie make -s -j"$(nproc)" -C "$objects" M="$scratch/module" modules
}

# boot NAME "GUEST OPTIONS" TEST...: the kernel as last built, and its modules.
boot()
{
	local root=$scratch/root options

	read -ra options <<<"$2"
	rm -rf "$root"
	in_tree trixie make -s -C "$objects" INSTALL_MOD_PATH="$root" modules_install
	mkdir -p "$root/root" "$scratch/module"
	find "$root/lib" "$scratch/module" -name pmu_extra.ko -exec cp {} "$root/root" \;
	pack "$root" >"$scratch/modules.cpio"
	scripts/guest.sh "${options[@]}" kernel=7.3 "image=$objects/vmlinux" "layer=$scratch/modules.cpio" \
		"log=$out/series.console" -- "MACHINE=${options[0]#*=} /tests/run ${*:3}" |
		sed "s|^### .*|&,$1,${options[0]#*=}|" || fail "$1, $2: ends cleanly" "status $?"
}

check_fails "without an author there is no series" 'set user.name' \
	env GIT_CONFIG_VALUE_0= scripts/series.sh "$scratch"
check "the series is generated" scripts/series.sh "$scratch"
patches=("$scratch"/[0-9]*.patch)
matches "the cover letter has a subject" '^Subject: \[PATCH 00/[0-9]+\] perf/x86' "$(<"${patches[0]}")"
unset 'patches[0]'
silent "checkpatch has nothing to say" checkpatch --ignore $ignored "${patches[@]}"

make_repository
for patch in "${patches[@]}"; do
	silent "${patch##*/} applies" git -C "$source" am -q --whitespace=error "$patch"
	[[ ! ${BUILD_SERIES-} ]] || silent "and compiles without a warning" compile "$patch"
done
equal "each is by the user, and signed off so" "$author $author" \
	"$(git -C "$source" log -${#patches[@]} \
		--format='%an <%ae> %(trailers:key=Signed-off-by,valueonly,separator=)' | sort -u)"
check "who is also the maintainer" grep -qxF "M:	$author" "$source/MAINTAINERS"
equal "nothing of the out-of-tree build is left" "" \
	"$(cd "$source" && grep -rniE 'compat\.[ch]|overflow\.[ch]|borrowed context|out.of.tree' \
		$home Documentation/admin-guide/perf/pmu-extra-*)"
[[ ${BUILD_SERIES-} ]] || exit 0

boot module machine=snb-ep ship/headline.sh ship/in-tree/sampling.sh
boot module machine=westmere ship/headline.sh core/siblings.sh
boot module machine=zen4 ship/headline.sh
boot module "machine=zen4 boot=initcall_blacklist=amd_ibs_init" ibs/headline.sh ship/in-tree/sampling.sh
echo "### host/ship-series.sh"
silent "it can be built in" build y
boot built-in machine=snb-ep ship/in-tree/built-in.sh
boot built-in "machine=zen4 boot=initcall_blacklist=amd_ibs_init" ship/in-tree/built-in.sh
echo "### host/ship-series.sh"
silent "a kernel with intel_uncore built in builds" build n
silent "and so does the module for it" build_out_of_tree
boot ubuntu-like machine=snb-ep ship/in-tree/built-in-rival.sh
boot ubuntu-like "machine=snb-ep boot=initcall_blacklist=intel_uncore_init" \
	ship/in-tree/built-in-rival.sh
