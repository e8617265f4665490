/* SPDX-License-Identifier: GPL-2.0 */
/* What sets AMD's processors apart. */
#ifndef SIM_AMD_H
#define SIM_AMD_H

#include "model.h"

/* CPUID 8000_001B EAX. */
enum ibs_cap {
	IBS_CAP_OP_COUNT	= BIT(3),
	IBS_CAP_COUNT_OPS	= BIT(4),
	IBS_CAP_BRANCH_TARGET	= BIT(5),
	IBS_CAP_LONG_COUNT	= BIT(6),
	IBS_CAP_RIP_INVALID	= BIT(7),
	IBS_CAP_FETCH_EXTENDED	= BIT(9),
	IBS_CAP_OP_DATA4	= BIT(10),
	IBS_CAP_ZEN4		= BIT(11),
	IBS_CAP_LOAD_LATENCY	= BIT(12),
	IBS_CAP_PAGE_SIZE	= BIT(19),
};

/* What CPUID does not tell. */
enum amd_trait {
	AMD_NORTHBRIDGE_LVT	= BIT(0),	/* the OS picks the LVT offset, in F3x1CC */
	AMD_SIX_COUNTERS	= BIT(1),
	AMD_MISS_DETAIL		= BIT(2),	/* L2 misses, width, prefetches, TLB refills */
	AMD_STICKY_FETCH_COUNT	= BIT(3),
	AMD_WRONG_HIT_STATE	= BIT(4),
	AMD_ERRATUM_420		= BIT(5),
	AMD_ERRATUM_718		= BIT(6),
	AMD_ERRATUM_1197	= BIT(7),
	AMD_ERRATUM_1238	= BIT(8),
	AMD_ERRATUM_1293	= BIT(9),
	AMD_ERRATUM_1347	= BIT(10),
	AMD_ERRATUM_1606	= BIT(11),
};

struct amd_processor {
	int family, first_model, last_model;
	uint32_t ibs_caps;	/* 0 if there is no such leaf */
	uint32_t traits;
	bool ibs_off;		/* by firmware */
};

/* This machine's row, as the settings have amended it. */
extern struct amd_processor amd;

/* Fill in the above; false if the processor has no row. */
bool amd_identify(void);

static inline bool amd_has(enum amd_trait trait)
{
	return amd.traits & trait;
}

static inline bool ibs_has(enum ibs_cap cap)
{
	return amd.ibs_caps & cap;
}

/* Family 10h's northbridge, one per socket. */
void northbridge_create(void);
uint32_t northbridge_ibs_control(int node);
void northbridge_set_ibs_control(uint32_t value);
void northbridge_lock(uint64_t nodes);

#endif /* SIM_AMD_H */
