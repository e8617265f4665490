// SPDX-License-Identifier: GPL-2.0
/*
 * How uncore counters count. Nothing runs on a timer: a box catches up with
 * virtual time whenever its registers are about to be read or changed.
 */
#include "qemu/osdep.h"
#include "qemu/host-utils.h"
#include "qemu/timer.h"
#include "qemu/xxhash.h"
#include "uncore.h"

#define GLOBAL_ENABLE_ALL	BIT_ULL(29)
#define GLOBAL_FIXED_BIT	32
#define EVENT_CAS		0x04
#define EVENT_COUNTER0		0x1f

struct steady_event {
	struct sim_uncore_event event;
	int64_t start;
	uint64_t done;
};

int uncore_width(const struct uncore_box *box, int counter)
{
	if (counter != UNCORE_FIXED)
		return box->type->width;
	return box->type->fixed_width_varies ? uncore.ubox_fixed_width : 48;
}

static uint64_t own_global_bit(int counter)
{
	return BIT_ULL(counter == UNCORE_FIXED ? GLOBAL_FIXED_BIT : counter);
}

uint64_t uncore_global_enable(const struct uncore_box *box, int counter)
{
	return box->type->enable_per_counter ? own_global_bit(counter) : GLOBAL_ENABLE_ALL;
}

bool uncore_running(const struct uncore_box *box, int counter)
{
	uint64_t frozen = CONTROL_FREEZE | CONTROL_MAY_FREEZE;
	const struct uncore_type *type = box->type;
	uint64_t enable;

	if (type->free_running)
		return counter < type->counters;
	if ((box->control & frozen) == frozen)
		return false;
	if (uncore.generation->global_valid &&
	    !(box->socket->global & uncore_global_enable(box, counter)))
		return false;

	enable = counter == UNCORE_FIXED ? type->fixed_enable : SELECT_ENABLE;
	return box->counter[counter].select & enable;
}

struct uncore_selection uncore_selection(const struct uncore_box *box, int counter)
{
	uint64_t select = box->counter[counter].select;
	struct uncore_selection s = {
		.event = (select & SELECT_EVENT) | (select & SELECT_NINTH ? 0x100 : 0),
		.umask = extract64(select, 8, 8),
		.threshold = extract64(select, 24, 8),
		.edge = select & SELECT_EDGE,
		.invert = select & SELECT_INVERT,
	};

	if (box->type->free_running)
		s.event = counter + 1;
	if (box->type->refine)
		box->type->refine(box, select, &s);
	return s;
}

void uncore_add(struct uncore_box *box, int counter, uint64_t amount)
{
	uint64_t *value = &box->counter[counter].value;
	uint64_t top = BITS(uncore_width(box, counter) - 1, 0);

	if (amount > top - *value)
		box->socket->status |= box->type->enable_per_counter ? own_global_bit(counter) :
								       box->type->status_bit;
	*value = (*value + amount) & top;
}

/* No time passes during an instant announcement, so no poll can divide it. */
static void add_at_once(struct uncore_box *box, int counter, uint64_t amount)
{
	int width = box->type->space == SPACE_MSR ? uncore_width(box, counter) : 32;

	if (amount >> (width - 1))
		uncore_violation(box, "%" PRIu64 " events at once are too many to follow", amount);
	uncore_add(box, counter, amount);
}

bool uncore_plain_match(const struct uncore_selection *s, unsigned int event, unsigned int umask)
{
	return s->event == event && !(umask & ~s->umask);
}

static bool sees(const struct uncore_box *box, struct uncore_selection s,
		 const struct sim_uncore_event *event)
{
	const struct uncore_type *type = box->type;

	if (type->sees == cbo_sees && s.event == EVENT_COUNTER0 && event->event != EVENT_COUNTER0)
		s = uncore_selection(box, 0);
	if (s.blind)
		return false;
	if (type->sees)
		return type->sees(&s, event);
	return uncore_plain_match(&s, event->event, event->umask);
}

/* What @cycles cycles of a burst are worth; @first if they begin it. */
static uint64_t gain(const struct uncore_selection *s, uint64_t per_cycle, uint64_t cycles,
		     bool first)
{
	bool reached = per_cycle >= MAX(s->threshold, 1);

	if (s->edge)
		return reached && first && cycles;
	if (!s->threshold)
		return per_cycle * cycles;
	return reached != s->invert ? cycles : 0;
}

typedef void add_fn(struct uncore_box *box, int counter, uint64_t amount);

static void count_event(struct uncore_box *box, const struct sim_uncore_event *event,
			uint64_t cycles, bool first, add_fn *add)
{
	for (int i = 0; i < box->type->counters; i++) {
		struct uncore_selection s;

		if (!uncore_running(box, i))
			continue;
		s = uncore_selection(box, i);
		if (sees(box, s, event))
			add(box, i, gain(&s, event->per_cycle, cycles, first));
	}
}

/* In a cycle with nothing announced the clock event is 1, and all others are 0. */
static void count_idle(struct uncore_box *box, uint64_t cycles, add_fn *add)
{
	const struct uncore_type *type = box->type;

	box->cycles += cycles;
	if (uncore_running(box, UNCORE_FIXED))
		add(box, UNCORE_FIXED, cycles);

	for (int i = 0; i < type->counters; i++) {
		struct uncore_selection s;

		if (!uncore_running(box, i))
			continue;
		s = uncore_selection(box, i);
		add(box, i, gain(&s, type->has_clock_event && s.event == type->clock_event,
				 cycles, false));
	}
}

static uint64_t cycles_in(int64_t nanoseconds, uint64_t hz)
{
	return (__uint128_t)nanoseconds * hz / NANOSECONDS_PER_SECOND;
}

void uncore_catch_up(struct uncore_box *box)
{
	int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	uint64_t clock = cycles_in(now, box->type->hz);

	if (uncore.clock)
		count_idle(box, clock - box->clock_seen, uncore_add);
	box->clock_seen = clock;

	for (int i = box->steady->len - 1; i >= 0; i--) {
		struct steady_event *steady = &g_array_index(box->steady, struct steady_event, i);
		const struct sim_uncore_event *event = &steady->event;
		uint64_t due = MIN(cycles_in(now - steady->start, event->rate), event->cycles);

		count_event(box, event, due - steady->done, !steady->done, uncore_add);
		steady->done = due;
		if (due == event->cycles)
			g_array_remove_index(box->steady, i);
	}
}

void uncore_announce(struct uncore_box *box, const struct sim_uncore_event *event)
{
	struct steady_event steady = { *event, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) };
	const struct uncore_type *type = box->type;
	uint64_t top = type->top_rate;

	if (!event->rate) {
		count_event(box, event, event->cycles, true, add_at_once);
		return;
	}

	if (type->cas_rate && event->event == EVENT_CAS)
		top = type->cas_rate;
	if ((__uint128_t)event->rate * event->per_cycle > top)
		uncore_violation(box, "no event can run faster than %" PRIu64 " a second", top);
	g_array_append_val(box->steady, steady);
}

GArray *uncore_new_steady_events(void)
{
	return g_array_new(false, false, sizeof(struct steady_event));
}

uint64_t uncore_steady_left(const struct uncore_box *box)
{
	uint64_t left = 0;

	for (unsigned int i = 0; i < box->steady->len; i++) {
		struct steady_event *steady = &g_array_index(box->steady, struct steady_event, i);

		left += steady->event.cycles - steady->done;
	}
	return left;
}

void uncore_advance_clock(struct uncore_box *box, uint64_t cycles)
{
	count_idle(box, cycles, add_at_once);
}

static uint64_t hash_selection(const struct uncore_selection *s)
{
	uint64_t select = s->event | s->umask << 9 | s->threshold << 17 | s->edge << 25 |
			  s->invert << 26 | s->by_thread << 27;

	return qemu_xxhash64_4(s->filter[0], s->filter[1], s->filter[2], s->filter[3]) ^ select;
}

void uncore_fingerprint(struct uncore_box *box)
{
	for (int i = 0; i <= UNCORE_FIXED; i++) {
		struct uncore_selection s;
		uint64_t hash = 0;

		if (!uncore_running(box, i))
			continue;
		if (i != UNCORE_FIXED) {
			s = uncore_selection(box, i);
			if (s.blind)
				continue;
			hash = hash_selection(&s);
		}
		hash = qemu_xxhash64_4(hash, g_str_hash(box->type->name), box->index,
				       box->socket->id);
		uncore_add(box, i, 1 + hash % BITS(23, 0));
	}
}
