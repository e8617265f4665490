# SPDX-License-Identifier: GPL-2.0

obj-m := pmu_extra.o
ccflags-y := -I$(src)/include

pmu_extra-y := lib/module.o lib/pmu.o lib/refuse.o lib/sysfs.o lib/counters.o lib/shared_regs.o

include $(src)/include/compat.mk
