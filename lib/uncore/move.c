// SPDX-License-Identifier: GPL-2.0
/*
 * Moving a bank's events to another CPU, with nothing lost and nothing switched on.
 *
 * perf_pmu_migrate_context() enables every event that it moves. To undo that after
 * it returns would also undo what a user did meanwhile, so both ends are dealt with
 * while it holds the contexts' mutexes. A marker event, which is the newest and so
 * the first to be taken off, notes the states in its del(). pmu_disable(), which
 * comes before anything is scheduled on the new CPU, puts them back.
 */
#include <linux/delay.h>

#include "marker.h"
#include "uncore.h"

#define OPEN_TIMEOUT_MS	100

/* Returns whether @visit returned true for any open event of @queue. */
static bool visit_events(struct uncore_queue *queue, int cpu,
			 bool (*visit)(struct uncore_event *ue, int cpu))
{
	struct uncore_event *ue;
	bool any = false;

	guard(bank_irqsave)(queue->bank);
	list_for_each_entry(ue, &queue->bank->open, open_node) {
		if (ue->event->pmu == &queue->pmu)
			any |= visit(ue, cpu);
	}
	return any;
}

static bool is_being_opened(struct uncore_event *ue, int cpu)
{
	return READ_ONCE(ue->event->cpu) == cpu && !READ_ONCE(ue->event->ctx);
}

static bool is_pinned(struct uncore_event *ue, int cpu)
{
	const struct perf_event *event = ue->event;

	return READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT &&
	       READ_ONCE(event->group_leader)->attr.pinned;
}

static bool is_on(const struct perf_event *event, int cpu)
{
	return READ_ONCE(event->cpu) == cpu && READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT;
}

static bool note_state(struct uncore_event *ue, int cpu)
{
	struct perf_event *event = ue->event;

	if (!is_on(event, cpu))
		return false;
	ue->kept_state = READ_ONCE(event->state);
	/* A leader may be a software event, which is on no list of ours. */
	ue->kept_leader_state = READ_ONCE(READ_ONCE(event->group_leader)->state);
	return true;
}

/* Once, on arrival. Several may keep one leader's state, and a user may enable it right after. */
static void restore(struct perf_event *event, s8 *kept, int cpu)
{
	if (*kept >= PERF_EVENT_STATE_INACTIVE || !is_on(event, cpu))
		return;
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_INACTIVE)
		WRITE_ONCE(event->state, *kept);
	*kept = PERF_EVENT_STATE_INACTIVE;
}

static bool restore_state(struct uncore_event *ue, int cpu)
{
	restore(ue->event, &ue->kept_state, cpu);
	if (ue->kept_leader_state < PERF_EVENT_STATE_INACTIVE)
		restore(READ_ONCE(ue->event->group_leader), &ue->kept_leader_state, cpu);
	return false;
}

static bool forget_state(struct uncore_event *ue, int cpu)
{
	ue->kept_state = PERF_EVENT_STATE_INACTIVE;
	ue->kept_leader_state = PERF_EVENT_STATE_INACTIVE;
	return false;
}

/* From a marker's del(). */
void pmux_uncore_note_states(struct uncore_queue *queue)
{
	if (READ_ONCE(queue->bank->mover) && smp_processor_id() == queue->bank->moving_from)
		visit_events(queue, smp_processor_id(), note_state);
}

/* From pmu_disable(), during a move. */
void pmux_uncore_restore_states(struct uncore_queue *queue)
{
	if (smp_processor_id() != queue->bank->moving_from)
		visit_events(queue, smp_processor_id(), restore_state);
}

static void move_queue(struct uncore_queue *queue, int from, int to)
{
	struct perf_event *marker;
	int waited = 0;

	/* An event that has chosen @from, but is not yet installed, would be left behind. */
	while (visit_events(queue, from, is_being_opened) && waited++ < OPEN_TIMEOUT_MS)
		fsleep(USEC_PER_MSEC);
	/* These states serve if there is no memory for the marker. */
	if (!visit_events(queue, from, note_state))
		return;

	marker = pmux_open_marker(&queue->pmu, from);
	/* Others can wait for a turn, but a pinned event that finds no counter is ended. */
	pmux_uncore_keep_seats(queue, visit_events(queue, from, is_pinned));
	perf_pmu_migrate_context(&queue->pmu, from, to);
	pmux_uncore_keep_seats(queue, false);
	visit_events(queue, to, forget_state);
	if (marker)
		perf_event_release_kernel(marker);
}

/* From a hotplug callback, once no new event can choose CPU @from. */
void pmux_uncore_move_events(struct uncore_bank *bank, int from, int to)
{
	struct uncore_queue *queue;

	bank->moving_from = from;
	/* Pairs with uncore_disable(), which must see where the move is from. */
	smp_store_release(&bank->mover, current);
	list_for_each_entry(queue, &bank->queues, node)
		move_queue(queue, from, to);
	WRITE_ONCE(bank->mover, NULL);

	/* Bring the timer over, and stop the counters that nobody has come back for. */
	smp_call_function_single(to, pmux_uncore_catch_up, bank, true);
}
