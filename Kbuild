# SPDX-License-Identifier: GPL-2.0

obj-m := pmu_extra.o
ccflags-y := -I$(src)/include

pmu_extra-y := lib/module.o lib/pmu.o lib/refuse.o lib/sysfs.o
pmu_extra-y += lib/counters.o lib/marker.o lib/shared_regs.o

pmu_extra-y += perf_event_intel_extra.o
pmu_extra-y += $(addprefix lib/core/,counting.o debugfs.o names.o ownership.o request.o siblings.o)
pmu_extra-y += $(addprefix cpus/core_,models.o nehalem.o sandybridge.o haswell.o skylake.o icelake.o)

pmu_extra-y += perf_event_intel_uncore.o
pmu_extra-y += $(addprefix lib/uncore/,access.o box.o count.o filters.o front.o hotplug.o memory.o)
pmu_extra-y += $(addprefix lib/uncore/,move.o owner.o pci.o pmus.o request.o seats.o)
pmu_extra-y += $(addprefix lib/uncore/,turns.o units.o)
pmu_extra-y += $(addprefix cpus/uncore_,nehalem.o snb.o snbep.o)

pmu_extra-y += perf_event_amd_ibs.o cpus/ibs_quirks.o
pmu_extra-y += $(addprefix lib/ibs/,front.o interrupt.o request.o sample.o source.o)

include $(src)/include/compat.mk
