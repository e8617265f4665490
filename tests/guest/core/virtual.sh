# SPDX-License-Identifier: GPL-2.0
# A virtual machine whose PMU has counters, but no offcore registers.
# guest: machine=westmere kernel=7.3 hypervisor=on sim=extra_msrs_zero=1

load
logged "the load message says so" 'fronts .*, but the hypervisor does not provide the offcore MSRs'
refused "a mask is refused" EOPNOTSUPP 'measure on the host' offcore/hitm/
equal "other events count" 700 "$(counts offcore/event=0xb0,umask=1/ workload read 700)"
