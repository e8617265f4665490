# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What every host script needs: paths, cached steps, and the Debian trees.

set -euo pipefail
shopt -s inherit_errexit

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${PMU_EXTRA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pmu-extra}
out=$top/build
kernels=(6.1 6.12 7.3)

die()
{
	echo "pmu-extra: $*" >&2
	exit 2
}

# one_of WHAT VALUE CHOICE...: print the choice that VALUE spells, in any case.
one_of()
{
	local what=$1 value=$2 choice

	shift 2
	for choice; do
		if [[ ${value,,} == "$choice" ]]; then
			echo "$choice"
			return
		fi
	done
	die "no $what '$value'; choose one of: $*"
}

# The Debian release whose compiler built kernel $1.
release_of()
{
	if [[ $1 == 6.1 ]]; then echo bookworm; else echo trixie; fi
}

# Print a short hash of standard input.
digest()
{
	sha256sum | cut -c-12
}

# step STAMP TITLE COMMAND...: run COMMAND unless STAMP says that it once ran to
# its end. COMMAND must start by discarding what an interrupted run left.
step()
{
	local stamp=$1 title=$2 log lock job start=$SECONDS

	shift 2
	[[ -e $stamp ]] && return
	mkdir -p "$cache/logs"
	log=$cache/logs/${title//[^a-zA-Z0-9.]/-}.log
	exec {lock}>"${log%.log}.lock"
	flock "$lock"
	if [[ ! -e $stamp ]]; then
		echo "set-up: $title" >&2
		# A job of its own, so that errexit holds whatever called us.
		("$@") </dev/null >"$log" 2>&1 &
		job=$!
		while ! timeout 15 tail -s 0.1 --pid=$job -f /dev/null; do
			echo "  $((SECONDS - start)) s: $(tail -n 1 "$log" | cut -c-70)" >&2
		done
		if ! wait $job; then
			tail -n 25 "$log" >&2
			die "set-up failed at '$title' (log: $log); run the command again to retry"
		fi
		touch "$stamp"
	fi
	exec {lock}>&-
}

# in_order FUNCTION ARGUMENT...: run FUNCTION on each ARGUMENT, as many at once as there
# are cores, and print their outputs in order. Fails if any of them does.
in_order()
{
	local function=$1 dir started=0 shown=0 failed=0 pids=() running

	shift
	mkdir -p "$out"
	dir=$(mktemp -d "$out/jobs.XXXXXX")
	while ((shown < $#)); do
		mapfile -t running < <(jobs -rp)
		if ((started < $# && ${#running[@]} < ${JOBS:-$(nproc)})); then
			started=$((started + 1))
			"$function" "${!started}" >"$dir/$started" 2>&1 </dev/null &
			pids[started]=$!
		elif [[ " ${running[*]} " == *" ${pids[shown + 1]} "* ]]; then
			sleep 0.2
		else
			shown=$((shown + 1))
			wait "${pids[shown]}" || failed=1
			cat "$dir/$shown"
		fi
	done
	rm -r "$dir"
	return $failed
}

# in_tree RELEASE COMMAND...: run COMMAND in a read-only Debian tree, with no
# network. Only the checkout and the cache are writable.
in_tree()
{
	local tree=$cache/$1

	shift
	bwrap --ro-bind "$tree/usr" /usr --ro-bind "$tree/etc" /etc \
		--symlink usr/bin /bin --symlink usr/sbin /sbin \
		--symlink usr/lib /lib --symlink usr/lib64 /lib64 \
		--dev /dev --ro-bind /proc /proc --tmpfs /tmp \
		--bind "$cache" "$cache" --bind "$top" "$top" \
		--unshare-net --die-with-parent \
		--setenv PATH /usr/bin:/usr/sbin --setenv LC_ALL C.UTF-8 \
		--unsetenv MAKEFLAGS --unsetenv MAKELEVEL --unsetenv TMPDIR "$@"
}
