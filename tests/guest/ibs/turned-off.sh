# SPDX-License-Identifier: GPL-2.0
# guest: machine=zen2 kernel=6.12 sim=ibs_off=1

check_fails "with IBS turned off, insmod fails with ENODEV" 'No such device' insmod "$MODULE"
logged "and says who turned it off" 'IBS: firmware has turned it off; enable it'
