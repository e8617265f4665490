/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between Intel cores. The tables are in cpus/core_*.c. */
#ifndef PMUX_CORE_MODEL_H
#define PMUX_CORE_MODEL_H

#include <linux/bits.h>
#include <linux/perf_event.h>

/* An event and its umask, as they sit in a selector. */
#define CORE_CODE(event, umask)	((umask) << 8 | (event))

enum core_extra_kind { CORE_OFFCORE, CORE_LOAD_LATENCY, CORE_FRONT_END, CORE_EXTRA_KINDS };

/*
 * An event that takes config1 in an MSR. Rows of one kind are interchangeable when
 * we drive. The first row is the offcore event; a table ends with an empty row.
 */
struct core_extra_reg {
	u16 code;
	/* 0 if only other CPUs have it: the event then moves to the first row. */
	u32 msr;
	u64 valid;
	enum core_extra_kind kind;
	bool per_core;
};

/* The most rows in the table of a CPU that we drive. */
#define CORE_MAX_EXTRA_REGS	4

#define CORE_OFFCORE_BITS	38

/*
 * What the bits of an offcore mask mean. A mask counts if it has one of @requests,
 * and either one of @responses or both one of @suppliers and one of @snoops.
 */
struct core_offcore {
	const char *names[CORE_OFFCORE_BITS];
	u64 requests, responses, suppliers, snoops;
	/* The response half of each alias; 0 where the CPU cannot tell. */
	u64 dram_local, dram_remote, hitm;
};

/*
 * Matches @event with any bit of @umask, or with any umask if that is 0. The first
 * match counts; a table ends with an empty row.
 */
struct core_rule {
	u8 event, umask;
	/* The general counters that can count it. */
	u8 counters;
	/* It corrupts the sibling's counter of the same number. */
	bool leaks;
};

/* perf's generic events: selector bits, 0 for none. */
struct core_generic {
	u32 hardware[PERF_COUNT_HW_MAX];
	u16 cache[PERF_COUNT_HW_CACHE_MAX][PERF_COUNT_HW_CACHE_OP_MAX]
		 [PERF_COUNT_HW_CACHE_RESULT_MAX];
};

/* The last-level cache and node events are offcore masks, made of two halves. */
struct core_generic_offcore {
	u64 requests[PERF_COUNT_HW_CACHE_OP_MAX];
	u64 llc[PERF_COUNT_HW_CACHE_RESULT_MAX];
	u64 node[PERF_COUNT_HW_CACHE_RESULT_MAX];
};

/* What it takes to drive the counters ourselves. */
struct core_counting {
	const struct core_rule *rules;
	const struct core_generic *generic;
	const struct core_generic_offcore *generic_offcore;
	u8 shortest_period;
	/* Errata AAK100, AAP53 and BD53. */
	bool needs_reset_sequence;
	/* Errata BJ122 and BV98: some rule has @leaks. */
	bool has_leaks;
};

struct core_model {
	const char *name;
	const struct core_extra_reg *extra_regs;
	const struct core_offcore *offcore;
	/* NULL if we only front this CPU. */
	const struct core_counting *counting;
	/* Events that count only with MSR_SNBEP_NO_BYPASS set. */
	const struct core_rule *bypassed;
	bool one_socket;
};

/* Sandy Bridge-EP: some load events count only while bit 0 is set. */
#define MSR_SNBEP_NO_BYPASS	0x39c

/* The architectural events. Intel SDM vol. 3B, "Pre-defined Architectural Performance Events". */
#define CORE_CYCLES		CORE_CODE(0x3c, 0x00)
#define CORE_INSTRUCTIONS	CORE_CODE(0xc0, 0x00)
#define CORE_BRANCH_MISSES	CORE_CODE(0xc5, 0x00)
/* No selector can count this: the code is perf's name for fixed counter 2. */
#define CORE_REF_CYCLES		CORE_CODE(0x00, 0x03)

/* Cycles in which the event does not happen. */
#define CORE_CYCLES_WITHOUT(event, umask)	(CORE_CODE(event, umask) | BIT(23) | 1 << 24)

#define CORE_ARCHITECTURAL_EVENTS					\
	[PERF_COUNT_HW_CPU_CYCLES]		= CORE_CYCLES,		\
	[PERF_COUNT_HW_INSTRUCTIONS]		= CORE_INSTRUCTIONS,	\
	[PERF_COUNT_HW_CACHE_REFERENCES]	= CORE_CODE(0x2e, 0x4f),\
	[PERF_COUNT_HW_CACHE_MISSES]		= CORE_CODE(0x2e, 0x41),\
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS]	= CORE_CODE(0xc4, 0x00),\
	[PERF_COUNT_HW_BRANCH_MISSES]		= CORE_BRANCH_MISSES,	\
	[PERF_COUNT_HW_BUS_CYCLES]		= CORE_CODE(0x3c, 0x01),\
	[PERF_COUNT_HW_REF_CPU_CYCLES]		= CORE_REF_CYCLES

/* Offcore bits that have kept their meaning since Nehalem, and since Sandy Bridge. */
#define CORE_DEMAND_NAMES						\
	[0] = "demand_data_rd", [1] = "demand_rfo", [2] = "demand_code_rd",	\
	[4] = "pf_data_rd", [5] = "pf_rfo"

#define CORE_SNOOPING_NAMES						\
	[7] = "pf_llc_data_rd", [8] = "pf_llc_rfo", CORE_DEMAND_NAMES,	\
	[15] = "other", [16] = "any_response", [17] = "no_supplier",	\
	[18] = "llc_hit_m", [19] = "llc_hit_e", [20] = "llc_hit_s", [21] = "llc_hit_f", \
	[31] = "snoop_none", [32] = "snoop_not_needed", [33] = "snoop_miss",	\
	[34] = "snoop_hit_no_fwd", [35] = "snoop_hit_fwd", [36] = "snoop_hitm",	\
	[37] = "non_dram"

/* The requests that Sandy Bridge to Broadwell have beside those. */
#define CORE_SNB_REQUEST_NAMES						\
	[3] = "writeback", [6] = "pf_code_rd", [9] = "pf_llc_code_rd",	\
	[10] = "bus_locks", [11] = "streaming_stores"

#define CORE_HOP_NAMES							\
	[27] = "remote_hop0", [28] = "remote_hop1", [29] = "remote_hop2"

#define CORE_SUPPLIERS		GENMASK_ULL(30, 17)
#define CORE_SNOOPS		GENMASK_ULL(37, 31)
/* No cache supplied the line, so memory did. */
#define CORE_NOT_FORWARDED	GENMASK_ULL(34, 31)
#define CORE_SNOOP_HITM		BIT_ULL(36)
#define CORE_ANY_HITM		(GENMASK_ULL(29, 18) | CORE_SNOOP_HITM)

#define CORE_SNOOPING_FIELDS						\
	.requests = GENMASK_ULL(15, 0), .responses = BIT_ULL(16),	\
	.suppliers = CORE_SUPPLIERS, .snoops = CORE_SNOOPS

#define CORE_BROADWELL_ALIASES							\
	.dram_local	= BIT_ULL(26) | CORE_NOT_FORWARDED,			\
	.dram_remote	= (GENMASK_ULL(29, 23) & ~BIT_ULL(26)) | CORE_NOT_FORWARDED,	\
	.hitm		= CORE_ANY_HITM

extern const struct core_extra_reg pmux_sandybridge_ep_extra_regs[];

extern const struct core_model pmux_nehalem, pmux_nehalem_client;
extern const struct core_model pmux_westmere, pmux_westmere_ep, pmux_westmere_ex;
extern const struct core_model pmux_sandybridge, pmux_sandybridge_ep;
extern const struct core_model pmux_ivybridge, pmux_ivybridge_ep;
extern const struct core_model pmux_haswell, pmux_haswell_ep, pmux_broadwell, pmux_broadwell_ep;
extern const struct core_model pmux_skylake, pmux_skylake_sp;
extern const struct core_model pmux_icelake, pmux_icelake_sp, pmux_sapphirerapids;

/* This CPU's model, or NULL. */
const struct core_model *pmux_core_find_model(void);

#endif /* PMUX_CORE_MODEL_H */
