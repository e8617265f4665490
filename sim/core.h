/* SPDX-License-Identifier: GPL-2.0 */
/* The Intel core PMU, from Nehalem to Sapphire Rapids. */
#ifndef SIM_CORE_H
#define SIM_CORE_H

#include "model.h"

#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_PIN		BIT_ULL(19)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ANY_THREAD	BIT_ULL(21)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_INVERT		BIT_ULL(23)

/* The low half of a selector. */
#define CODE(event, umask)	((event) | (umask) << 8)
#define CODE_INSTRUCTIONS	CODE(0xc0, 0x00)
#define CODE_CYCLES		CODE(0x3c, 0x00)
#define CODE_REFERENCE		CODE(0x00, 0x03)
#define CODE_SLOTS		CODE(0x00, 0x04)

#define MAX_THREADS		2
#define COUNTER_BITS		48
#define COUNTER_MASK		MAKE_64BIT_MASK(0, COUNTER_BITS)

/* A counter's number is its bit in the global registers. */
#define FIRST_FIXED		32
#define COUNTER_NUMBERS		(FIRST_FIXED + 4)

#define DEBUG_FREEZE_ON_PMI	BIT_ULL(12)
#define STATUS_FROZEN		BIT_ULL(59)

enum core_level { NHM, WSM, SNB, IVB, HSW, BDW, SKL, ICL, SPR };

/*
 * Event @first, and any more up to @last, runs on @counters only, if its umask's
 * @umask_bits equal @umask.
 */
struct core_constraint {
	uint8_t first, last, umask, umask_bits, counters;
	bool disputed;		/* elsewhere it counts nothing, but is no violation */
};

/* The offcore response bits that describe one source; NHM and WSM have no @snoop. */
struct core_response {
	uint8_t supplier, snoop;
};

struct core_chip {
	uint8_t model;
	enum core_level level;
	const struct core_constraint *constraints;
	const struct core_response *responses;
};

/* One logical CPU's PMU. */
struct core_pmu {
	uint64_t count[COUNTER_NUMBERS];
	uint64_t select[COUNTER_NUMBERS];	/* fixed counters': derived from @fixed_control */
	uint64_t fixed_control, global_control, status, debug_control, pebs_enable;
	uint64_t offcore[2], load_latency, front_end, no_bypass;
	uint64_t lbr_select, lbr_top, lbr_from[32], lbr_to[32];

	uint64_t running;	/* counters enabled both locally and globally */
	uint64_t misplaced;	/* counters that cannot see their event */
	uint64_t condition;	/* each edge detector's last input */
	uint64_t pmi_due_in;	/* instructions until a late PMI, or 0 */
};

struct core_settings {
	uint64_t offcore_per_thread, offcore_on_counter_2, reset_erratum, pmi_delay;
	uint64_t firmware_counters, vmx;
	uint64_t core_msrs_fault, core_msrs_zero, count_msrs_zero;
	uint64_t extra_msrs_fault, extra_msrs_zero;
};

extern const struct core_chip *core_chip;
extern struct core_settings core_settings;
extern struct core_pmu *core_pmus;

static inline struct core_pmu *core_pmu(const struct model_cpu *cpu)
{
	return &core_pmus[cpu->index];
}

/* core.c: where the CPU's offcore and load latency registers are. */
struct core_pmu *core_extra_owner(struct model_cpu *cpu);

/* core_chips.c */
const struct core_chip *core_find_chip(void);
const struct core_constraint *core_find_constraint(uint16_t code);
bool core_sees_traffic(struct model_cpu *cpu, uint16_t code, const struct sim_traffic *traffic);

/* core_count.c */
void core_count_init(void);
void core_run(struct model_cpu *cpu, bool user, uint64_t instructions);
uint64_t core_horizon(struct model_cpu *cpu, bool user);
void core_traffic(struct model_cpu *cpu, const struct sim_traffic *traffic);
bool core_call(struct model_cpu *cpu, uint32_t call, uint64_t argument, uint64_t *result);

/* core_erratum.c */
void core_erratum_init(void);
void core_erratum_check(struct model_cpu *cpu);
void core_erratum_excuse(struct model_cpu *cpu, int counter);
void core_erratum_left_kernel(struct model_cpu *cpu);
bool core_erratum_waits(struct model_cpu *cpu);

#endif /* SIM_CORE_H */
