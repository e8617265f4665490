/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where IBS samples fall. Each period has one, at a random point in it. So no
 * loop can keep in step with the samples, and yet their number is exact and their
 * periods add up to what elapsed.
 *
 * hw.last_period is the length of the period under way, and hw.period_left the
 * distance to its sample. pmux_unreported() is the distance from its start, which
 * is negative until the period before has run out.
 */
#ifndef PMUX_IBS_PERIOD_H
#define PMUX_IBS_PERIOD_H

#include <linux/math64.h>

#include "ibs.h"
#include "period.h"

DECLARE_PER_CPU(u64, pmux_ibs_random);

/* Below @bound. A congruential generator with an odd state: the kernel's cost too much here. */
static inline u64 ibs_random(u64 bound)
{
	u64 state = __this_cpu_read(pmux_ibs_random) * 6364136223846793005;

	__this_cpu_write(pmux_ibs_random, state);
	return mul_u64_u64_shr(state, bound, 64);
}

/* How much of a period, at its end, the sample may fall in. */
static inline u64 ibs_spread(const struct perf_event *event, s64 period)
{
	/* A leg cannot be longer than the period here, so stay as close as the hardware does. */
	if (event->hw.flags & IBS_EVENT_SELECTIVE)
		return min_t(s64, period / 8, IBS_OP_RANDOM_START);
	/* Steering goes by the time between samples, and a blind event has a random phase. */
	if (event->attr.freq || event->hw.flags & IBS_EVENT_BLIND)
		return period / 8;
	/* Two samples should not be further apart than the engine counts in one go. */
	return clamp(ibs_engine_of(event)->longest - period, period / 64, period);
}

/* hw.sample_period has been changed. */
static inline void ibs_period_adopt(struct perf_event *event)
{
	const struct ibs_engine *engine = ibs_engine_of(event);
	struct hw_perf_event *hw = &event->hw;
	s64 period = clamp_t(u64, hw->sample_period, engine->shortest,
			     hw->flags & IBS_EVENT_SELECTIVE ? engine->longest : S64_MAX / 4);

	hw->sample_period = period;
	hw->last_period = period;
	hw->event_base = ibs_spread(event, period);
	/* If it is shorter, do not wait out the old one. */
	if (local64_read(pmux_unreported(event)) < -period)
		local64_set(pmux_unreported(event), -period);
}

static __always_inline void ibs_period_begin(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;

	if (unlikely(hw->sample_period != hw->last_period))
		ibs_period_adopt(event);
	/* Each tag that passes must stand for as much as those that did not. */
	if (unlikely(hw->flags & IBS_EVENT_SELECTIVE))
		local64_set(pmux_unreported(event), 0);
	local64_set(&hw->period_left, hw->last_period - ibs_random(hw->event_base) -
				      min_t(s64, local64_read(pmux_unreported(event)), 0));
}

/* The period to report. It takes in what was skipped, if that is a whole period or more. */
static inline u64 ibs_period_end(struct perf_event *event)
{
	s64 counted = local64_read(pmux_unreported(event));
	s64 period = event->hw.last_period;

	if (likely(counted < 2 * period)) {
		local64_set(pmux_unreported(event), counted - period);
		return period;
	}
	local64_set(pmux_unreported(event), 0);
	/* The exact figure would tell how much the kernel has run. */
	if (event->attr.exclude_kernel)
		return counted - counted / 8 + ibs_random(counted / 4);
	return counted;
}

static inline void ibs_period_advance(struct perf_event *event, u64 delta)
{
	local64_add(delta, pmux_unreported(event));
	local64_sub(delta, &event->hw.period_left);
}

/*
 * The core steers a frequency by the count at each tick. Have it also reckon with
 * @delta that is not in the count.
 */
static inline void ibs_period_steer(struct perf_event *event, u64 delta)
{
	event->hw.freq_count_stamp -= delta;
}

/* From pmu->start(). The core asks for a fresh period by zeroing what is left. */
static inline void ibs_period_resume(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	s64 left = local64_read(&hw->period_left);

	if (!left) {
		ibs_period_adopt(event);
		ibs_period_begin(event);
		if (!(hw->flags & IBS_EVENT_BLIND))
			return;
		/* At a random phase, any time slice gets its share of samples, however short. */
		left = 1 + ibs_random(hw->last_period);
		local64_set(pmux_unreported(event), hw->last_period - left);
	} else if (left < 0) {
		/* All that was skipped must not be blamed on the timer that ends the throttling. */
		left = 1 + ibs_random(min_t(u64, -left, ibs_engine_of(event)->longest));
	}
	local64_set(&hw->period_left, left);
}

#endif /* PMUX_IBS_PERIOD_H */
