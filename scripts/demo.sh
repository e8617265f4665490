#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Show the main job on simulated machines. Each scene is a script in tests/demo/.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

# play "MACHINE SCENE... [GUEST_OPTION]..."
play()
{
	local words word options=() script=". demo/lib.sh"

	read -ra words <<<"$1"
	for word in "${words[@]:1}"; do
		if [[ $word == *=* ]]; then options+=("$word"); else script+="; . demo/$word.sh"; fi
	done
	"$top/scripts/guest.sh" "machine=${words[0]}" "kernel=$kernel" "file=$top/tests/demo" \
		"log=$out/demo-${words[0]}.log" "${options[@]}" -- "machine=${words[0]}; $script"
}

kernel=${KERNEL:-7.3}
"$top/scripts/guest.sh" "kernel=$kernel" prepare
echo "Booting simulated machines with Debian's Linux $kernel and perf..."
in_order play "snb-ep uncore offcore" "westmere offcore unload" \
	{fam10h-c,zen4}" ibs boot=initcall_blacklist=amd_ibs_init" "unsupported unsupported"
