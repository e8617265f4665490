// SPDX-License-Identifier: GPL-2.0
/* allocators [SEED]: random claims and releases, against brute force. */
#include <stdio.h>
#include <string.h>

#include "counters.h"
#include "lib/check.h"
#include "shared_regs.h"

#define STEPS		300000
#define COUNTERS	7
#define MAX_EVENTS	8
#define MAX_NEEDS	2

struct perf_event {
	bool present;
	u16 allowed;
	int counter;
	struct pmux_need needs[MAX_NEEDS];
	int need_count;
};

static struct perf_event events[MAX_EVENTS];
static struct pmux_counters seating;
static uint64_t seed = 1, faults;

static unsigned int below(unsigned int limit)
{
	return next_random(&seed) % limit;
}

static bool counters_fit(int first, u16 used)
{
	if (first == MAX_EVENTS)
		return true;
	if (!events[first].present)
		return counters_fit(first + 1, used);
	for (int counter = 0; counter < COUNTERS; counter++) {
		if (events[first].allowed & ~used & BIT(counter) &&
		    counters_fit(first + 1, used | BIT(counter)))
			return true;
	}
	return false;
}

static void moved(struct perf_event *event, int from, int to)
{
	for (int i = 0; i < MAX_EVENTS; i++)
		faults += events[i].present && events[i].counter == to;
	/* An NMI may look for it on the old counter until now. */
	faults += event->counter != from || seating.event[from] != event;
	event->counter = to;
}

static void check_seating(const struct pmux_counters *counters)
{
	u16 used = 0;

	for (struct perf_event *event = events; event < events + MAX_EVENTS; event++) {
		if (!event->present)
			continue;
		faults += !(event->allowed & BIT(event->counter));
		faults += counters->event[event->counter] != event;
		used |= BIT(event->counter);
	}
	faults += used != counters->used;
}

static void random_counters(void)
{
	int refused = 0, made_room = 0;

	for (int step = 0; step < STEPS; step++) {
		struct perf_event *event = &events[below(MAX_EVENTS)];
		bool crowded;

		if (event->present && below(3))
			continue;
		if (event->present) {
			pmux_counters_release(&seating, event->counter);
			event->present = false;
			continue;
		}
		*event = (struct perf_event){ .present = true, .counter = -1 };
		event->allowed = below(BIT(COUNTERS));
		event->allowed &= below(BIT(COUNTERS));
		crowded = !(event->allowed & ~seating.used);
		event->counter = pmux_counters_claim(&seating, event, event->allowed,
						     below(BIT(COUNTERS)), moved);
		faults += counters_fit(0, 0) != (event->counter >= 0);
		event->present = event->counter >= 0;
		refused += !event->present;
		made_room += crowded && event->present;
		check_seating(&seating);
	}
	check(!faults && refused > 1000 && made_room > 1000,
	      "counters agree with brute force: %d refused, %d seated by moves",
	      refused, made_room);
}

/* Try every register for every need, from need @first of them all; 0 marks a free one. */
static bool regs_fit(int first, u64 *values)
{
	const struct perf_event *event = &events[first / MAX_NEEDS];
	const struct pmux_need *need;

	if (first == MAX_EVENTS * MAX_NEEDS)
		return true;
	if (!event->present || first % MAX_NEEDS >= event->need_count)
		return regs_fit(first + 1, values);

	need = &event->needs[first % MAX_NEEDS];
	for (int reg = 0; reg < PMUX_MAX_SHARED_REGS; reg++) {
		u64 before = values[reg];
		bool fits;

		if (!(need->choices & BIT(reg)) || (before && before != need->value + 1))
			continue;
		values[reg] = need->value + 1;
		fits = regs_fit(first + 1, values);
		values[reg] = before;
		if (fits)
			return true;
	}
	return false;
}

static void check_holdings(const struct pmux_shared_regs *regs)
{
	u8 users[PMUX_MAX_SHARED_REGS] = {};

	for (struct perf_event *event = events; event < events + MAX_EVENTS; event++) {
		for (int i = 0; event->present && i < event->need_count; i++) {
			const struct pmux_need *need = &event->needs[i];

			faults += !(need->choices & BIT(need->reg));
			faults += regs->value[need->reg] != need->value;
			users[need->reg]++;
		}
	}
	faults += !!memcmp(users, regs->users, sizeof(users));
}

static void random_registers(void)
{
	/* Like the offcore pair, LBR_SELECT, and a box's interchangeable filters. */
	static const u8 classes[] = { 0x03, 0x04, 0x38 };
	u64 values[PMUX_MAX_SHARED_REGS] = {};
	struct pmux_shared_regs regs = {};
	int refused = 0;

	for (int step = 0; step < STEPS; step++) {
		struct perf_event *event = &events[below(MAX_EVENTS)];
		bool claimed;

		if (event->present) {
			pmux_shared_regs_release(&regs, event->needs, event->need_count);
			event->present = false;
			continue;
		}
		event->present = true;
		event->need_count = 1 + below(MAX_NEEDS);
		for (int i = 0; i < event->need_count; i++)
			event->needs[i] = (struct pmux_need){ below(4), classes[below(3)], 0 };
		claimed = !pmux_shared_regs_claim(&regs, event->needs, event->need_count);
		faults += regs_fit(0, values) != claimed;
		event->present = claimed;
		refused += !claimed;
		check_holdings(&regs);
	}
	check(!faults && refused > 1000, "shared registers agree with brute force: %d refused",
	      refused);
}

/* An offcore event that also samples branches would need a mask and LBR_SELECT. */
static void two_registers(void)
{
	struct pmux_need first[] = { { 0x4001, 0x3, 0 }, { 0x1fd, 0x4, 0 } };
	struct pmux_need other_filter[] = { { 0x2001, 0x3, 0 }, { 0x1fe, 0x4, 0 } };
	struct pmux_need same_filter[] = { { 0x1001, 0x3, 0 }, { 0x1fd, 0x4, 0 } };
	struct pmux_shared_regs regs = {};

	check(!pmux_shared_regs_claim(&regs, first, 2) && first[0].reg == 0 && first[1].reg == 2,
	      "one event gets two registers");
	check(pmux_shared_regs_claim(&regs, other_filter, 2) && !regs.users[1],
	      "one that can have only the first gets neither");
	check(!pmux_shared_regs_claim(&regs, same_filter, 2) && regs.users[2] == 2,
	      "one that agrees on the second shares it");
}

static const struct test_case cases[] = {
	{ "counters", random_counters },
	{ "registers", random_registers },
	{ "two_registers", two_registers },
};

int main(int argc, char **argv)
{
	if (argc > 1)
		seed = number(argv[1]);
	printf("# seed %lu\n", seed);
	fflush(stdout);
	return run_cases(cases, ARRAY_SIZE(cases), argv + argc);
}
