# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# What the demo's scenes are written with.

scene()
{
	printf '\n=== %s: %s\n' "$machine" "$1"
}

# Print a command line, and run it. Not into a pipe, which perf record would fill with its data.
show()
{
	printf '\n# %s\n' "$1"
	eval "$1" >/tmp/shown 2>&1 || { cat /tmp/shown && exit 1; }
	sed -E '/^\s*$|^#|seconds (user|sys|time)|^\[ perf record/d; s/ +$//' /tmp/shown
}
