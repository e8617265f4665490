// SPDX-License-Identifier: GPL-2.0
/*
 * Intel uncore PMUs: Nehalem, Westmere, Sandy Bridge and Sandy Bridge-EP.
 *
 * This file is what perf calls. add() and del() only keep the books, and the
 * hardware catches up when perf enables the PMU again. perf takes every event off
 * and puts it back whenever one is enabled or rotated; this way, those that stay
 * keep their counters, which never stop. No box is ever frozen.
 *
 * The boxes have no usable interrupt, so there is no sampling, and they cannot
 * tell who caused an event, so there is no counting by task or ring.
 */
#include <linux/slab.h>

#include "marker.h"
#include "pmux.h"
#include "uncore.h"

/* In resumes_in: the event is between two CPUs, however many commits that takes. */
#define AFTER_MOVE	U64_MAX

DEFINE_PER_CPU(unsigned int, pmux_uncore_locks);

static bool may_resume(const struct uncore_event *ue)
{
	/* A front's children stop while the kernel's driver moves them. */
	if (ue->resumes_in == AFTER_MOVE)
		return READ_ONCE(ue->bank->mover) && !pmux_uncore.fronting;
	return ue->resumes_in == ue->bank->commits;
}

/* Make the hardware agree with the books. */
static void commit(struct uncore_bank *bank)
{
	struct uncore_event *ue;

	lockdep_assert_held(&bank->lock);
	WRITE_ONCE(bank->dirty_on, -1);
	if (bank->asleep)
		return;

	list_for_each_entry(ue, &bank->starting, node)
		pmux_uncore_start(ue, may_resume(ue));
	list_splice_init(&bank->starting, &bank->started);
	bank->commits++;

	/* Events that are between two CPUs will want their counters back. */
	if (READ_ONCE(bank->mover))
		return;
	for (; bank->vacated; bank->vacated &= bank->vacated - 1) {
		unsigned long i = __ffs(bank->vacated);

		pmux_uncore_stop_unused(&bank->boxes[i], &bank->seats[i]);
	}
}

/* A commit that perf has not asked for, as a cross call to a CPU that can reach the bank. */
void pmux_uncore_catch_up(void *data)
{
	struct uncore_bank *bank = data;

	scoped_guard(bank_irqsave, bank)
		commit(bank);
	pmux_uncore_keep_polling(bank);
}

/* Take a scheduled event off the hardware until the next commit. */
static void start_again(struct uncore_event *ue)
{
	pmux_uncore_collect(ue);
	ue->counting = false;
	ue->resumes_in = 0;
	list_move_tail(&ue->node, &ue->bank->starting);
}

/* The registers are about to be reset, or to go out of reach. */
void pmux_uncore_sleep(struct uncore_bank *bank)
{
	struct uncore_event *ue, *next;
	int i;

	lockdep_assert_held(&bank->lock);
	list_for_each_entry_safe(ue, next, &bank->started, node)
		start_again(ue);
	for (i = 0; bank->unit->boxes >> i; i++)
		pmux_uncore_put_back(&bank->boxes[i]);
	bank->asleep = true;
}

static void survey(struct uncore_bank *bank, struct uncore_box *box)
{
	struct pmux_counters *counters = &bank->seats[box - bank->boxes].counters;
	int i;

	pmux_uncore_survey(box);
	/* Or a newcomer could push a seated event, even a sum, onto a counter that is not ours. */
	for (i = 0; i < box->type->counters; i++)
		counters->allowed[i] &= ~box->foreign;
	if (box->alive)
		set_bit(box - bank->boxes, &bank->unit->seen);
}

/* End a sleep. Events count again from the next commit. */
void pmux_uncore_survey_bank(struct uncore_bank *bank)
{
	int i;

	lockdep_assert_held(&bank->lock);
	for (i = 0; bank->unit->boxes >> i; i++)
		survey(bank, &bank->boxes[i]);
	bank->asleep = false;
}

/* A PCI function of @box has come, or has gone if @pdev is NULL. */
void pmux_uncore_set_function(struct uncore_bank *bank, struct uncore_box *box, int function,
			      struct pci_dev *pdev)
{
	struct uncore_event *ue;
	int i;

	guard(bank_irqsave)(bank);
	list_for_each_entry(ue, &bank->started, node) {
		for (i = 0; i < ue->nr_taps; i++) {
			if (ue->taps[i].box == box)
				pmux_uncore_lose(ue, pdev ? NULL : "a PCI device has been removed");
		}
	}
	pmux_uncore_put_back(box);
	box->functions[function] = pdev;
	survey(bank, box);
}

/* Events move only in a box whose events differ in their counters. There each has one tap. */
static void counter_changed(struct perf_event *event, int from, int to)
{
	struct uncore_event *ue = event->pmu_private;

	start_again(ue);
	ue->claim.counter[0] = to;
}

static int uncore_add(struct perf_event *event, int flags)
{
	struct uncore_event *ue = event->pmu_private;
	struct uncore_bank *bank;

	if (unlikely(pmux_is_marker(event)))
		return 0;

	bank = ue->bank;
	scoped_guard(bank, bank) {
		if (unlikely(bank->turns.barred) && pmux_uncore_must_yield(ue))
			return -EAGAIN;
		if (pmux_uncore_take_seats(ue, counter_changed))
			break;
		ue->vouched = event->total_time_running;
		ue->lost = bank->asleep && !READ_ONCE(pmux_uncore.suspended);
		list_add_tail(&ue->node, &bank->starting);
		WRITE_ONCE(bank->dirty_on, smp_processor_id());
		return 0;
	}
	pmux_uncore_ask_for_turn(ue);
	return -EAGAIN;
}

static void uncore_del(struct perf_event *event, int flags)
{
	struct uncore_event *ue = event->pmu_private;
	struct uncore_bank *bank;

	if (unlikely(pmux_is_marker(event)))
		return pmux_uncore_note_states(to_uncore_queue(event->pmu));

	bank = ue->bank;
	guard(bank)(bank);
	pmux_uncore_collect(ue);
	pmux_uncore_publish(ue);
	/* perf is about to add the time since it last looked to time_running. */
	if (unlikely(ue->lost))
		event->state = PERF_EVENT_STATE_INACTIVE;

	if (ue->counting)
		ue->resumes_in = READ_ONCE(bank->mover) == current && in_task() ?
				 AFTER_MOVE : bank->commits;
	ue->counting = false;
	list_del_init(&ue->node);
	pmux_uncore_leave_seats(ue);
	WRITE_ONCE(bank->dirty_on, smp_processor_id());
}

/* On any CPU of the event's socket, with IRQs off. */
static void uncore_read(struct perf_event *event)
{
	struct uncore_event *ue = event->pmu_private;
	struct uncore_bank *bank = ue->bank;

	/* A sample or BPF can ask from within the holder of our lock or, in NMI, of PCI's. */
	if (in_nmi() || __this_cpu_read(pmux_uncore_locks))
		return;

	guard(bank)(bank);
	pmux_uncore_collect(ue);
	pmux_uncore_publish(ue);
	if (unlikely(ue->lost) && !list_empty(&ue->node) && !bank->asleep && bank->dirty_on < 0) {
		pmux_uncore_start(ue, false);
		ue->lost = !ue->counting;
	}
}

/* perf does this only to throttle a sampling leader, and time_running goes on: so do we. */
static void uncore_start_or_stop(struct perf_event *event, int flags)
{
}

static void uncore_disable(struct pmu *pmu)
{
	struct uncore_queue *queue = to_uncore_queue(pmu);

	if (unlikely(READ_ONCE(queue->bank->mover)))
		pmux_uncore_restore_states(queue);
}

static void uncore_enable(struct pmu *pmu)
{
	struct uncore_bank *bank = to_uncore_queue(pmu)->bank;

	if (READ_ONCE(bank->dirty_on) != smp_processor_id())
		return;
	scoped_guard(bank, bank)
		commit(bank);
	pmux_uncore_keep_polling(bank);
}

static struct uncore_event *new_event(struct perf_event *event,
				      const struct uncore_request *request)
{
	int nr_taps = request->nr_signals * hweight_long(request->boxes);
	struct uncore_bank *bank = request->bank;
	struct uncore_event *ue;
	struct uncore_tap *tap;
	unsigned long boxes;
	int signal;

	ue = kzalloc(struct_size(ue, taps, nr_taps), GFP_KERNEL);
	if (!ue)
		return NULL;
	ue->event = event;
	ue->bank = bank;
	ue->claim = request->claim;
	INIT_LIST_HEAD(&ue->node);

	ue->nr_taps = nr_taps;
	tap = ue->taps;
	for (signal = 0; signal < request->nr_signals; signal++) {
		for (boxes = request->boxes; boxes; boxes &= boxes - 1, tap++) {
			tap->channel = __ffs(boxes);
			tap->box = &bank->boxes[tap->channel];
			tap->config = request->signals[signal];
			tap->allowed = request->allowed[signal];
		}
	}
	pmux_uncore_set_limits(ue);
	return ue;
}

static void uncore_destroy(struct perf_event *event)
{
	struct uncore_event *ue = event->pmu_private;

	scoped_guard(bank_irqsave, ue->bank)
		list_del(&ue->open_node);
	if (pmux_uncore.fronting)
		pmux_uncore_close_children(ue);
	kfree(ue);
}

static noinline int open_event(struct perf_event *event)
{
	struct uncore_request request = {};
	struct uncore_event *ue;
	int err;

	err = pmux_uncore_parse(event, &request);
	if (err)
		return err;
	ue = new_event(event, &request);
	if (!ue)
		return -ENOMEM;
	if (pmux_uncore.fronting) {
		err = pmux_uncore_open_children(ue, &request);
	} else {
		err = event->group_leader == event ? 0 : pmux_uncore_check_group(ue);
		event->event_caps |= PERF_EV_CAP_READ_ACTIVE_PKG;
	}
	if (err) {
		kfree(ue);
		return err;
	}

	event->pmu_private = ue;
	event->destroy = uncore_destroy;
	guard(bank_irqsave)(ue->bank);
	list_add(&ue->open_node, &ue->bank->open);
	/* If the socket has left since we looked, perf finds the user's CPU off line. */
	if (ue->bank->cpu >= 0)
		event->cpu = ue->bank->cpu;
	return 0;
}

static int uncore_event_init(struct perf_event *event)
{
	const struct uncore_queue *queue = to_uncore_queue(event->pmu);
	unsigned int socket = event->cpu < 0 ? 0 : uncore_socket_of(event->cpu);

	if (!pmux_is_loaded() || event->attr.type != event->pmu->type)
		return -ENOENT;
	if (pmux_is_marker(event))
		return 0;
	if (socket && socket < pmux_uncore.sockets && queue == queue->unit->queues)
		return pmux_hand_over(event, queue[socket].pmu.type);
	return open_event(event);
}

const struct pmu pmux_uncore_pmu = {
	.task_ctx_nr	= perf_invalid_context,
	.event_init	= uncore_event_init,
	.pmu_disable	= uncore_disable,
	.pmu_enable	= uncore_enable,
	.add		= uncore_add,
	.del		= uncore_del,
	.start		= uncore_start_or_stop,
	.stop		= uncore_start_or_stop,
	.read		= uncore_read,
};
