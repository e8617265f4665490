// SPDX-License-Identifier: GPL-2.0
/* Counter allocation, as a bipartite matching that grows by one event at a time. */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "counters.h"

#define NEWCOMER	(-1)

/*
 * Search breadth first from the @wanted counters, all in use, through the other
 * places that their events could go, to a free counter. Shift each event on that
 * path along it, and return the wanted counter that is left free.
 */
static noinline int make_room(struct pmux_counters *counters, u16 wanted, pmux_moved_fn *moved)
{
	s8 queue[PMUX_MAX_COUNTERS], reached_from[PMUX_MAX_COUNTERS];
	int from = NEWCOMER, head = 0, tail = 0, to;
	u16 fresh = wanted, seen = 0;

	while (!(fresh & ~counters->used)) {
		for (seen |= fresh; fresh; fresh &= fresh - 1) {
			to = __ffs(fresh);
			reached_from[to] = from;
			queue[tail++] = to;
		}
		if (head == tail)
			return -EAGAIN;
		from = queue[head++];
		fresh = counters->allowed[from] & ~seen;
	}

	for (to = __ffs(fresh & ~counters->used); from != NEWCOMER; from = reached_from[to]) {
		pmux_counters_seat(counters, to, counters->event[from], counters->allowed[from]);
		if (moved)
			moved(counters->event[to], from, to);
		pmux_counters_release(counters, from);
		to = from;
	}
	return to;
}

int pmux_counters_claim(struct pmux_counters *counters, struct perf_event *event,
			u16 allowed, u16 preferred, pmux_moved_fn *moved)
{
	u16 free = allowed & ~counters->used;
	int counter;

	if (free)
		counter = __ffs(free & preferred ?: free);
	else
		counter = make_room(counters, allowed, moved);
	return counter < 0 ? counter : pmux_counters_seat(counters, counter, event, allowed);
}
