// SPDX-License-Identifier: GPL-2.0
/*
 * One box's control registers: what they held when we came, what they hold now,
 * and no write that would change nothing. All under the bank's lock.
 */
#include <linux/moduleparam.h>

#include "uncore.h"

static bool uncore_reclaim;
module_param(uncore_reclaim, bool, 0444);
MODULE_PARM_DESC(uncore_reclaim, "Use uncore counters that another tool has left running");

static u32 in_box(u32 reg, u32 offset)
{
	return reg ? reg + offset : 0;
}

void pmux_uncore_init_box(struct uncore_box *box, const struct uncore_type *type, int index)
{
	u32 offset = index * type->box_spacing;
	int i;

	box->type = type;
	box->first_counter = type->counter + offset;
	for (i = 0; i < type->counters; i++)
		box->controls[i].reg = type->select + offset + i * type->select_spacing;
	for (i = 0; i < UNCORE_MAX_FILTER_REGS; i++)
		box->controls[UNCORE_FILTER + i].reg = in_box(type->filter_regs[i], offset);
	box->controls[UNCORE_GATE].reg = in_box(type->gate.reg, type->shares_switches ? 0 : offset);
	box->controls[UNCORE_CLOCK_SWITCH].reg = type->clock.reg;
}

static int write_control(struct uncore_box *box, struct uncore_control *control, u64 value)
{
	int err = box->type->access->write(box, control->reg, value);

	if (!err)
		control->value = value;
	return err;
}

int pmux_uncore_set_control(struct uncore_box *box, int index, u64 value)
{
	struct uncore_control *control = &box->controls[index];

	return control->value == value ? 0 : write_control(box, control, value);
}

static int read_controls(struct uncore_box *box, int first, int end)
{
	struct uncore_control *control;
	int err = 0;

	for (control = &box->controls[first]; control < &box->controls[end]; control++) {
		control->found = 0;
		if (control->reg && !err)
			err = box->type->access->read(box, control->reg, &control->found);
		control->value = control->found;
	}
	return err;
}

/* A hypervisor may let every MSR read as zero, and so may a CBo that is not there. */
static bool holds_a_value(struct uncore_box *box)
{
	const struct uncore_control *select = box->controls;
	u64 value = 0;
	int i;

	for (i = 0; i < box->type->counters; i++) {
		if (select[i].found)
			return true;
	}
	if (!write_control(box, box->controls, 1))
		box->type->access->read(box, select->reg, &value);
	pmux_uncore_set_control(box, 0, 0);
	return value == 1;
}

static bool answers(struct uncore_box *box)
{
	const struct uncore_type *type = box->type;
	u64 value;

	if (read_controls(box, 0, UNCORE_FILTER))
		return false;
	if (type->counters)
		return holds_a_value(box);
	return !type->free_running[1] || !type->access->read(box, type->free_running[1], &value);
}

/* Learn whether the box is there, and what firmware or another tool has left in it. */
void pmux_uncore_survey(struct uncore_box *box)
{
	int i;

	box->alive = answers(box);
	box->has_filters = !read_controls(box, UNCORE_FILTER, UNCORE_CONTROLS);
	box->foreign = 0;
	for (i = 0; box->alive && !uncore_reclaim && i < box->type->counters; i++) {
		if (box->controls[i].found & UNCORE_ENABLE)
			box->foreign |= BIT(i);
	}
}

/* Always written: some switches are write-only, and another tool may have been here since. */
static int switch_on(struct uncore_box *box, int index, const struct uncore_switch *how)
{
	struct uncore_control *control = &box->controls[index];

	if (!how->reg)
		return 0;
	return write_control(box, control, (control->found & ~how->clear) | how->set);
}

static u32 counter_reg(const struct uncore_box *box, int counter)
{
	return box->first_counter + counter * box->type->counter_spacing;
}

static int start_general(struct uncore_tap *tap, int counter, u64 select)
{
	const struct uncore_access *access = tap->box->type->access;
	struct uncore_box *box = tap->box;
	struct uncore_control *control = &box->controls[counter];

	if (box->foreign & BIT(counter))
		return -EBUSY;
	tap->reg = counter_reg(box, counter);
	box->started_for[counter] = tap;
	box->running |= BIT(counter);

	/* Counters are never written. One that stands still is cheaper to read. */
	if (!(control->value & UNCORE_ENABLE))
		return access->count(tap, true) ?: write_control(box, control, select);
	return pmux_uncore_set_control(box, counter, select) ?: access->count(tap, false);
}

/* Make the box count @config, on @counter if it is a general event, and take a first value. */
int pmux_uncore_start_tap(struct uncore_tap *tap, int counter, u64 config)
{
	const struct uncore_type *type = tap->box->type;
	struct uncore_box *box = tap->box;
	int err = box->gate_open ? 0 : switch_on(box, UNCORE_GATE, &type->gate);

	if (err)
		return err;
	box->gate_open = true;
	tap->near_until = 0;
	tap->last = 0;

	if (tap->allowed)
		return start_general(tap, counter, config | UNCORE_ENABLE);
	if (config == UNCORE_CLOCKTICKS) {
		tap->reg = type->clock_counter;
		err = switch_on(box, UNCORE_CLOCK_SWITCH, &type->clock);
	} else if (config < UNCORE_FREE_COUNTERS) {
		tap->reg = type->free_running[config];
	}
	return err ?: type->access->count(tap, false);
}

/* Has the hardware gone on counting for @tap, just as it would be started now? */
bool pmux_uncore_tap_ran_on(const struct uncore_tap *tap, int counter, u64 config)
{
	const struct uncore_box *box = tap->box;

	if (!box->gate_open || !tap->allowed)
		return box->gate_open;
	return (box->running & BIT(counter)) && box->started_for[counter] == tap &&
	       tap->reg == counter_reg(box, counter) &&
	       box->controls[counter].value == (config | UNCORE_ENABLE);
}

static inline void restore(struct uncore_box *box, int first, int end)
{
	struct uncore_control *control;

	for (control = &box->controls[first]; control < &box->controls[end]; control++) {
		if (control->value != control->found)
			write_control(box, control, control->found);
	}
}

/* Leave the box as it was found. A box that has stopped answering may be back, so try. */
void pmux_uncore_put_back(struct uncore_box *box)
{
	restore(box, 0, UNCORE_CONTROLS);
	box->running = 0;
	box->gate_open = false;
}

/* Stop the counters that have no event, and all else if the box has no event left. */
void pmux_uncore_stop_unused(struct uncore_box *box, const struct uncore_seats *seats)
{
	unsigned int unused = box->running & ~seats->counters.used;

	if (!box->alive || !box->gate_open)
		return;
	for (; unused; unused &= unused - 1)
		restore(box, __ffs(unused), __ffs(unused) + 1);
	box->running &= seats->counters.used;

	if (seats->taps)
		return;
	/* Other boxes may be counting behind shared switches, which stay on until a sleep. */
	if (!box->type->shares_switches)
		restore(box, UNCORE_CLOCK_SWITCH,
			box->type->filters ? UNCORE_CONTROLS : UNCORE_FILTER);
	box->gate_open = false;
}
