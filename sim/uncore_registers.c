// SPDX-License-Identifier: GPL-2.0
/* The registers of an uncore box, whichever address space they are in. */
#include "qemu/osdep.h"
#include "uncore.h"

#define CONTROL_RESETS		(CONTROL_RESET_SELECTS | CONTROL_RESET_COUNTERS)
#define CONTROL_KEPT		(CONTROL_FREEZE | CONTROL_MAY_FREEZE)
/* Linux starts every box with this, even those whose reset bits are reserved. */
#define CONTROL_LINUX_INIT	(CONTROL_RESETS | CONTROL_MAY_FREEZE)

/* Is @address in one of @count registers, @size apart from @base on? */
static bool within(uint32_t address, uint32_t base, int count, int size)
{
	return base && address - base < count * size;
}

struct uncore_place uncore_decode(const struct uncore_box *box, uint32_t address)
{
	const struct uncore_type *type = box->type;
	int size = type->space == SPACE_MSR ? 1 : 4;
	int wide = type->space == SPACE_PCI ? 8 : size;
	bool high = type->space == SPACE_PCI && address & 4;
	struct uncore_place place = { REGISTER_NONE };

	address -= box->index * type->stride;
	if (within(address, type->control, 1, size))
		place = (struct uncore_place){ REGISTER_CONTROL };
	if (within(address, type->select, type->counters, size))
		place = (struct uncore_place){ REGISTER_SELECT, (address - type->select) / size };
	if (within(address, type->fixed_select, 1, size))
		place = (struct uncore_place){ REGISTER_SELECT, UNCORE_FIXED };
	if (within(address, type->counter, type->counters, wide))
		place = (struct uncore_place){ REGISTER_COUNTER, (address - type->counter) / wide,
					       high };
	if (within(address, type->fixed_counter, 1, wide))
		place = (struct uncore_place){ REGISTER_COUNTER, UNCORE_FIXED, high };
	if (within(address, type->residency, 2, size))
		place = (struct uncore_place){ REGISTER_RESIDENCY, address - type->residency };

	for (int i = 0; i < UNCORE_FILTERS; i++)
		if (within(address, type->filter[i].address, 1, size))
			place = (struct uncore_place){ REGISTER_FILTER, i };
	for (int i = 0; type->free_running && i < type->counters; i++)
		if (within(address, type->free_running[i], 1, size))
			place = (struct uncore_place){ REGISTER_COUNTER, i };
	return place;
}

/* Neither half latches the other, so the count may move on between two accesses. */
static void maybe_carry(struct uncore_box *box, int index)
{
	struct uncore_counter *counter = &box->counter[index];

	if (!uncore_running(box, index) || (uint32_t)counter->value + uncore.carry <= UINT32_MAX)
		return;
	if (counter->reads_near_carry++ < uncore.carry_skip)
		return;
	uncore_add(box, index, uncore.carry);
	uncore.carried += uncore.carry;
	counter->reads_near_carry = 0;
}

static uint64_t read_counter(struct uncore_box *box, struct uncore_place place)
{
	uint64_t value = box->counter[place.index].value;

	if (box->type->space != SPACE_PCI)
		return value;
	maybe_carry(box, place.index);
	return extract64(value, place.high ? 32 : 0, 32);
}

uint64_t uncore_read(struct uncore_box *box, struct uncore_place place)
{
	uncore_catch_up(box);
	switch (place.kind) {
	case REGISTER_CONTROL:
		return box->control;
	case REGISTER_SELECT:
		return box->counter[place.index].select;
	case REGISTER_COUNTER:
		return read_counter(box, place);
	case REGISTER_FILTER:
		return box->filter[place.index];
	case REGISTER_RESIDENCY:
		/* A quarter of the time in C3, and half in C6. */
		return box->cycles / 4 * (place.index + 1);
	default:
		g_assert_not_reached();
	}
}

static bool write_control(struct uncore_box *box, uint64_t value)
{
	if (box->type->no_box_reset) {
		if (value == CONTROL_LINUX_INIT)
			value &= ~CONTROL_RESETS;
		if (value & CONTROL_RESETS)
			return false;
	}
	if (value & ~(CONTROL_RESETS | CONTROL_KEPT))
		return false;

	box->control = value & CONTROL_KEPT;
	for (int i = 0; i < box->type->counters; i++) {
		if (value & CONTROL_RESET_SELECTS)
			box->counter[i].select = 0;
		if (value & CONTROL_RESET_COUNTERS)
			box->counter[i].value = 0;
	}
	return true;
}

static void check_enabled_event(const struct uncore_box *box, int index)
{
	const struct uncore_constraint *c = box->type->constraints;
	struct uncore_selection s = uncore_selection(box, index);

	for (; c && c->counters; c++)
		if (s.event >= c->first && s.event <= c->last && !(c->counters & BIT(index)) &&
		    !(c->unless_threshold && s.threshold))
			uncore_violation(box, "counter %d cannot count event %#x", index, s.event);

	if (box->type->needs_threshold && !s.threshold &&
	    box->counter[index].select & (SELECT_EDGE | SELECT_INVERT))
		uncore_violation(box, "event %#x has edge or invert but no threshold", s.event);
}

static bool write_select(struct uncore_box *box, int index, uint64_t value)
{
	struct uncore_counter *counter = &box->counter[index];
	const struct uncore_type *type = box->type;
	bool fixed = index == UNCORE_FIXED;
	uint64_t reset = fixed ? type->fixed_reset : SELECT_RESET;

	if (value & ~(fixed ? type->fixed_valid : type->select_valid))
		return false;

	/* On Nehalem the bit clears a queue's occupancy, not the counter. */
	if (value & reset && !type->enable_per_counter)
		counter->value = 0;
	counter->select = value & ~reset;
	if (!fixed && value & SELECT_ENABLE)
		check_enabled_event(box, index);
	return true;
}

static bool write_counter(struct uncore_box *box, struct uncore_place place, uint64_t value)
{
	struct uncore_counter *counter = &box->counter[place.index];

	if (box->type->space == SPACE_PCI)
		value = deposit64(counter->value, place.high ? 32 : 0, 32, value);
	if (value >> uncore_width(box, place.index))
		return false;
	counter->value = value;
	return true;
}

/* False, with nothing changed, if the register is read-only or a reserved bit is set. */
bool uncore_write(struct uncore_box *box, struct uncore_place place, uint64_t value)
{
	uncore_catch_up(box);
	switch (place.kind) {
	case REGISTER_CONTROL:
		return write_control(box, value);
	case REGISTER_SELECT:
		return write_select(box, place.index, value);
	case REGISTER_COUNTER:
		return write_counter(box, place, value);
	case REGISTER_FILTER:
		if (value & ~box->type->filter[place.index].valid)
			return false;
		box->filter[place.index] = value;
		return true;
	default:
		return false;
	}
}
