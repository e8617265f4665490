/* SPDX-License-Identifier: GPL-2.0 */
/* Calls to the uncore model. Documentation/simulator-uncore.rst says what each one counts. */
#ifndef SIM_ABI_UNCORE_H
#define SIM_ABI_UNCORE_H

#include "abi.h"

enum sim_uncore_call {
	SIM_UNCORE_EVENT = SIM_UNCORE_CALLS,	/* struct sim_uncore_event; returns boxes reached */
	SIM_UNCORE_CLOCK,			/* uint64_t: cycles to add to every box's clock */
	SIM_UNCORE_FINGERPRINT,			/* no argument */
};

#define SIM_UNCORE_ALL	(-1)

/* A signal that is @per_cycle high for @cycles cycles, in each box that is named. */
struct sim_uncore_event {
	char box[16];		/* the type: "imc", "cbox" and so on */
	int64_t socket;		/* or SIM_UNCORE_ALL */
	int64_t index;		/* or SIM_UNCORE_ALL */
	uint64_t event;		/* 0x100 is the ninth bit */
	uint64_t umask;
	uint64_t per_cycle;
	uint64_t cycles;
	uint64_t rate;		/* of those cycles, per second of virtual time; 0 is at once */

	/* What the filters test. */
	uint64_t thread;	/* CBo: core << 1 | thread */
	uint64_t node;		/* CBo: 0 to 7 */
	uint64_t state;		/* CBo: 1 is I, 2 S, 4 E, 8 M, 0x10 F */
	uint64_t opcode;	/* CBo, HA, Nehalem */
	uint64_t address;	/* HA, Nehalem */
	uint64_t frequency;	/* PCU: in units of 100 MHz */
	uint64_t packet;	/* QPI: laid out as match1 << 32 | match0 */
};

#endif /* SIM_ABI_UNCORE_H */
