# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# What the demo's scenes are written with.

set -e -o pipefail

scene()
{
	printf '\n=== %s: %s\n' "$machine" "$1"
}

# Print a command line, and run it.
show()
{
	printf '\n# %s\n' "$1"
	eval "$1" 2>&1 | sed -E '/^\s*$|^#|seconds (user|sys|time)|Woken up/d; s/ +$//'
}
