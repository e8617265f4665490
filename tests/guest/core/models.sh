# SPDX-License-Identifier: GPL-2.0
# Every model's terms and aliases, and every mask that perf and libpfm4 know for it.
# guest: machine=nehalem,westmere,snb,snb-ep kernel=7.3
# guest: machine=nehalem-1e,nehalem-1f,nehalem-ex,westmere-25,westmere-ex kernel=7.3
# guest: machine=ivb,ivb-ep,hsw,hsw-ep,bdw,bdw-ep,skl,skx,icl,icx,spr kernel=7.3

. "$tests/core/lib.sh"

case $MACHINE in
westmere) aliases='dram_remote hitm' ;;
nehalem-1f | westmere-25 | snb | ivb | hsw | bdw | skl | icl) aliases='dram_local hitm' ;;
*) aliases='dram_local dram_remote hitm' ;;
esac

check_names()
{
	equal "$1: the aliases are those that this CPU can tell apart" "$aliases" \
		"$(cd "$pmus/offcore/events" && echo *)"
	# shellcheck disable=SC2086
	core_masks aliases $aliases || exit
}

load
if [ "$MACHINE" = nehalem-1f ]; then
	logged "the kernel's driver is found to ignore masks" 'but .* ignores masks'
	refused "so the front refuses them" EOPNOTSUPP 'takeover=1' offcore/hitm/
	unload
	drive
fi
check_names "as loaded"

# One term for each bit of the widest mask that is accepted.
core_masks terms || exit
terms=$(cd "$pmus/offcore/format" && grep -lE '^config1:[0-9]+$' -- * | xargs | tr ' ' ,)
equal "perf takes every term" 40 "$(counts "offcore/$terms/" workload read 40)"
equal "and an alias in capitals" 0 "$(counts offcore/HITM/ workload read 40)"

core_masks libpfm || exit
perf list --details 2>/dev/null | sed -n 's/.*offcore_rsp=\(0x[0-9a-fA-F]*\).*/\1/p' |
	core_masks listed || exit

case $MACHINE in
nehalem-1f) ;;
nehalem* | westmere* | snb*)
	unload
	drive
	check_names takeover
	;;
*)
	unload
	mark_log
	check_fails "takeover=1 is refused" 'not supported' insmod "$MODULE" takeover=1
	logged "with the cure" 'load without takeover=1'
	;;
esac
