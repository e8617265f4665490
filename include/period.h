/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling periods, kept so that the periods which an event's samples report add
 * up to what it counted. The caller keeps its own NMI away from the event.
 */
#ifndef PMUX_PERIOD_H
#define PMUX_PERIOD_H

#include <linux/minmax.h>
#include <linux/perf_event.h>

#include "overflow.h"

/* What has been counted and is in no sample yet. The core never touches this field. */
static inline local64_t *pmux_unreported(struct perf_event *event)
{
	return (local64_t *)&event->hw.last_tag;
}

/* The hardware has counted @delta more. Safe against NMI. */
static inline void pmux_period_advance(struct perf_event *event, u64 delta)
{
	local64_add(delta, &event->count);
	local64_add(delta, pmux_unreported(event));
	local64_sub(delta, &event->hw.period_left);
}

/*
 * From pmu->start(). The core asks for a fresh period by zeroing what is left. After
 * throttling take one too, or all that was skipped would be blamed on the timer.
 */
static inline void pmux_period_start(struct perf_event *event)
{
	s64 left = local64_read(&event->hw.period_left);

	if (!left || left <= -(s64)event->hw.sample_period)
		local64_set(&event->hw.period_left, event->hw.sample_period);
}

/* False at an interrupt that only splits a period too long for the hardware. */
static inline bool pmux_period_is_over(struct perf_event *event)
{
	return local64_read(&event->hw.period_left) <= 0;
}

/*
 * Begin the next period, and return the one to report. A little overshoot counts
 * towards the next; a whole period or more goes into this sample.
 */
static inline u64 pmux_period_end(struct perf_event *event)
{
	u64 overshoot = -local64_read(&event->hw.period_left);
	u64 counted = local64_read(pmux_unreported(event));
	u64 next = event->hw.sample_period;

	if (overshoot >= next)
		overshoot = 0;
	local64_set(&event->hw.period_left, next - overshoot);
	local64_set(pmux_unreported(event), overshoot);
	return counted - overshoot;
}

/* What the hardware, whose range is @shortest to @longest, should count to its interrupt. */
static inline u64 pmux_period_to_arm(struct perf_event *event, s64 shortest, s64 longest)
{
	if (pmux_is_held(event))
		return longest;
	return clamp_t(s64, local64_read(&event->hw.period_left), shortest, longest);
}

#endif /* PMUX_PERIOD_H */
