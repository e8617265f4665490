# SPDX-License-Identifier: GPL-2.0
# The headline commands after "make load", on whatever CPU this is.
# guest: machine=snb-ep,zen4 kernel=6.1,7.3
# silicon: any

. "$tests/ship/lib.sh"

before=$(settings)
trap '"$scripts/unload.sh" >/dev/null' EXIT
trap exit HUP INT TERM

succeeds "the module loads" env TAKEOVER=0 "$scripts/load.sh" "$MODULE"
headlines "as loaded"

if said=$(TAKEOVER=1 "$scripts/load.sh" "$MODULE" 2>&1); then
	headlines "with TAKEOVER=1"
else
	matches "a takeover is refused only where we cannot drive" 'cannot drive' "$said"
fi

check "the module unloads" "$scripts/unload.sh"
equal "and all is as before" "$before" "$(settings)"
