# SPDX-License-Identifier: GPL-2.0
# mainline.txt is true. Not on fam15h-60, whose nine raw words overrun that driver's stack.
# guest: machine=fam10h-c,fam15h-00,zen2,zen3,zen4,zen5 kernel=7.3

. "$tests/ibs/lib.sh"

same_lines "mainline's samples are as listed" "$(mainline_samples "$MACHINE")" "$(ibs_dump)"
