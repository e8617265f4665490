/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Registers that qualify an event and are fewer than the counters: offcore masks
 * and uncore filters. Events that want the same value share one. A register whose
 * fields are shared one by one counts as a register per field.
 *
 * This is bookkeeping only: the caller serialises, and writes the hardware.
 */
#ifndef PMUX_SHARED_REGS_H
#define PMUX_SHARED_REGS_H

#include <linux/types.h>

#define PMUX_MAX_SHARED_REGS	8

/* All zero is empty. A register keeps its @value after its last user has gone. */
struct pmux_shared_regs {
	u64 value[PMUX_MAX_SHARED_REGS];
	u8 users[PMUX_MAX_SHARED_REGS];
};

/*
 * @value in any one of the registers in @choices. Any two needs must have the same
 * choices or none in common; then whatever can fit does fit, in any order.
 */
struct pmux_need {
	u64 value;
	u8 choices;
	/* Set by a successful claim. */
	u8 reg;
};

/* Meet all @count needs of one event, or none of them and return -EAGAIN. */
int pmux_shared_regs_claim(struct pmux_shared_regs *regs, struct pmux_need *needs, int count);

/* A short cut for a @value other than 0: claim @reg, if it holds that already. */
static inline bool pmux_shared_regs_join(struct pmux_shared_regs *regs, int reg, u64 value)
{
	if (regs->value[reg] != value)
		return false;
	regs->users[reg]++;
	return true;
}

static inline void pmux_shared_regs_release(struct pmux_shared_regs *regs,
					    const struct pmux_need *needs, int count)
{
	while (count--)
		regs->users[needs[count].reg]--;
}

#endif /* PMUX_SHARED_REGS_H */
