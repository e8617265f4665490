# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# QEMU with the model in sim/. Checkouts share one build directory, and each
# state of sim/ gets a binary of its own.

qemu_options=(
	--target-list=x86_64-softmmu --without-default-features --without-default-devices
	--with-devices-x86_64=sim --enable-tcg --disable-download --disable-debug-info
	--disable-qom-cast-debug --disable-stack-protector --disable-werror
	--enable-trace-backends=nop -Dinstall_blobs=false
)

# stage_qemu DIR: put in DIR every file that we add to QEMU's source, or change.
stage_qemu()
{
	local model=$1/target/i386/sim

	rm -rf "$1"
	mkdir -p "$model" "$1/configs/devices/x86_64-softmmu"
	sed -n 's|^--- a/||p' "$top/sim/qemu.patch" |
		(cd "$cache/qemu/source" && xargs cp --parents -t "$1")
	in_tree trixie patch -d "$1" -p1 --quiet --no-backup-if-mismatch <"$top/sim/qemu.patch"
	cp "$top"/sim/*.[ch] "$model"
	cp "$top/sim/devices.mak" "$1/configs/devices/x86_64-softmmu/sim.mak"
	(cd "$model" && printf "i386_system_ss.add(files('%s'))\n" ./*.c >meson.build)
}

# Make ./source QEMU's source plus ./stage, and touch no file that is already right.
update_qemu_source()
{
	local file from

	find stage -type f -printf '%P\n' | sort -u -o changed - changed
	while read -r file; do
		from=stage/$file
		[[ -e $from ]] || from=$cache/qemu/source/$file
		if [[ ! -e $from ]]; then
			rm -f "source/$file"
		elif ! cmp -s "$from" "source/$file"; then
			# The old file may be a hard link to the pristine one.
			install -D -m 644 "$from" "source/$file"
		fi
	done <changed
}

# build_qemu BINARY
build_qemu()
{
	local dir=$cache/qemu/build configured

	configured=$dir/.configured-$(digest <<<"${qemu_options[*]}")
	if [[ ! -e $configured ]]; then
		rm -rf "$dir"
		mkdir -p "$dir/objects"
		cp -al "$cache/qemu/source" "$dir"
		touch "$dir/changed"
	fi
	cd "$dir" || exit
	stage_qemu "$dir/stage"
	update_qemu_source
	cd objects || exit
	[[ -e $configured ]] || in_tree trixie ../source/configure "${qemu_options[@]}"
	touch "$configured"
	if ! in_tree trixie ninja -j "$(nproc)" qemu-system-x86_64 | tee ninja.log; then
		grep -E -A 3 'error:|ERROR:|undefined reference' ninja.log | cut -c-200 | sed -n 1,24p
		return 1
	fi
	mkdir -p "${1%/*}"
	in_tree trixie strip -o "$1" qemu-system-x86_64
	find "${1%/*}" -name '*.used' -mtime +0 | while read -r stamp; do
		rm -f "$stamp" "${stamp%.used}"
	done
}

# Set the array qemu to the command, which runs under "in_tree trixie".
need_qemu()
{
	local binary

	need_tree trixie
	need_qemu_source
	binary=$cache/qemu/bin/qemu-$(cd "$top/sim" &&
		{ echo "${qemu_options[*]}"; sha256sum ./*.[ch] qemu.patch devices.mak; } | digest)
	step "$binary.used" "QEMU with the PMU model" build_qemu "$binary"
	touch "$binary.used"
	# shellcheck disable=SC2034
	qemu=("$binary" -L /usr/share/seabios -L /usr/share/qemu)
}
