# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# What a guest boots: a kernel, and an initramfs joined from cached layers.

# The kernel's own modules that tests load.
stock_modules=(intel-uncore msr)
# The cases of "perf test" that are scripts and are about PMUs.
perf_scripts='amd-ibs-swfilt|stat_all_pmu'

# pack DIR: print DIR as an initramfs layer.
pack()
{
	in_tree trixie --chdir "$1" sh -c 'find . | sort | cpio --quiet --reproducible -o -H newc -R 0:0'
}

# Print the kernel inside bzImage $1: unpacking it under emulation takes seconds.
unpack_kernel()
{
	local sectors offset length

	sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
	# The payload's last four bytes give its size and are not part of the stream.
	dd if="$1" iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) \
		count=$((length - 4)) bs=1M status=none | in_tree trixie zstd -d
}

make_kernel_layer()
{
	local dir modules release module file

	dir=$(kernel_dir "$1")
	modules=$(find "$dir/root" -type d -path '*/lib/modules/*' -prune)
	release=${modules##*/}
	rm -rf "$dir/layer"
	mkdir -p "$dir/layer/lib/modules/$release"
	[[ $1 == debug ]] ||
		unpack_kernel "$(find "$dir/root" -name 'vmlinuz*' -type f)" >"$dir/vmlinux"
	for module in "${stock_modules[@]}"; do
		file=$(find "$modules" -name "$module.ko*")
		in_tree trixie xz -dcf "$file" >"$dir/layer/lib/modules/$release/$module.ko"
	done
	in_tree trixie depmod -b "$dir/layer" "$release"
	pack "$dir/layer" >"$dir/kernel.cpio"
}

make_perf_layer()
{
	local dir

	dir=$(kernel_dir "$1")
	rm -rf "$dir/perf"
	install -D "$dir/root/usr/bin/perf" "$dir/perf/usr/bin/perf"
	install -D "$cache/trixie/usr/bin/busybox" "$dir/perf/bin/busybox"
	# shellcheck disable=SC2016
	in_tree "$(release_of "$1")" --chdir "$dir/perf" sh -ec \
		'ldd usr/bin/perf /usr/bin/objdump /bin/bash | grep -o "[[:space:]]/[^ ]*" | sort -u |
			xargs cp -L --parents -t . /usr/bin/objdump /bin/bash'
	(cd "$dir/root" && find usr/lib -regextype egrep -regex ".*/tests/shell/($perf_scripts)\.sh" \
		-exec cp --parents -t "$dir/perf" {} +)
	pack "$dir/perf" >"$dir/perf.cpio"
}

# need_layer kernel|perf VERSION
need_layer()
{
	need_kernel "$2"
	step "$(kernel_dir "$2")/.$1-$(digest <"$top/scripts/image.sh")" "guest's $1 $2" \
		"make_$1_layer" "$2"
}
