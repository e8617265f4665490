# SPDX-License-Identifier: GPL-2.0
# What a sample holds, and what it must not.
# guest: machine=fam10h-c,zen4 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam10h-b kernel=6.12 sockets=2 boot=initcall_blacklist=amd_ibs_init
# guest: machine=fam15h-00,fam15h-60,zen2,zen3,zen5 kernel=7.3 boot=initcall_blacklist=amd_ibs_init

. "$tests/ibs/lib.sh"

load_alone
ibs_samples tagged_ip addresses
case $MACHINE in
fam10h-c) ibs_samples rings user_chains ;;
fam15h-00) ibs_samples sticky_tlb_bits ;;
zen3) ibs_samples empty_fetches ;;
esac
