// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs that come and go, and system sleep.
 *
 * Load and unload are the arrival and departure of every socket. Suspend is seen
 * from a device's callbacks: tasks are frozen, every CPU is still there, PCI works,
 * and unlike syscore callbacks they also run around suspend to idle.
 */
#include <linux/cpu.h>
#include <linux/pm_domain.h>

#include "marker.h"
#include "pmux.h"
#include "uncore.h"

static void sleep_bank(void *data)
{
	struct uncore_bank *bank = data;

	scoped_guard(bank_irqsave, bank) {
		if (!bank->asleep)
			pmux_uncore_sleep(bank);
	}
	pmux_uncore_keep_polling(bank);
}

static void survey_bank(void *data)
{
	struct uncore_bank *bank = data;

	guard(bank_irqsave)(bank);
	if (bank->asleep)
		pmux_uncore_survey_bank(bank);
}

static int uncore_online(unsigned int cpu)
{
	unsigned int socket = uncore_socket_of(cpu);
	struct uncore_unit *unit;

	if (socket >= pmux_uncore.sockets)
		return 0;
	cpumask_set_cpu(cpu, &pmux_uncore.cpus);
	for_each_uncore_unit(unit) {
		struct uncore_bank *bank = &unit->banks[socket];

		if (bank->cpu >= 0)
			continue;
		if (bank->refuge >= 0)
			pmux_uncore_move_events(bank, bank->refuge, cpu);
		bank->refuge = -1;
		if (!pmux_uncore.suspended) {
			survey_bank(bank);
			pmux_uncore_catch_up(bank);
		}
		scoped_guard(bank_irqsave, bank)
			WRITE_ONCE(bank->cpu, cpu);
	}
	return 0;
}

static int uncore_offline(unsigned int cpu)
{
	unsigned int socket = uncore_socket_of(cpu), heir;
	struct uncore_unit *unit;

	if (!cpumask_test_and_clear_cpu(cpu, &pmux_uncore.cpus))
		return 0;
	/* The kernel's driver makes the same choice, so a front stays with its children. */
	heir = cpumask_first_and(topology_die_cpumask(cpu), &pmux_uncore.cpus);

	for_each_uncore_unit(unit) {
		struct uncore_bank *bank = &unit->banks[socket];

		scoped_guard(bank_irqsave, bank) {
			if (bank->cpu == cpu)
				WRITE_ONCE(bank->cpu, heir < nr_cpu_ids ? heir : -1);
		}

		/*
		 * perf ends the events of a CPU that goes. That is right for a socket that
		 * leaves, but in a suspend they wait on the boot CPU for its return.
		 */
		if (heir < nr_cpu_ids) {
			pmux_uncore_move_events(bank, cpu, heir);
		} else if (pmux_uncore.suspended) {
			bank->refuge = cpumask_first(&pmux_uncore.cpus);
			pmux_uncore_move_events(bank, cpu, bank->refuge);
		} else if (!unit->type->access->from_anywhere) {
			sleep_bank(bank);
			/* So that the time until perf ends them is not taken for counted. */
			if (!list_empty(&bank->open))
				pmux_reschedule(&unit->queues[socket].pmu, cpu);
		}
	}
	return 0;
}

/* The kernel's driver has moved a front's children by now, so its events can start again. */
static int front_cpu_dead(unsigned int cpu)
{
	unsigned int socket = uncore_socket_of(cpu);
	struct uncore_queue *queue;

	if (socket >= pmux_uncore.sockets || pmux_uncore.suspended)
		return 0;
	queue = &pmux_uncore.memory->queues[socket];
	if (queue->bank->cpu >= 0 && !list_empty(&queue->bank->open))
		pmux_reschedule(&queue->pmu, queue->bank->cpu);
	return 0;
}

static void give_up(void *data)
{
	struct uncore_bank *bank = data;
	struct uncore_event *ue;

	guard(bank_irqsave)(bank);
	list_for_each_entry(ue, &bank->starting, node)
		pmux_uncore_lose(ue, "the socket has not come back from suspend");
}

/* Call @function for each bank where it can be reached, or else @otherwise. Hotplug is locked. */
static void on_each_bank(smp_call_func_t function, smp_call_func_t otherwise)
{
	struct uncore_unit *unit;
	unsigned int socket;

	for_each_uncore_unit(unit) {
		for (socket = 0; socket < pmux_uncore.sockets; socket++) {
			struct uncore_bank *bank = &unit->banks[socket];

			if (bank->cpu >= 0)
				smp_call_function_single(bank->cpu, function, bank, true);
			else if (unit->type->access->from_anywhere)
				function(bank);
			else if (otherwise)
				otherwise(bank);
		}
	}
}

static int uncore_suspend(struct device *dev)
{
	cpus_read_lock();
	WRITE_ONCE(pmux_uncore.suspended, true);
	on_each_bank(sleep_bank, NULL);
	cpus_read_unlock();
	pmux_uncore_suspend_children();
	return 0;
}

static int uncore_resume(struct device *dev)
{
	pmux_uncore_resume_children();
	cpus_read_lock();
	/* Boxes that share a switch must all see it as firmware left it. */
	on_each_bank(survey_bank, NULL);
	WRITE_ONCE(pmux_uncore.suspended, false);
	on_each_bank(pmux_uncore_catch_up, give_up);
	cpus_read_unlock();
	return 0;
}

static struct dev_pm_domain sleep_domain = {
	.ops = { SYSTEM_SLEEP_PM_OPS(uncore_suspend, uncore_resume) },
};

static void leave_sleep_domain(void *dev)
{
	dev_pm_domain_set(dev, NULL);
}

int pmux_uncore_follow_cpus(struct device *dev)
{
	int err = pmux_add_hotplug(dev, "perf/x86/pmu_extra/uncore:online",
				   uncore_online, uncore_offline);

	if (!err && pmux_uncore.fronting)
		err = pmux_add_cpu_dead(dev, "perf/x86/pmu_extra/uncore:dead", front_cpu_dead);
	if (err)
		return err;
	dev_pm_domain_set(dev, &sleep_domain);
	return devm_add_action_or_reset(dev, leave_sleep_domain, dev);
}
