/* SPDX-License-Identifier: GPL-2.0 */
/* Which event sits on which counter. The caller serialises; nothing here allocates. */
#ifndef PMUX_COUNTERS_H
#define PMUX_COUNTERS_H

#include <linux/bits.h>
#include <linux/types.h>

#define PMUX_MAX_COUNTERS	12

struct perf_event;

/* All zero is empty, so a scratch copy on the stack can try out a group. */
struct pmux_counters {
	struct perf_event *event[PMUX_MAX_COUNTERS];
	/* Where each of those events may sit. */
	u16 allowed[PMUX_MAX_COUNTERS];
	u16 used;
};

/* @event moves to @to, which was free. It is still on @from as well, for an NMI to find. */
typedef void pmux_moved_fn(struct perf_event *event, int from, int to);

/*
 * Seat @event on one of the @allowed counters, on a @preferred one if that is
 * free. If none is free, move as few other events as will make room; @moved may
 * be NULL. Returns the counter, or -EAGAIN, with nothing changed, if no seating
 * of all the events exists.
 */
int pmux_counters_claim(struct pmux_counters *counters, struct perf_event *event,
			u16 allowed, u16 preferred, pmux_moved_fn *moved);

/* A short cut for a @counter that is known to be free, and among the @allowed. */
static inline int pmux_counters_seat(struct pmux_counters *counters, int counter,
				     struct perf_event *event, u16 allowed)
{
	counters->event[counter] = event;
	counters->allowed[counter] = allowed;
	counters->used |= BIT(counter);
	return counter;
}

static inline void pmux_counters_release(struct pmux_counters *counters, int counter)
{
	counters->used &= ~BIT(counter);
	counters->event[counter] = NULL;
}

#endif /* PMUX_COUNTERS_H */
