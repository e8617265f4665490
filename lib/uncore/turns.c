// SPDX-License-Identifier: GPL-2.0
/*
 * Turns between a socket's sums and the events of its single channels.
 *
 * They want the same counters, but perf rotates only within one PMU. So while one
 * side keeps the other out, each in turn goes first, and the other has what is left.
 */
#include <linux/cpu.h>

#include "marker.h"
#include "uncore.h"

#define BOTH_SIDES	(UNCORE_SUMS | UNCORE_CHANNELS)

static u8 side_of(const struct uncore_unit *unit)
{
	return unit == unit->host ? UNCORE_SUMS : UNCORE_CHANNELS;
}

static bool holds_another_pmu(const struct pmux_counters *counters, const struct pmu *pmu)
{
	int i;

	for (i = 0; counters->used >> i; i++) {
		if (counters->event[i] && counters->event[i]->pmu != pmu)
			return true;
	}
	return false;
}

/* From add(), without the bank's lock, for an event that has found no counter. */
void pmux_uncore_ask_for_turn(const struct uncore_event *ue)
{
	const struct uncore_unit *unit = uncore_unit_of(ue->event);
	struct uncore_bank *bank = ue->bank;
	int channel;

	scoped_guard(bank, bank) {
		for_each_set_bit(channel, &unit->boxes, UNCORE_MAX_BOXES) {
			if (!holds_another_pmu(&bank->seats[channel].counters, ue->event->pmu))
				continue;
			bank->turns.contested |= BIT(channel);
			bank->turns.waiting |= side_of(unit);
		}
	}
	/* With a delay this only starts a timer, which the scheduler's locks allow. */
	if (READ_ONCE(bank->turns.waiting))
		queue_delayed_work(system_highpri_wq, &bank->turns.next, bank->turns.length);
}

/* From add(). A pinned event never yields. */
bool pmux_uncore_must_yield(const struct uncore_event *ue)
{
	const struct uncore_unit *unit = uncore_unit_of(ue->event);
	const struct uncore_turns *turns = &ue->bank->turns;

	return turns->barred == side_of(unit) && turns->at_stake & unit->boxes &&
	       ue->taps[0].allowed && !ue->event->group_leader->attr.pinned;
}

/*
 * Keep the other side off the counters that @queue's events leave for a move, or stop
 * doing so. The hotplug lock keeps turns away meanwhile.
 */
void pmux_uncore_keep_seats(struct uncore_queue *queue, bool keep)
{
	struct uncore_turns *turns = &queue->bank->turns;

	guard(bank_irqsave)(queue->bank);
	turns->barred = keep ? side_of(queue->unit) ^ BOTH_SIDES : 0;
	turns->at_stake = queue->unit->boxes;
}

static void reschedule(struct uncore_bank *bank, u8 side, u8 barred)
{
	struct uncore_queue *queue;

	scoped_guard(bank_irqsave, bank)
		bank->turns.barred = barred;
	list_for_each_entry(queue, &bank->queues, node) {
		if (side_of(queue->unit) == side && queue->unit->boxes & bank->turns.at_stake)
			pmux_reschedule(&queue->pmu, bank->cpu);
	}
}

/* Returns the side that goes first, if any has been kept out. */
static u8 begin_turn(struct uncore_bank *bank)
{
	struct uncore_turns *turns = &bank->turns;
	unsigned long length = pmux_turn_length();
	u8 waiting;

	guard(bank_irqsave)(bank);
	waiting = turns->waiting & ~turns->went_first ?: turns->waiting;
	turns->at_stake = turns->contested;
	turns->contested = 0;
	turns->waiting = 0;
	if (!waiting || bank->cpu < 0)
		return 0;
	turns->went_first = waiting & -waiting;
	/* Each side gets one turn of every length. */
	if (turns->went_first == UNCORE_SUMS)
		turns->length = length;
	return turns->went_first;
}

static void next_turn(struct work_struct *work)
{
	struct uncore_bank *bank = container_of(work, struct uncore_bank, turns.next.work);
	u8 first, second;

	cpus_read_lock();
	first = begin_turn(bank);
	if (first) {
		second = first ^ BOTH_SIDES;
		reschedule(bank, second, second);
		reschedule(bank, first, second);
		reschedule(bank, second, 0);
	}
	cpus_read_unlock();
}

static void stop_turns(void *unused)
{
	unsigned int socket;

	for (socket = 0; socket < pmux_uncore.sockets; socket++)
		cancel_delayed_work_sync(&pmux_uncore.memory->banks[socket].turns.next);
}

/* After the last queue is made, so that turns end before any is freed. */
int pmux_uncore_init_turns(struct device *dev)
{
	unsigned int socket;

	for (socket = 0; socket < pmux_uncore.sockets; socket++) {
		struct uncore_turns *turns = &pmux_uncore.memory->banks[socket].turns;

		INIT_DELAYED_WORK(&turns->next, next_turn);
		turns->length = pmux_turn_length();
	}
	return devm_add_action_or_reset(dev, stop_turns, NULL);
}
