// SPDX-License-Identifier: GPL-2.0
/* The parts of compat.h that need code or state. */
#include <linux/device.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#ifndef PMUX_HAS_SYSCORE
#undef syscore_ops

/* Changes only at load and unload, while it is not registered. */
static LIST_HEAD(sleepers);

static int suspend_all(void)
{
	struct syscore *sleeper;

	/* None of ours can fail. */
	list_for_each_entry_reverse(sleeper, &sleepers, node)
		sleeper->ops->suspend(sleeper->data);
	return 0;
}

static void resume_all(void)
{
	struct syscore *sleeper;

	list_for_each_entry(sleeper, &sleepers, node)
		sleeper->ops->resume(sleeper->data);
}

static struct syscore_ops all_sleepers = {
	.suspend	= suspend_all,
	.resume		= resume_all,
};

void register_syscore(struct syscore *syscore)
{
	if (!list_empty(&sleepers))
		unregister_syscore_ops(&all_sleepers);
	list_add_tail(&syscore->node, &sleepers);
	register_syscore_ops(&all_sleepers);
}

void unregister_syscore(struct syscore *syscore)
{
	unregister_syscore_ops(&all_sleepers);
	list_del(&syscore->node);
	if (!list_empty(&sleepers))
		register_syscore_ops(&all_sleepers);
}
#endif

#ifdef PMUX_HAS_PMU_CONTEXT
void pmux_cancel_mux_timers(struct pmu *pmu)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		void *slot = per_cpu_ptr(pmu->cpu_pmu_context, cpu);
		struct perf_cpu_pmu_context *context = slot;

		/* Newer kernels keep a pointer per CPU, older ones the context itself. */
		if (sizeof(*pmu->cpu_pmu_context) == sizeof(context))
			context = *(struct perf_cpu_pmu_context **)slot;
		hrtimer_cancel(&context->hrtimer);
	}
}
#else
void pmux_cancel_mux_timers(struct pmu *pmu)
{
	int cpu;

	if (pmux_context_is_borrowed(pmu))
		return;
	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu_ptr(pmu->pmu_cpu_context, cpu)->hrtimer);
}

/*
 * A task's context keeps pointing at our PMU after its events have closed, and
 * nothing tells us when it stops. Hold the module, and look until none does.
 */
static DEFINE_MUTEX(pin_lock);
static unsigned long pin_delay;
static bool pinned, ever_pinned;

static bool tasks_point_at_us(void)
{
	struct task_struct *process, *thread;
	struct perf_event_context *context;
	bool found = false;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		context = READ_ONCE(thread->perf_event_ctxp[perf_hw_context]);
		found |= context && READ_ONCE(context->pmu)->module == THIS_MODULE;
		/* An exiting task hides its context before it has finished with it. */
		found |= (thread->flags & PF_EXITING) && !READ_ONCE(thread->exit_state);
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
	ever_pinned = true;
	if (pin_delay || !delayed_work_pending(&unpin_work))
		mod_delayed_work(system_wq, &unpin_work, 1);
	pin_delay = 0;
	mutex_unlock(&pin_lock);
}

static void free_task_pmu(void *pmu)
{
	if (!ever_pinned)
		kfree(pmu);
}

/*
 * Another PMU's event can keep the context of a task that has ended, where no search
 * finds it. Its close reads our struct pmu, though it calls nothing: leave that behind.
 */
struct pmu *pmux_task_pmu(struct device *dev, struct pmu *pmu)
{
	struct pmu *copy = kmemdup(pmu, sizeof(*pmu), GFP_KERNEL | __GFP_NOFAIL);

	devm_add_action(dev, free_task_pmu, copy);
	return copy;
}

void pmux_compat_exit(void)
{
	cancel_delayed_work_sync(&unpin_work);
}
#endif
