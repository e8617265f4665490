/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the frame share, and the parts do not need. */
#ifndef SIM_FRAME_H
#define SIM_FRAME_H

#include "model.h"

/* The parts that this machine has, then an empty one. */
extern struct model_part model_parts[];

static inline struct model_cpu *model_cpu_of(CPUX86State *env)
{
	return &model_machine.cpu[env_cpu(env)->cpu_index];
}

uint64_t model_call(struct model_cpu *cpu, uint32_t call, uint64_t argument);

void clock_init(void);
/* Tell the parts what the CPU has executed. */
void clock_advance(struct model_cpu *cpu);
/* Arrange for the next clock_advance() that a part needs. */
void clock_plan(struct model_cpu *cpu);
uint64_t clock_instructions(struct model_cpu *cpu);

#endif /* SIM_FRAME_H */
