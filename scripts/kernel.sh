# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Small kernels of our own, built from Debian's source.

debug_fragments=("$top"/tests/kernel/{base,debug}.config)
debug_patch=$top/tests/kernel/intel-uncore.patch

# configure_kernel SOURCE OBJECTS FRAGMENT...: turn on what the fragments list, and no more.
configure_kernel()
{
	local source=$1 objects=$2

	shift 2
	mkdir -p "$objects"
	grep -h '^CONFIG_' "$@" >"$objects/wanted.config"
	in_tree trixie make -s -C "$source" O="$objects" \
		KCONFIG_ALLCONFIG="$objects/wanted.config" allnoconfig
	! grep -vxFf "$objects/.config" "$objects/wanted.config" ||
		die "Kconfig dropped the options above"
}

# build_kernel SOURCE OBJECTS FRAGMENT...: build OBJECTS/vmlinux, which QEMU can boot, and
# the modules. Both directories are absolute, and in the cache or the checkout.
build_kernel()
{
	configure_kernel "$@"
	in_tree trixie make -j"$(nproc)" -C "$2" KBUILD_BUILD_USER=test KBUILD_BUILD_HOST=pmu-extra \
		vmlinux modules
}

# Leave it in the places where a stock kernel has its parts.
build_debug_kernel()
{
	local dir file

	dir=$(kernel_dir debug)
	rm -rf "$dir"/{.done-*,.kernel-*,headers,root}
	# kbuild prefers a file among the objects to the source's, which others share.
	file=$(sed -n 's|^--- a/||p' "$debug_patch")
	install -D -m 644 "$cache/linux-7.3/$file" "$dir/objects/$file"
	in_tree trixie patch -d "$dir/objects" -p1 --no-backup-if-mismatch <"$debug_patch"
	build_kernel "$cache/linux-7.3" "$dir/objects" "${debug_fragments[@]}"
	in_tree trixie make -C "$dir/objects" INSTALL_MOD_PATH="$dir/root" modules_install
	cp "$dir/objects/vmlinux" "$dir"
	ln -s "$dir/objects" "$dir/headers"
}

need_debug_kernel()
{
	need_tree trixie
	need_kernel_source 7.3
	step "$(kernel_dir debug)/.done-$(grep -h '^CONFIG_\|^[-+]' "${debug_fragments[@]}" \
		"$debug_patch" | digest)" "debug kernel" build_debug_kernel
}

# Build build/fail_calls/fail_calls.ko, for the debug kernel.
need_fail_calls()
{
	local dir=$out/fail_calls

	mkdir -p "$dir"
	(
		flock 9
		cp -u "$top"/tests/kernel/{Kbuild,fail_calls.c} "$dir"
		kbuild debug "$dir" modules >&2 || die "tests/kernel/fail_calls.c does not build"
	) 9>"$dir/.lock"
}
