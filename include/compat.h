/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source is written for Linux 7.3; this header, included before all others,
 * makes older kernels look the same. compat.mk defines the PMUX_HAS_ names.
 */
#ifndef PMUX_COMPAT_H
#define PMUX_COMPAT_H

#define pr_fmt(text)	KBUILD_MODNAME ": " text

#include <linux/hrtimer.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/syscore_ops.h>
#include <asm/hardirq.h>
#include <asm/msr.h>

#ifndef PMUX_HAS_WRMSRQ
#define rdmsrq		rdmsrl
#define wrmsrq		wrmsrl
#define rdmsrq_safe	rdmsrl_safe
#define wrmsrq_safe	wrmsrl_safe
#define native_rdmsrq	__rdmsr
#define native_wrmsrq	native_wrmsrl
#endif

#ifndef PMUX_HAS_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef kzalloc_obj
#define kzalloc_obj(object)	kzalloc(sizeof(object), GFP_KERNEL)
#endif

/* Every PMU gets a directory in sysfs. */
#ifndef PMU_NULL_DEV
#define PMU_NULL_DEV	NULL
#endif

#ifndef PMUX_HAS_MAX_DIES
#define topology_max_dies_per_package	topology_max_die_per_package
#endif

#ifndef PMUX_HAS_SYSCORE
struct pmux_syscore_ops {
	int (*suspend)(void *data);
	void (*resume)(void *data);
};

struct syscore {
	struct list_head node;
	const struct pmux_syscore_ops *ops;
	void *data;
};

#define syscore_ops	pmux_syscore_ops

void register_syscore(struct syscore *syscore);
void unregister_syscore(struct syscore *syscore);
#endif

/* Where a module cannot read perf_event_paranoid, ask for what its strictest value asks. */
static inline int pmux_allow_privileged(void)
{
	return perfmon_capable() ? 0 : -EACCES;
}

#if defined(PMUX_HAS_INLINE_PARANOIA)
#define perf_allow_kernel	pmux_allow_privileged
#elif defined(PMUX_HAS_PARANOIA_ATTR)
#define perf_allow_kernel()	perf_allow_kernel(&(struct perf_event_attr){})
#endif

#ifndef PMUX_HAS_EXPORTED_ALLOW_CPU
#define perf_allow_cpu		pmux_allow_privileged
#endif

#ifndef PMUX_HAS_DISABLE_IRQ
#define pending_disable_irq	pending_irq
#endif

#ifdef PMUX_HAS_CONFIG3
#define pmux_attr_config3(attr)	((attr)->config3)
#else
#define pmux_attr_config3(attr)	0
#endif

#ifdef PMUX_HAS_CONFIG4
#define pmux_attr_config4(attr)	((attr)->config4)
#else
#define pmux_attr_config4(attr)	0
#endif

static inline bool pmux_has_aux_action(const struct perf_event *event)
{
#ifdef PMUX_HAS_AUX_ACTION
	return event->attr.aux_action;
#else
	return false;
#endif
}

/* Is there a BPF program that calling event->overflow_handler would not run? */
static inline bool pmux_bypasses_bpf(const struct perf_event *event)
{
#ifdef PMUX_HAS_BPF_IN_HANDLER
	return false;
#else
	return READ_ONCE(event->prog);
#endif
}

#ifndef inc_perf_irq_stat
#define inc_perf_irq_stat()	inc_irq_stat(apic_perf_irqs)
#endif

#ifndef PERF_MEM_LVLNUM_UNC
#define PERF_MEM_LVLNUM_UNC	0x08
#endif

#ifndef IBS_CAPS_OPLDLAT
#define IBS_CAPS_OPLDLAT	BIT(12)
#define IBS_OP_LDLAT_THRSH	GENMASK_ULL(62, 59)
#define IBS_OP_LDLAT_EN		BIT_ULL(63)
#endif

#ifndef IBS_CAPS_OPDTLBPGSIZE
#define IBS_CAPS_OPDTLBPGSIZE	BIT(19)
#endif

#ifndef IBS_CAPS_DIS
#define IBS_CAPS_DIS		BIT(13)
#define MSR_AMD64_IBSOPCTL2	0xc001103e
#define MSR_AMD64_IBSFETCHCTL2	0xc001103f
#endif

#if !defined(PMUX_HAS_SAMPLE_HELPERS)
static inline void perf_sample_save_raw_data(struct perf_sample_data *data,
					     struct perf_event *event, struct perf_raw_record *raw)
{
	data->raw = raw;
	data->sample_flags |= PERF_SAMPLE_RAW;
}
#elif !defined(PMUX_HAS_RAW_DATA_EVENT)
#define perf_sample_save_raw_data(data, event, raw) \
	((void)(event), perf_sample_save_raw_data(data, raw))
#endif

/* Give a sample the exact address @ip, though its stacks unwind from @regs, a copy. */
static inline void pmux_sample_exact_ip(struct perf_sample_data *data,
					struct perf_event *event, struct pt_regs *regs, u64 ip)
{
#ifdef PMUX_HAS_SAMPLE_HELPERS
	data->ip = ip;
	data->sample_flags |= PERF_SAMPLE_IP;
#else
	/* The address can only come from @regs. A stack dump is no use without their own. */
	if (regs->ip != ip && user_mode(regs) && event->attr.sample_type & PERF_SAMPLE_STACK_USER)
		return;
	/* Have the kernel's stack unwound from here, and kept from the interrupted frame on. */
	if (regs->ip != ip && !user_mode(regs) && event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		regs->flags &= ~X86_EFLAGS_FIXED;
		regs->sp -= sizeof(long);
	}
	regs->ip = ip;
#endif
	regs->flags |= PERF_EFLAGS_EXACT;
}

/* Before perf_pmu_unregister(): wait until perf has finished with @pmu. */
void pmux_vacate_pmu(struct pmu *pmu);

/* What to register in place of @pmu, which has per-task events; NULL without memory. */
struct pmu *pmux_task_pmu(struct device *dev, struct pmu *pmu);

/* From event->destroy of such a PMU. */
void pmux_outlive_task(struct perf_event *event);

#ifdef PMUX_HAS_PMU_CONTEXT
#define PMUX_CAP_PER_TASK	0

static inline bool pmux_context_is_borrowed(const struct pmu *pmu) { return false; }
static inline bool pmux_batch_is_borrowed(const struct pmu *pmu) { return false; }
static inline void pmux_compat_exit(void) { }
#else
/* All PMUs with per-task events share the context of the first, and must say so. */
#define PMUX_CAP_PER_TASK	PERF_PMU_CAP_HETEROGENEOUS_CPUS

/* Do the core's pmu_disable() and transactions around a reschedule go to another PMU? */
static inline bool pmux_context_is_borrowed(const struct pmu *pmu)
{
	return raw_cpu_ptr(pmu->pmu_cpu_context)->ctx.pmu != pmu;
}

/* The same for the present reschedule: a task's new context is ours until it has switched. */
static inline bool pmux_batch_is_borrowed(const struct pmu *pmu)
{
	const struct perf_event_context *task = this_cpu_ptr(pmu->pmu_cpu_context)->task_ctx;

	return pmux_context_is_borrowed(pmu) && !(task && task->pmu == pmu);
}

void pmux_compat_exit(void);
#endif

#endif /* PMUX_COMPAT_H */
