# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Builds of the module and of the test programs for guests, under build/.

# Print the module's source files, relative to the top.
module_sources()
{
	find "$top" -path "$out" -prune -o -name '*.mod.c' -o -type f \
		-printf '%P\n' | grep -E '^(Kbuild|[^/]*\.c|(include|lib|cpus)/.*\.([ch]|mk))$' | sort
}

# copy_module DIR: bring the sources in DIR up to date, touching only what differs.
copy_module()
{
	local file

	for file in $(module_sources); do
		cmp -s "$top/$file" "$1/$file" || install -D -m 644 "$top/$file" "$1/$file"
	done
}

# kbuild KERNEL DIR ARGUMENT...: run the kernel's make on the module in DIR.
kbuild()
{
	in_tree "$(release_of "$1")" make -s -j"$(nproc)" -C "$(kernel_dir "$1")/headers" M="$2" "${@:3}"
}

# Print a hash of the module's sources.
module_digest()
{
	module_sources | (cd "$top" && xargs sha256sum) | digest
}

# need_module KERNEL: build build/KERNEL/pmu_extra.ko.
need_module()
{
	local dir=$out/$1 wanted

	need_kernel "$1"
	wanted="$(module_digest) $(stat -c '%N %Y' "$(kernel_dir "$1")/headers")"
	mkdir -p "$dir"
	(
		flock 9
		[[ -e $dir/.built && $(<"$dir/.built") == "$wanted" ]] && exit
		echo "building the module for Linux $1" >&2
		rm -f "$dir/.built"
		copy_module "$dir"
		kbuild "$1" "$dir" modules >"$dir/log" 2>&1 || {
			cat "$dir/log" >&2
			die "the module does not build for Linux $1"
		}
		echo "$wanted" >"$dir/.built"
	) 9>"$dir/.lock"
}

# Build the test programs into build/bin.
need_programs()
{
	need_tree trixie
	mkdir -p "$out"
	in_tree trixie flock "$out/.lock" make -s -j"$(nproc)" -C "$top/tests/programs" O="$out" >&2 ||
		die "the test programs do not build"
}
