// SPDX-License-Identifier: GPL-2.0
/* Giving an event its counters and filter fields, for real or to try out a group. */
#include <linux/slab.h>

#include "pmux.h"
#include "uncore.h"

static void release(struct uncore_seats *seats, const struct uncore_event *ue,
		    const struct uncore_claim *claim, int nr_taps)
{
	int i;

	for (i = 0; i < nr_taps; i++) {
		const struct uncore_tap *tap = &ue->taps[i];

		seats[tap->channel].taps--;
		if (tap->allowed)
			pmux_counters_release(&seats[tap->channel].counters, claim->counter[i]);
	}
	if (claim->nr_filters)
		pmux_shared_regs_release(&seats[ue->taps[0].channel].filters, claim->filters,
					 claim->nr_filters);
}

static int take_counter(struct pmux_counters *counters, const struct uncore_event *ue,
			const struct uncore_tap *tap, int last, pmux_moved_fn *moved)
{
	const struct uncore_box *box = tap->box;
	/* Its own counter if that still runs, and if not, one that nobody will miss. */
	u8 preferred = box->running & BIT(last);

	if (!preferred || box->started_for[last] != tap)
		preferred = ~box->running;
	return pmux_counters_claim(counters, ue->event, tap->allowed & ~box->foreign, preferred,
				   moved);
}

/* Only an event with one tap has filters. */
static int take(struct uncore_seats *seats, const struct uncore_event *ue,
		struct uncore_claim *claim, pmux_moved_fn *moved)
{
	int counter, i;

	if (claim->nr_filters && pmux_shared_regs_claim(&seats[ue->taps[0].channel].filters,
							claim->filters, claim->nr_filters))
		return -EAGAIN;

	for (i = 0; i < ue->nr_taps; i++) {
		const struct uncore_tap *tap = &ue->taps[i];
		struct uncore_seats *box_seats = &seats[tap->channel];

		if (tap->allowed) {
			counter = take_counter(&box_seats->counters, ue, tap, claim->counter[i],
					       moved);
			if (counter < 0) {
				release(seats, ue, claim, i);
				return counter;
			}
			claim->counter[i] = counter;
		}
		box_seats->taps++;
	}
	return 0;
}

int pmux_uncore_take_seats(struct uncore_event *ue, pmux_moved_fn *moved)
{
	lockdep_assert_held(&ue->bank->lock);
	return take(ue->bank->seats, ue, &ue->claim, moved);
}

void pmux_uncore_leave_seats(struct uncore_event *ue)
{
	lockdep_assert_held(&ue->bank->lock);
	ue->bank->vacated |= uncore_unit_of(ue->event)->boxes;
	release(ue->bank->seats, ue, &ue->claim, ue->nr_taps);
}

static int try_event(struct uncore_seats *scratch, const struct uncore_event *ue)
{
	struct uncore_claim claim = ue->claim;

	return take(scratch, ue, &claim, NULL);
}

static int try_member(struct uncore_seats *scratch, const struct uncore_event *newcomer,
		      const struct perf_event *member)
{
	return member->pmu == newcomer->event->pmu ? try_event(scratch, member->pmu_private) : 0;
}

/* Could @ue run with the group that it is joining, if they had the bank to themselves? */
int pmux_uncore_check_group(struct uncore_event *ue)
{
	struct perf_event *leader = ue->event->group_leader, *sibling;
	struct uncore_seats *scratch;
	int err;

	if (leader->pmu != ue->event->pmu && leader->pmu->event_init == ue->event->pmu->event_init)
		return pmux_refuse(ue->event, -EINVAL,
				   "a group must keep to one PMU and one socket; split it");

	scratch = kcalloc(fls(ue->bank->unit->boxes), sizeof(*scratch), GFP_KERNEL);
	if (!scratch)
		return -ENOMEM;
	err = try_member(scratch, ue, leader);
	for_each_sibling_event(sibling, leader)
		err = err ?: try_member(scratch, ue, sibling);
	err = err ?: try_event(scratch, ue);
	kfree(scratch);
	if (!err)
		return 0;
	return pmux_refuse(ue->event, -EINVAL,
			   "the group needs more counters or filter values than a box has; split it");
}
