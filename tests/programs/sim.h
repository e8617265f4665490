/* SPDX-License-Identifier: GPL-2.0 */
/* Calls into the hardware model. Inline, so that a sample lands in the caller. */
#ifndef TESTS_SIM_H
#define TESTS_SIM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/cdefs.h>

#include "abi.h"

static __always_inline uint64_t sim_call(uint32_t call, const void *argument)
{
	uint32_t low = SIM_LEAF, high;

	asm volatile("cpuid" : "+a"(low), "+c"(call), "=d"(high) : "S"(argument) : "rbx", "memory");
	return (uint64_t)high << 32 | low;
}

static __always_inline bool sim_present(void)
{
	return sim_call(SIM_PROBE, NULL) == SIM_SIGNATURE;
}

static __always_inline void sim_traffic(enum sim_request request, enum sim_source source,
					uint64_t lines, const void *address)
{
	struct sim_traffic traffic = { request, source, lines, (uintptr_t)address };

	sim_call(SIM_TRAFFIC, &traffic);
}

static inline uint64_t sim_named(enum sim_call call, const char *name, int cpu, uint64_t value)
{
	struct sim_value named = { .cpu = cpu, .value = value };

	snprintf(named.name, sizeof(named.name), "%s", name);
	return sim_call(call, &named);
}

static inline uint64_t sim_get(const char *name, int cpu)
{
	return sim_named(SIM_GET, name, cpu, 0);
}

static inline void sim_set(const char *name, int cpu, uint64_t value)
{
	sim_named(SIM_SET, name, cpu, value);
}

static inline void model_set(const char *name, uint64_t value)
{
	sim_set(name, SIM_ALL_CPUS, value);
}

static inline uint64_t model_get(const char *name)
{
	return sim_get(name, SIM_ALL_CPUS);
}

#endif /* TESTS_SIM_H */
