# SPDX-License-Identifier: GPL-2.0
# A kernel with intel_uncore built in, as Ubuntu's has. tests/host/ship-series.sh runs this.

. "$tests/ship/lib.sh"

before=$(settings)
succeeds "a takeover works" env TAKEOVER=1 "$scripts/load.sh" "$MODULE"
said=$(echo "$said" | tr '\n' ' ')
if grep -q intel_uncore_init /proc/cmdline; then
	matches "with the boot parameter we drive" 'uncore: driving' "$said"
	uncore_counts channels fairness
else
	matches "we front, and the boot parameter is named" \
		'uncore: fronting.*needs a reboot.*  initcall_blacklist=intel_uncore_init Try' "$said"
	uncore_counts crowded_front
fi
headlines "beside it"
uncore_counts traffic switching
uncore_trials hotplug
check "the module unloads" "$scripts/unload.sh"
equal "and all is as before" "$before" "$(settings)"
