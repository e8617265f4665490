# SPDX-License-Identifier: GPL-2.0
# A clone that is built already. tests/host/ship-debian.sh makes the machine, and runs this.

. "$tests/ship/lib.sh"

cd /home/pmu-extra || exit
before=$(settings)

succeeds "make load works" make load takeover=1
matches "and suggests a command" '^  sudo perf ' "$said"
headlines clone
check "make unload works" make unload
equal "and all is as before" "$before" "$(settings)"
