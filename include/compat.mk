# SPDX-License-Identifier: GPL-2.0
# What only an out-of-tree build needs. Stable kernels carry backports, so each
# difference is found in the headers, never by version number.

pmux-paren := (

# $(call pmux-has,NAME,HEADER,TEXT)
pmux-has = $(shell grep -qsF '$(3)' $(srctree)/$(2) && echo -DPMUX_HAS_$(1))
pmux-perf = $(call pmux-has,$(1),include/linux/perf_event.h,$(2))

pmux-features := \
	$(call pmux-has,WRMSRQ,arch/x86/include/asm/msr.h,void wrmsrq) \
	$(call pmux-has,HRTIMER_SETUP,include/linux/hrtimer.h,void hrtimer_setup) \
	$(call pmux-has,SYSCORE,include/linux/syscore_ops.h,struct syscore *) \
	$(call pmux-has,MAX_DIES,arch/x86/include/asm/topology.h,topology_max_dies_per_package) \
	$(call pmux-has,AUX_ACTION,include/uapi/linux/perf_event.h,aux_action) \
	$(call pmux-has,CONFIG3,include/uapi/linux/perf_event.h,config3) \
	$(call pmux-has,CONFIG4,include/uapi/linux/perf_event.h,config4) \
	$(call pmux-perf,PMU_CONTEXT,struct perf_cpu_pmu_context) \
	$(call pmux-perf,DISABLE_IRQ,pending_disable_irq) \
	$(call pmux-perf,BPF_IN_HANDLER,orig_overflow_handler) \
	$(call pmux-perf,SAMPLE_HELPERS,perf_sample_save_raw_data) \
	$(call pmux-perf,RAW_DATA_EVENT,sample_type & PERF_SAMPLE_RAW) \
	$(call pmux-perf,INLINE_PARANOIA,static inline int perf_allow_kernel$(pmux-paren)struct) \
	$(call pmux-perf,PARANOIA_ATTR,perf_allow_kernel$(pmux-paren)struct) \
	$(call pmux-perf,EXPORTED_ALLOW_CPU,extern int perf_allow_cpu)

ccflags-y += $(pmux-features) -include $(src)/include/compat.h -idirafter $(src)/include/compat
ccflags-y += $(addprefix -DCONFIG_PERF_EVENTS_EXTRA_,INTEL_CORE INTEL_UNCORE AMD_IBS)
pmu_extra-y += lib/compat_syscore.o lib/compat_unload.o lib/overflow.o
