// SPDX-License-Identifier: GPL-2.0
/*
 * What perf may still hold of a PMU that has no event left, and so no hold on its module.
 *
 * A software event that joins a group of ours moves into our PMU's context, and stays
 * there when our events close. perf then goes on calling the PMU for this orphan.
 */
#include <linux/delay.h>
#include <linux/kmemleak.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "pmux.h"

#define ORPHAN_POLL_MS	100

static bool tasks_were_measured;

/* An exiting task hides its context before it has finished with it. */
static bool may_hide_context(const struct task_struct *task)
{
	return (task->flags & PF_EXITING) && !READ_ONCE(task->exit_state);
}

#ifdef PMUX_HAS_PMU_CONTEXT
/* Newer kernels keep a pointer per CPU, and a reference; older ones the context itself. */
#define BY_POINTER(pmu)	(sizeof(*(pmu)->cpu_pmu_context) == sizeof(void *))

static struct perf_cpu_pmu_context *context_on(struct pmu *pmu, int cpu)
{
	void *slot = per_cpu_ptr(pmu->cpu_pmu_context, cpu);

	return BY_POINTER(pmu) ? *(struct perf_cpu_pmu_context **)slot : slot;
}

static bool has_orphans_on(struct pmu *pmu, int cpu)
{
	const struct perf_event_pmu_context *part = &context_on(pmu, cpu)->epc;

	return READ_ONCE(part->ctx) && atomic_read(&part->refcount) > BY_POINTER(pmu);
}

/* Under rcu_read_lock(). */
static bool has_orphans_in(struct pmu *pmu, struct task_struct *task)
{
	struct perf_event_context *context = READ_ONCE(task->perf_event_ctxp);
	struct perf_event_pmu_context *part;

	if (!context)
		return may_hide_context(task);

	guard(raw_spinlock_irq)(&context->lock);
	list_for_each_entry(part, &context->pmu_ctx_list, pmu_ctx_entry) {
		if (part->pmu == pmu)
			return true;
	}
	return false;
}

void pmux_outlive_task(struct perf_event *event)
{
	if (event->hw.target)
		WRITE_ONCE(tasks_were_measured, true);
}
#else
static struct perf_cpu_context *context_on(struct pmu *pmu, int cpu)
{
	return per_cpu_ptr(pmu->pmu_cpu_context, cpu);
}

static bool has_orphans_on(struct pmu *pmu, int cpu)
{
	return refcount_read(&context_on(pmu, cpu)->ctx.refcount) > 1;
}

/* Such a task would have kept the module from unloading; see below. */
static bool has_orphans_in(struct pmu *pmu, struct task_struct *task)
{
	return false;
}

/*
 * A task's context keeps pointing at our PMU after its events have closed, and
 * nothing tells us when it stops. Hold the module, and look until none does.
 */
static DEFINE_MUTEX(pin_lock);
static unsigned long pin_delay;
static bool pinned;

static bool tasks_point_at_us(void)
{
	struct task_struct *process, *thread;
	struct perf_event_context *context;
	bool found = false;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		context = READ_ONCE(thread->perf_event_ctxp[perf_hw_context]);
		found |= context && READ_ONCE(context->pmu)->module == THIS_MODULE;
		found |= may_hide_context(thread);
	}
	rcu_read_unlock();
	return found;
}

static void try_unpin(struct work_struct *work)
{
	mutex_lock(&pin_lock);
	if (pinned && tasks_point_at_us()) {
		pin_delay = min_t(unsigned long, pin_delay + 1, HZ);
		schedule_delayed_work(to_delayed_work(work), pin_delay);
	} else if (pinned) {
		pinned = false;
		module_put(THIS_MODULE);
	}
	mutex_unlock(&pin_lock);
}

static DECLARE_DELAYED_WORK(unpin_work, try_unpin);

void pmux_outlive_task(struct perf_event *event)
{
	/* Through a group's leader, even a refused software event can leave a task our context. */
	if (!event->hw.target && pmux_context_is_borrowed(event->pmu))
		return;

	mutex_lock(&pin_lock);
	if (!pinned)
		__module_get(THIS_MODULE);
	pinned = true;
	WRITE_ONCE(tasks_were_measured, true);
	if (pin_delay || !delayed_work_pending(&unpin_work))
		mod_delayed_work(system_wq, &unpin_work, 1);
	pin_delay = 0;
	mutex_unlock(&pin_lock);
}

void pmux_compat_exit(void)
{
	cancel_delayed_work_sync(&unpin_work);
}
#endif

static bool has_orphans(struct pmu *pmu)
{
	struct task_struct *process, *thread;
	bool found = false;
	int cpu;

	for_each_possible_cpu(cpu) {
		if (has_orphans_on(pmu, cpu))
			return true;
	}
	if (pmu->task_ctx_nr == perf_invalid_context || !READ_ONCE(tasks_were_measured))
		return false;

	rcu_read_lock();
	for_each_process_thread(process, thread)
		found |= has_orphans_in(pmu, thread);
	rcu_read_unlock();
	return found;
}

void pmux_vacate_pmu(struct pmu *pmu)
{
	unsigned int waited;
	int cpu;

	if (pmux_context_is_borrowed(pmu))
		return;
	for (waited = 0; has_orphans(pmu); waited += ORPHAN_POLL_MS) {
		if (waited == MSEC_PER_SEC)
			pr_notice("%s: unloading waits for a software event that was in a group with ours; end the program that has it\n",
				  pmu->name);
		msleep(ORPHAN_POLL_MS);
	}
	/* perf_pmu_unregister() may free the multiplexing timers while they are queued. */
	for_each_possible_cpu(cpu)
		hrtimer_cancel(&context_on(pmu, cpu)->hrtimer);
}

/*
 * No search finds the orphans of a task that has ended. They never run again, but their
 * close still uses the PMU. So its memory stays for good, as a double of one that does too.
 */
static void retire_task_pmu(void *data)
{
	struct pmu *pmu = data;

	if (!tasks_were_measured)
		return kfree(pmu);
	*pmu = *pmux_find_pmu("software");
	kmemleak_ignore(pmu);
}

struct pmu *pmux_task_pmu(struct device *dev, struct pmu *pmu)
{
	struct pmu *copy = kmemdup(pmu, sizeof(*pmu), GFP_KERNEL);

	return !copy || devm_add_action_or_reset(dev, retire_task_pmu, copy) ? NULL : copy;
}
