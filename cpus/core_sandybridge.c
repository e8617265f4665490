// SPDX-License-Identifier: GPL-2.0
/*
 * Sandy Bridge and Ivy Bridge cores. Intel SDM vol. 3B, "Off-core Response
 * Performance Monitoring", and Intel's event lists.
 */
#include "core_model.h"

#define LOCAL_DRAM	BIT_ULL(22)
/* One bit for each node of a server; reserved on clients. */
#define REMOTE		GENMASK_ULL(30, 23)
#define LLC_HIT		GENMASK_ULL(21, 18)
#define NON_DRAM	BIT_ULL(37)
#define DRAM_SNOOPS	(CORE_SNOOPS & ~NON_DRAM)

static const struct core_extra_reg client_extra_regs[] = {
	{ CORE_CODE(0xb7, 0x01), MSR_OFFCORE_RSP_0, 0x3f807f8fff, CORE_OFFCORE },
	{ CORE_CODE(0xbb, 0x01), MSR_OFFCORE_RSP_1, 0x3f807f8fff, CORE_OFFCORE },
	{ CORE_CODE(0xcd, 0x01), MSR_PEBS_LD_LAT_THRESHOLD, 0xffff, CORE_LOAD_LATENCY },
	{}
};

const struct core_extra_reg pmux_sandybridge_ep_extra_regs[] = {
	{ CORE_CODE(0xb7, 0x01), MSR_OFFCORE_RSP_0, 0x3fffff8fff, CORE_OFFCORE },
	{ CORE_CODE(0xbb, 0x01), MSR_OFFCORE_RSP_1, 0x3fffff8fff, CORE_OFFCORE },
	{ CORE_CODE(0xcd, 0x01), MSR_PEBS_LD_LAT_THRESHOLD, 0xffff, CORE_LOAD_LATENCY },
	{}
};

static const struct core_offcore offcore = {
	.names = {
		CORE_SNOOPING_NAMES, CORE_SNB_REQUEST_NAMES, [22] = "local_dram",
		"remote_0", "remote_1", "remote_2", "remote_3",
		"remote_4", "remote_5", "remote_6", "remote_7",
	},
	CORE_SNOOPING_FIELDS,
	.dram_local	= LOCAL_DRAM | CORE_NOT_FORWARDED,
	.dram_remote	= REMOTE | CORE_NOT_FORWARDED,
	.hitm		= LLC_HIT | LOCAL_DRAM | REMOTE | CORE_SNOOP_HITM,
};

/* The rules that name counters 0 to 3 matter with SMT off, when there are eight. */
static const struct core_rule rules[] = {
	{ 0x48, 0x00, 0x4 }, { 0xa3, 0x02, 0x4 }, { 0xc0, 0x01, 0x2 }, { 0xcd, 0x00, 0x8 },
	{ 0x0e, 0x01, 0xf }, { 0x3c, 0x02, 0xf }, { 0x79, 0x02, 0xf }, { 0x9c, 0x01, 0xf },
	{ 0xa3, 0x00, 0xf }, { 0xb7, 0x00, 0xf }, { 0xbb, 0x00, 0xf }, { 0xc2, 0x01, 0xf },
	{ 0xc4, 0x04, 0xf }, { 0xc5, 0x04, 0xf }, { 0xca, 0x00, 0xf }, { 0xd4, 0x00, 0xf },
	{ 0xd0, 0x00, 0xf, .leaks = true },
	{ 0xd1, 0x00, 0xf, .leaks = true },
	{ 0xd2, 0x00, 0xf, .leaks = true },
	{ 0xd3, 0x00, 0xf, .leaks = true },
	{}
};

static const struct core_rule bypassed[] = {
	{ 0xcd, 0x01 }, { 0xd1, 0x24 }, { 0xd2, 0x0f }, { 0xd3, 0x05 },
	{}
};

static const struct core_generic generic = {
	.hardware = {
		CORE_ARCHITECTURAL_EVENTS,
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND]	= CORE_CYCLES_WITHOUT(0x0e, 0x01),
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND]	= CORE_CYCLES_WITHOUT(0xb1, 0x01),
	},
	/* Reads, writes and prefetches; for each, accesses and misses. */
	.cache = {
		[PERF_COUNT_HW_CACHE_L1D]  = { { 0x81d0, 0x0151 }, { 0x82d0, 0x0851 },
					       { 0, 0x024e } },
		[PERF_COUNT_HW_CACHE_L1I]  = { { 0, 0x0280 } },
		[PERF_COUNT_HW_CACHE_DTLB] = { { 0x81d0, 0x0108 }, { 0x82d0, 0x0149 } },
		[PERF_COUNT_HW_CACHE_ITLB] = { { 0x1085, 0x0185 } },
		[PERF_COUNT_HW_CACHE_BPU]  = { { 0x00c4, 0x00c5 } },
	},
};

static const struct core_generic_offcore generic_offcore = {
	.requests	= { BIT(0) | BIT(7), BIT(1) | BIT(8), BIT(4) | BIT(5) },
	.llc		= { BIT(16), LOCAL_DRAM | REMOTE | CORE_SNOOPS },
	.node		= { LOCAL_DRAM | REMOTE | DRAM_SNOOPS, REMOTE | DRAM_SNOOPS },
};

static const struct core_counting counting = {
	.rules			= rules,
	.generic		= &generic,
	.generic_offcore	= &generic_offcore,
	.shortest_period	= 1,
	.has_leaks		= true,
};

const struct core_model pmux_sandybridge = {
	"Sandy Bridge", client_extra_regs, &offcore, &counting, .one_socket = true,
};

const struct core_model pmux_sandybridge_ep = {
	"Sandy Bridge-EP", pmux_sandybridge_ep_extra_regs, &offcore, &counting, bypassed,
};

const struct core_model pmux_ivybridge = {
	"Ivy Bridge", client_extra_regs, &offcore, .one_socket = true,
};

const struct core_model pmux_ivybridge_ep = {
	"Ivy Bridge-EP", pmux_sandybridge_ep_extra_regs, &offcore,
};
