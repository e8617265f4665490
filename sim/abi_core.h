/* SPDX-License-Identifier: GPL-2.0 */
/* Calls for the Intel core PMU. */
#ifndef SIM_ABI_CORE_H
#define SIM_ABI_CORE_H

#include "abi.h"

enum sim_core_call {
	SIM_CORE_EVENT = SIM_CORE_CALLS,	/* struct sim_core_event */
};

/*
 * For @cycles cycles, at the caller's ring, an event occurred @per_cycle times
 * in each. Only counters of that very event see those cycles.
 */
struct sim_core_event {
	uint8_t event;
	uint8_t umask;
	uint16_t per_cycle;
	uint64_t cycles;
};

#endif /* SIM_ABI_CORE_H */
