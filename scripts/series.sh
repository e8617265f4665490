#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Generate the patches for Linux 7.3 into build/series, or into another directory
# under build/: series.sh [DIR]. Documentation/series.rst describes series/.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/debian.sh
. "$top/scripts/debian.sh"
# shellcheck source=scripts/build.sh
. "$top/scripts/build.sh"

result=${1:-$out/series}
home=arch/x86/events/extra
out_of_tree='^(Kbuild|include/compat.*|include/overflow\.h|lib/(compat_.*|overflow)\.c)$'
recipes=("$top"/series/[0-9]*)

# field NAME RECIPE
field()
{
	sed -n "/^---$/,\$s/^$1: //p" "$2"
}

# Where file $1 goes in the kernel.
place_of()
{
	case $1 in
	Documentation/ABI/*) echo "$1" ;;
	Documentation/*) echo "Documentation/admin-guide/perf/pmu-extra-${1##*/}" ;;
	*) echo "$home/$1" ;;
	esac
}

# add_include FILE HEADER: in its place among the <linux/...> headers.
add_include()
{
	awk -v new="#include <$2>" '
		!done && (/^#include / ? $0 !~ /<linux/ || $0 >= new : seen) {
			if ($0 != new) print new (!seen && /"/ ? "\n" : "")
			done = 1
		}
		/^#include / { seen = 1 }
		{ print }' "$1" >"$work/edited"
	cp "$work/edited" "$1"
}

# Put the kernel's form of each file under $work/files.
convert_files()
{
	local file names

	module_sources | grep -vE "$out_of_tree" >"$work/sources"
	mkdir "$work/files"
	(cd "$top" && xargs cp -r --parents -t "$work/files" Documentation <"$work/sources")
	cp "$top/series/Kconfig" "$work/files"
	cd "$work/files"

	find . -type f -exec sed -Ei -f "$top/series/in-tree.sed" {} +
	in_tree trixie xargs spatch --very-quiet --no-includes --in-place --no-show-diff --max-width 100 \
		--sp-file "$top/series/in-tree.cocci" <"$work/sources"
	while read -r file; do
		! grep -q 'sched_clock()' "$file" || add_include "$file" linux/sched/clock.h
		! grep -qE '\bpr_[a-z_]+\(' "$file" ||
			sed -i '0,/^#include /s//#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt\n\n&/' "$file"
	done <"$work/sources"

	names=$(grep -hE '^[#a-z]' "$top"/include/{compat,overflow}.h | grep -oE '\b(pmux|PMUX)_\w+')
	! grep -rnwF -e "$names" -e borrowed_context --include='*.[ch]' . >&2 ||
		die "the names above do not exist in the kernel: add a rule to series/in-tree.cocci"
}

# take_files RECIPE: claim the files that it lists and no earlier one did.
take_files()
{
	local option pattern file objects=

	option=$(field Option "$1")
	while read -r pattern; do
		(cd "$work/files" && compgen -G "$pattern" | sort) >"$work/matches" ||
			die "${1#"$top/"} lists $pattern, but there is no such file"
		while read -r file; do
			! grep -qxF "$file" "$work/taken" || continue
			echo "$file" >>"$work/taken"
			[[ $file != *.c ]] || objects+="pmu_extra-\$(CONFIG_$option) += ${file%c}o"$'\n'
		done <"$work/matches"
	done < <(field Files "$1" | xargs -rn 1)
	[[ -z $objects ]] || printf '\n%s' "$objects" >>"$home/Makefile"
}

# write_files LATER_RECIPE...: without what belongs to the options that those complete.
write_files()
{
	local recipe option file script=

	for recipe; do
		[[ $(field Completes "$recipe") ]] || continue
		option=$(field Option "$recipe")
		script+="/^#ifdef CONFIG_$option\$/,/^#endif/d; /^config $option\$/,\$d;"
	done
	while read -r file; do
		sed "$script" "$work/files/$file" | cat -s | sed '${/^$/d}' |
			install -D -m 644 /dev/stdin "$(place_of "$file")"
	done <"$work/taken"
}

commit_patches()
{
	local i recipe

	git init -q -b series "$work/linux"
	sed -n 's|^--- a/||p' "${recipes[@]}" |
		(cd "$cache/linux-7.3" && xargs cp --parents -t "$work/linux")
	cd "$work/linux"
	git add -A
	git commit -qm "Linux 7.3"
	: >"$work/taken"

	for i in "${!recipes[@]}"; do
		recipe=$(<"${recipes[i]}")
		git apply --allow-empty <<<"${recipe//@AUTHOR@/"$name <$email>"}"
		take_files "${recipes[i]}"
		write_files "${recipes[@]:i+1}"
		git add -A
		git commit -q --signoff -m "${recipe%%$'\n---\n'*}"
	done
	! grep -vxFf "$work/taken" "$work/sources" >&2 ||
		die "no patch has the files above: list them in series/"
}

name=$(git -C "$top" config user.name) email=$(git -C "$top" config user.email) || true
[[ $name && $email ]] ||
	die "the patches need an author: set user.name and user.email with 'git config'"
need_tree trixie
need_kernel_source 7.3
mkdir -p "$out"
work=$(mktemp -d "$out/series.XXXXXX")
trap 'rm -rf "$work"' EXIT

# Nothing else of the user's configuration, such as hooks or signing, is meant for this repository.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null LC_ALL=C
export GIT_{AUTHOR,COMMITTER}_NAME="$name" GIT_{AUTHOR,COMMITTER}_EMAIL="$email"

convert_files
commit_patches
git config branch.series.description "$(<"$top/series/cover-letter")"
rm -f "$result"/[0-9]*.patch
git format-patch -q --cover-letter --cover-from-description=subject --no-signature \
	-o "$result" "series~${#recipes[@]}..series"
echo "Wrote a cover letter and ${#recipes[@]} patches to $result"
