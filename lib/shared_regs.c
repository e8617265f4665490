// SPDX-License-Identifier: GPL-2.0
/* Allocation of shared registers. */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "shared_regs.h"

/*
 * Share if possible. Of the free registers, one that still holds the value saves
 * a write now, and one that was never used saves its last user's write later.
 */
static int choose(const struct pmux_shared_regs *regs, const struct pmux_need *need)
{
	int best = -EAGAIN, best_rank = 0;
	unsigned int choices;

	for (choices = need->choices; choices; choices &= choices - 1) {
		int reg = __ffs(choices);
		int rank;

		if (regs->users[reg]) {
			if (regs->value[reg] == need->value)
				return reg;
			continue;
		}
		rank = regs->value[reg] == need->value ? 3 : !regs->value[reg] ? 2 : 1;
		if (rank > best_rank) {
			best_rank = rank;
			best = reg;
		}
	}
	return best;
}

int pmux_shared_regs_claim(struct pmux_shared_regs *regs, struct pmux_need *needs, int count)
{
	int i;

	for (i = 0; i < count; i++) {
		int reg = choose(regs, &needs[i]);

		if (reg < 0) {
			pmux_shared_regs_release(regs, needs, i);
			return reg;
		}
		regs->value[reg] = needs[i].value;
		regs->users[reg]++;
		needs[i].reg = reg;
	}
	return 0;
}
