/* SPDX-License-Identifier: GPL-2.0 */
/* What the core PMU's test programs share. They need the simulator. */
#ifndef TESTS_CORE_TEST_H
#define TESTS_CORE_TEST_H

#include <cpuid.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "abi_core.h"
#include "lib/check.h"
#include "lib/event.h"
#include "sim.h"

/* The guests have two threads a core, numbered side by side. */
#define SIBLING		1
#define OTHER_CORE	2

#define MASKS		4

static inline int cpu_model(void)
{
	unsigned int eax, unused;

	__cpuid(1, eax, unused, unused, unused);
	return (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);
}

static inline bool is_sandy_bridge(void)
{
	return cpu_model() == 0x2a || cpu_model() == 0x2d;
}

static inline int offcore_registers(void)
{
	return strchr("\x1a\x1e\x1f\x2e", cpu_model()) ? 1 : 2;
}

/* An event for one of the first MASKS kinds of enum sim_request; the next call reuses the text. */
static inline const char *mask_spec(int request, const char *terms)
{
	static const char *const names[MASKS] = {
		"demand_data_rd", "demand_rfo", "demand_code_rd", "writeback",
	};
	static char spec[200];

	snprintf(spec, sizeof(spec), "offcore/%s,any_response,%s/", names[request], terms);
	return spec;
}

static inline int open_mask(int request, const char *terms, int group)
{
	return event_open(mask_spec(request, terms), 0, -1, group);
}

static __always_inline void traffic(int request, uint64_t lines)
{
	sim_traffic(request, SIM_L3_HIT, lines, NULL);
}

/* Primes, so that a count made of another kind's traffic stands out. */
static inline uint64_t lines_of(int request)
{
	static const int primes[MASKS] = { 1009, 1013, 1019, 1021 };

	return primes[request];
}

static inline void traffic_of_every_kind(void)
{
	for (int request = 0; request < MASKS; request++)
		traffic(request, lines_of(request));
}

static __always_inline void occur(int event, int umask, int per_cycle, uint64_t cycles)
{
	struct sim_core_event announced = { event, umask, per_cycle, cycles };

	sim_call(SIM_CORE_EVENT, &announced);
}

/* Two instructions a round. */
static __always_inline void spin(uint64_t rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}

/* What perf would print, as a percentage of the truth. */
static inline uint64_t percent_scaled(struct reading reading, uint64_t truth)
{
	if (!reading.running)
		return 0;
	return 100.5 * reading.count * reading.enabled / reading.running / truth;
}

#endif /* TESTS_CORE_TEST_H */
