// SPDX-License-Identifier: GPL-2.0
/*
 * perf rotates events only where one did not fit, so a CPU or a PMU that has all it
 * wants never lets go. But it schedules them all again when a pinned one arrives.
 */
#include <linux/random.h>

#include "marker.h"

#define SHORTEST_TURN_MS	16

/* Never called: its address tells a marker from any other event. */
void pmux_marker_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
}

struct perf_event *pmux_open_marker(const struct pmu *pmu, int cpu)
{
	struct perf_event_attr attr = { .type = pmu->type, .size = sizeof(attr), .pinned = 1 };
	struct perf_event *marker;

	marker = perf_event_create_kernel_counter(&attr, cpu, NULL, pmux_marker_overflow, NULL);
	return IS_ERR(marker) ? NULL : marker;
}

void pmux_reschedule(const struct pmu *pmu, int cpu)
{
	struct perf_event *marker = pmux_open_marker(pmu, cpu);

	if (marker)
		perf_event_release_kernel(marker);
}

unsigned long pmux_turn_length(void)
{
	return msecs_to_jiffies(SHORTEST_TURN_MS + get_random_u32() % SHORTEST_TURN_MS);
}
