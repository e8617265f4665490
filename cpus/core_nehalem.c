// SPDX-License-Identifier: GPL-2.0
/*
 * Nehalem and Westmere cores. Offcore bits and counter rules follow Intel's event
 * lists; where those and the kernel's driver differ, a rule is the stricter one.
 */
#include "core_model.h"

/*
 * The SDM calls these registers per thread and the kernel per core. Sharing them
 * counts right either way, so long as each thread writes the value itself.
 */
static const struct core_extra_reg nehalem_extra_regs[] = {
	{ CORE_CODE(0xb7, 0x01), MSR_OFFCORE_RSP_0, 0xffff, CORE_OFFCORE, .per_core = true },
	{ CORE_CODE(0xbb, 0x01), 0, 0xffff, CORE_OFFCORE },
	{ CORE_CODE(0x0b, 0x10), MSR_PEBS_LD_LAT_THRESHOLD, 0xffff, CORE_LOAD_LATENCY, true },
	{}
};

static const struct core_extra_reg westmere_extra_regs[] = {
	{ CORE_CODE(0xb7, 0x01), MSR_OFFCORE_RSP_0, 0xffff, CORE_OFFCORE, .per_core = true },
	{ CORE_CODE(0xbb, 0x01), MSR_OFFCORE_RSP_1, 0xffff, CORE_OFFCORE, .per_core = true },
	{ CORE_CODE(0x0b, 0x10), MSR_PEBS_LD_LAT_THRESHOLD, 0xffff, CORE_LOAD_LATENCY, true },
	{}
};

#define COMMON_NAMES								\
	CORE_DEMAND_NAMES, [3] = "writeback", [6] = "pf_code_rd", [7] = "other",	\
	[8] = "llc_hit", [9] = "other_core_hit", [10] = "other_core_hitm",	\
	[11] = "remote_cache_hitm", [15] = "non_dram"

#define COMMON_FIELDS	.requests = 0x00ff, .responses = 0xff00, .hitm = BIT(10) | BIT(11)

static const struct core_offcore nehalem_offcore = {
	.names		= { COMMON_NAMES, [12] = "remote_cache_fwd", "remote_dram", "local_dram" },
	.dram_local	= BIT(14),
	.dram_remote	= BIT(13),
	COMMON_FIELDS,
};

static const struct core_offcore westmere_offcore = {
	.names		= { COMMON_NAMES, [12] = "remote_cache_fwd", "local_dram", "remote_dram" },
	.dram_local	= BIT(13),
	.dram_remote	= BIT(14),
	COMMON_FIELDS,
};

/* Most local DRAM shares a bit with hits in the other socket's cache. */
static const struct core_offcore westmere_ep_offcore = {
	.names		= { COMMON_NAMES, [12] = "local_dram_or_remote_cache", "remote_dram",
			    "other_local_dram" },
	.dram_remote	= BIT(13),
	COMMON_FIELDS,
};

static const struct core_rule nehalem_rules[] = {
	{ 0x40, 0, 0x3 }, { 0x41, 0, 0x3 }, { 0x42, 0, 0x3 }, { 0x43, 0, 0x3 },
	{ 0x48, 0, 0x3 }, { 0x4c, 0, 0x3 }, { 0x4e, 0, 0x3 }, { 0x51, 0, 0x3 },
	{ 0x52, 0, 0x3 }, { 0x53, 0, 0x3 }, { 0x63, 0, 0x3 },
	{}
};

static const struct core_rule westmere_rules[] = {
	{ 0x4c, 0, 0x3 }, { 0x4e, 0, 0x3 }, { 0x51, 0, 0x3 }, { 0x52, 0, 0x3 },
	{ 0x63, 0, 0x3 }, { 0x60, 0, 0x1 }, { 0xb3, 0, 0x1 },
	{}
};

#define STALLED_CYCLES									\
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND]	= CORE_CYCLES_WITHOUT(0x0e, 0x01),	\
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND]	= CORE_CYCLES_WITHOUT(0xb1, 0x3f)

/* Reads, writes and prefetches; for each, accesses and misses. */
#define COMMON_CACHES									\
	[PERF_COUNT_HW_CACHE_L1D] = { { 0x010b, 0x0151 }, { 0x020b, 0x0251 },		\
				      { 0x014e, 0x024e } },				\
	[PERF_COUNT_HW_CACHE_L1I] = { { 0x0380, 0x0280 } },				\
	[PERF_COUNT_HW_CACHE_BPU] = { { 0x00c4, 0x03e8 } }

static const struct core_generic nehalem_generic = {
	.hardware = { CORE_ARCHITECTURAL_EVENTS, STALLED_CYCLES },
	.cache = {
		COMMON_CACHES,
		[PERF_COUNT_HW_CACHE_DTLB] = { { 0x0f40, 0x0108 }, { 0x0f41, 0x010c } },
		[PERF_COUNT_HW_CACHE_ITLB] = { { 0x01c0, 0x20c8 } },
	},
};

static const struct core_generic westmere_generic = {
	.hardware = { CORE_ARCHITECTURAL_EVENTS, STALLED_CYCLES },
	.cache = {
		COMMON_CACHES,
		[PERF_COUNT_HW_CACHE_DTLB] = { { 0x010b, 0x0108 }, { 0x020b, 0x010c } },
		[PERF_COUNT_HW_CACHE_ITLB] = { { 0x01c0, 0x0185 } },
	},
};

#define COMMON_GENERIC_OFFCORE							\
	.requests	= { BIT(0), BIT(1) | BIT(3), BIT(4) | BIT(5) },		\
	.llc		= { GENMASK(15, 8), GENMASK(15, 11) }

static const struct core_generic_offcore remote_in_bit_13 = {
	COMMON_GENERIC_OFFCORE,
	.node = { GENMASK(14, 12), BIT(13) },
};

static const struct core_generic_offcore remote_in_bit_14 = {
	COMMON_GENERIC_OFFCORE,
	.node = { GENMASK(14, 12), BIT(14) },
};

static const struct core_counting nehalem_counting = {
	.rules			= nehalem_rules,
	.generic		= &nehalem_generic,
	.generic_offcore	= &remote_in_bit_13,
	.shortest_period	= 32,
	.needs_reset_sequence	= true,
};

#define WESTMERE_COUNTING							\
	.rules = westmere_rules, .generic = &westmere_generic,			\
	.shortest_period = 1, .needs_reset_sequence = true

static const struct core_counting westmere_counting = {
	WESTMERE_COUNTING,
	.generic_offcore = &remote_in_bit_14,
};

static const struct core_counting westmere_server_counting = {
	WESTMERE_COUNTING,
	.generic_offcore = &remote_in_bit_13,
};

const struct core_model pmux_nehalem = {
	"Nehalem", nehalem_extra_regs, &nehalem_offcore, &nehalem_counting,
};

const struct core_model pmux_nehalem_client = {
	"Nehalem", nehalem_extra_regs, &nehalem_offcore, &nehalem_counting, .one_socket = true,
};

const struct core_model pmux_westmere = {
	"Westmere", westmere_extra_regs, &westmere_offcore, &westmere_counting, .one_socket = true,
};

const struct core_model pmux_westmere_ep = {
	"Westmere-EP", westmere_extra_regs, &westmere_ep_offcore, &westmere_server_counting,
};

const struct core_model pmux_westmere_ex = {
	"Westmere-EX", westmere_extra_regs, &nehalem_offcore, &westmere_server_counting,
};
