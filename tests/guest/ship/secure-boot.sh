# SPDX-License-Identifier: GPL-2.0
# Under Secure Boot a kernel enforces signatures, or locks down; each has its own error.
# guest: machine=westmere kernel=6.12 boot=module.sig_enforce=1
# guest: machine=westmere kernel=6.12 boot=lockdown=integrity

. "$tests/ship/lib.sh"

before=$(settings)
check_fails "a rejected signature is explained" 'mokutil --import' \
	env TAKEOVER=1 "$scripts/load.sh" "$MODULE"
equal "and nothing has changed" "$before" "$(settings)"
