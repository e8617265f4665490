/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A marker is a pinned event of our own that uses no hardware: its PMU's
 * event_init(), add() and del() let it pass. Only pmux_is_marker() is for any context.
 */
#ifndef PMUX_MARKER_H
#define PMUX_MARKER_H

#include <linux/perf_event.h>

void pmux_marker_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs);

static inline bool pmux_is_marker(const struct perf_event *event)
{
	return event->overflow_handler == pmux_marker_overflow;
}

/* NULL if there is no memory, or @cpu is off line. */
struct perf_event *pmux_open_marker(const struct pmu *pmu, int cpu);

/* Make perf schedule @pmu's events on @cpu again. Going through perf keeps their times true. */
void pmux_reschedule(const struct pmu *pmu, int cpu);

/*
 * In jiffies. It varies, so that turns cannot keep step with perf's rotation. Not under
 * a raw spinlock.
 */
unsigned long pmux_turn_length(void);

#endif /* PMUX_MARKER_H */
