// SPDX-License-Identifier: GPL-2.0
/* What differs between Intel cores: where an event may run, and which traffic it sees. */
#include "qemu/osdep.h"
#include "core.h"

/*
 * The first matching row holds. A disputed row is in Intel's event lists
 * (github.com/intel/perfmon) but not in Linux.
 */
#define EVENTS(first, last, counters)		{ first, last, 0, 0, counters }
#define EVENT(event, counters)			EVENTS(event, 0, counters)
#define UMASK(event, umask, counters)		{ event, 0, umask, 0xff, counters }
#define DISPUTED(event, counters)		{ event, 0, 0, 0, counters, true }
#define DISPUTED_UMASK(event, umask, counters)	{ event, 0, umask, 0xff, counters, true }

static const struct core_constraint nhm_constraints[] = {
	EVENTS(0x40, 0x43, 0x3), EVENT(0x48, 0x3), EVENT(0x4e, 0x3), EVENT(0x51, 0x3),
	EVENT(0x63, 0x3),
	DISPUTED(0x4c, 0x3), DISPUTED(0x52, 0x3), DISPUTED(0x53, 0x3),
	DISPUTED_UMASK(0x0b, 0x10, 0x8),
	{}
};

static const struct core_constraint wsm_constraints[] = {
	EVENT(0x51, 0x3), EVENT(0x63, 0x3), EVENT(0x60, 0x1), EVENT(0xb3, 0x1),
	DISPUTED(0x4c, 0x3), DISPUTED(0x4e, 0x3), DISPUTED(0x52, 0x3),
	DISPUTED_UMASK(0x0b, 0x10, 0x8),
	{}
};

static const struct core_constraint snb_constraints[] = {
	EVENT(0x48, 0x4), UMASK(0xa3, 0x02, 0x4), UMASK(0xa3, 0x06, 0x4), UMASK(0xc0, 0x01, 0x2),
	EVENT(0xcd, 0x8), UMASK(0xa3, 0x04, 0xf), UMASK(0xa3, 0x05, 0xf), EVENTS(0xd0, 0xd3, 0xf),
	DISPUTED(0xb7, 0xf), DISPUTED(0xbb, 0xf), DISPUTED(0xd4, 0xf),
	DISPUTED_UMASK(0x79, 0x02, 0xf), DISPUTED_UMASK(0x9c, 0x01, 0xf),
	{}
};

static const struct core_constraint ivb_constraints[] = {
	UMASK(0x48, 0x01, 0x4), UMASK(0xa3, 0x08, 0x4), UMASK(0xa3, 0x0c, 0x4),
	UMASK(0xc0, 0x01, 0x2), UMASK(0x79, 0x02, 0xf), UMASK(0x9c, 0x01, 0xf),
	UMASK(0xa3, 0x02, 0xf), UMASK(0xa3, 0x04, 0xf), UMASK(0xa3, 0x05, 0xf),
	UMASK(0xa3, 0x06, 0xf), EVENTS(0xd0, 0xd3, 0xf),
	DISPUTED(0xb7, 0xf), DISPUTED(0xbb, 0xf), DISPUTED(0xcd, 0x8),
	{}
};

static const struct core_constraint hsw_constraints[] = {
	UMASK(0x48, 0x01, 0x4), UMASK(0xa3, 0x08, 0x4), UMASK(0xa3, 0x0c, 0x4),
	UMASK(0xc0, 0x01, 0x2), EVENT(0xcd, 0x8), UMASK(0xa3, 0x04, 0xf), EVENTS(0xd0, 0xd3, 0xf),
	DISPUTED(0xb7, 0xf), DISPUTED(0xbb, 0xf),
	{}
};

static const struct core_constraint bdw_constraints[] = {
	UMASK(0x48, 0x01, 0x4), { 0xa3, 0, 0x08, 0x08, 0x4 }, EVENTS(0xd0, 0xd2, 0xf),
	DISPUTED(0xb7, 0xf), DISPUTED(0xbb, 0xf), DISPUTED(0xd3, 0xf), DISPUTED(0xcd, 0x8),
	DISPUTED_UMASK(0xc0, 0x01, 0x2),
	{}
};

static const struct core_constraint skl_constraints[] = {
	UMASK(0xc0, 0x01, 0x2), EVENT(0xc6, 0xf), EVENT(0xcd, 0xf), EVENTS(0xd0, 0xd2, 0xf),
	DISPUTED(0xb7, 0xf), DISPUTED(0xbb, 0xf), DISPUTED(0xd3, 0xf), DISPUTED(0xd4, 0xf),
	{}
};

static const struct core_constraint icl_constraints[] = {
	UMASK(0xa3, 0x04, 0xff), UMASK(0xa3, 0x10, 0xff), UMASK(0xa3, 0x14, 0xff),
	EVENTS(0x03, 0x0a, 0xf), EVENTS(0x1f, 0x28, 0xf), EVENT(0x32, 0xf),
	EVENTS(0x48, 0x56, 0xf), EVENTS(0x60, 0x8b, 0xf), EVENT(0xa3, 0xf),
	EVENTS(0xa8, 0xb0, 0xf), EVENTS(0xb7, 0xbd, 0xf), EVENTS(0xd0, 0xe6, 0xf),
	EVENTS(0xef, 0xf4, 0xf),
	{}
};

static const struct core_constraint spr_constraints[] = {
	EVENT(0x2e, 0xff), EVENT(0x3c, 0xff), EVENTS(0x01, 0x8f, 0xf), EVENTS(0xd0, 0xdf, 0xf),
	UMASK(0xa3, 0x01, 0xf), UMASK(0xa3, 0x02, 0xf), UMASK(0xa3, 0x05, 0xf),
	UMASK(0xa3, 0x06, 0xf), UMASK(0xa3, 0x08, 0xf), UMASK(0xa3, 0x0c, 0xf),
	UMASK(0xa4, 0x04, 0x1), UMASK(0xa4, 0x08, 0x1), UMASK(0xcd, 0x02, 0x1), EVENT(0xce, 0x1),
	UMASK(0xcd, 0x01, 0xfe),
	{}
};

#define NHM_RESPONSES(local_dram, remote_dram) {				\
	[SIM_L3_HIT]		= { 8 },					\
	[SIM_LOCAL_HITM]	= { 10 },					\
	[SIM_REMOTE_HITM]	= { 11 },					\
	[SIM_REMOTE_FORWARD]	= { 12 },					\
	[SIM_LOCAL_DRAM]	= { local_dram },				\
	[SIM_REMOTE_DRAM]	= { remote_dram },				\
}

enum { SNOOP_NOT_NEEDED = 32, SNOOP_MISS, SNOOP_FORWARD = 35, SNOOP_HITM };

/* A line in the L3 is in state E, and another socket is one hop away. */
#define SNB_RESPONSES(local_dram, local_snoop) {				\
	[SIM_L3_HIT]		= { 19, SNOOP_NOT_NEEDED },			\
	[SIM_LOCAL_HITM]	= { 19, SNOOP_HITM },				\
	[SIM_REMOTE_HITM]	= { 28, SNOOP_HITM },				\
	[SIM_REMOTE_FORWARD]	= { 28, SNOOP_FORWARD },			\
	[SIM_LOCAL_DRAM]	= { local_dram, local_snoop },			\
	[SIM_REMOTE_DRAM]	= { 28, SNOOP_MISS },				\
}

static const struct core_response nhm_responses[] = NHM_RESPONSES(14, 13);
static const struct core_response wsm_responses[] = NHM_RESPONSES(13, 14);
static const struct core_response wsm_ep_responses[] = NHM_RESPONSES(12, 13);
static const struct core_response snb_responses[] = SNB_RESPONSES(22, SNOOP_MISS);
static const struct core_response bdw_responses[] = SNB_RESPONSES(26, SNOOP_MISS);
static const struct core_response icl_responses[] = SNB_RESPONSES(26, SNOOP_NOT_NEEDED);

static const struct core_chip chips[] = {
	{ 0x1a, NHM, nhm_constraints, nhm_responses },
	{ 0x1e, NHM, nhm_constraints, nhm_responses },
	{ 0x1f, NHM, nhm_constraints, nhm_responses },
	{ 0x2e, NHM, nhm_constraints, nhm_responses },
	{ 0x25, WSM, wsm_constraints, wsm_responses },
	{ 0x2c, WSM, wsm_constraints, wsm_ep_responses },
	{ 0x2f, WSM, wsm_constraints, nhm_responses },
	{ 0x2a, SNB, snb_constraints, snb_responses },
	{ 0x2d, SNB, snb_constraints, snb_responses },
	{ 0x3a, IVB, ivb_constraints, snb_responses },
	{ 0x3e, IVB, ivb_constraints, snb_responses },
	{ 0x3c, HSW, hsw_constraints, snb_responses },
	{ 0x3f, HSW, hsw_constraints, snb_responses },
	{ 0x3d, BDW, bdw_constraints, bdw_responses },
	{ 0x4f, BDW, bdw_constraints, bdw_responses },
	{ 0x5e, SKL, skl_constraints, bdw_responses },
	{ 0x55, SKL, skl_constraints, bdw_responses },
	{ 0x7e, ICL, icl_constraints, icl_responses },
	{ 0x6a, ICL, icl_constraints, icl_responses },
	{ 0x8f, SPR, spr_constraints, icl_responses },
};

#define READS		BIT(SIM_DATA_READ)
#define WRITES		BIT(SIM_RFO)
#define DEMAND		(READS | WRITES | BIT(SIM_IFETCH))
#define HITS		(BIT(SIM_L3_HIT) | BIT(SIM_LOCAL_HITM))
#define MISSES		(0xff & ~HITS)
#define ANYWHERE	0xff

/* Events without an extra register. A selector needs all the bits of @umask. */
static const struct plain_event {
	enum core_level first, last;
	uint8_t event, umask, requests, sources;
} plain_events[] = {
	{ NHM, SPR, 0x2e, 0x4f, DEMAND, ANYWHERE },		/* LONGEST_LAT_CACHE */
	{ NHM, SPR, 0x2e, 0x41, DEMAND, MISSES },
	{ NHM, ICL, 0xb0, 0x01, READS, ANYWHERE },		/* OFFCORE_REQUESTS */
	{ NHM, ICL, 0xb0, 0x04, WRITES, ANYWHERE },
	{ NHM, WSM, 0x0b, 0x01, READS, ANYWHERE },		/* MEM_INST_RETIRED */
	{ NHM, WSM, 0x0b, 0x02, WRITES, ANYWHERE },
	{ NHM, WSM, 0xcb, 0x04, READS, BIT(SIM_L3_HIT) },	/* MEM_LOAD_RETIRED */
	{ NHM, WSM, 0xcb, 0x08, READS, BIT(SIM_LOCAL_HITM) },
	{ NHM, WSM, 0xcb, 0x10, READS, MISSES },
	{ SNB, SPR, 0xd0, 0x81, READS, ANYWHERE },		/* MEM_UOPS_RETIRED */
	{ SNB, SPR, 0xd0, 0x82, WRITES, ANYWHERE },
	{ SNB, SPR, 0xd1, 0x04, READS, BIT(SIM_L3_HIT) },	/* MEM_LOAD_UOPS_RETIRED */
	{ SNB, SPR, 0xd1, 0x20, READS, MISSES },
	{ SNB, SPR, 0xd2, 0x04, READS, BIT(SIM_LOCAL_HITM) },	/* ..._LLC_HIT_RETIRED */
	{ SNB, SPR, 0xd2, 0x08, READS, BIT(SIM_L3_HIT) },
	{ SNB, SPR, 0xd3, 0x01, READS, BIT(SIM_LOCAL_DRAM) },	/* ..._LLC_MISS_RETIRED */
	{ SNB, BDW, 0xd3, 0x04, READS, BIT(SIM_REMOTE_DRAM) },
	{ SKL, SPR, 0xd3, 0x02, READS, BIT(SIM_REMOTE_DRAM) },
};

const struct core_chip *core_find_chip(void)
{
	if (model_machine.amd || model_machine.family != 6)
		return NULL;
	for (int i = 0; i < ARRAY_SIZE(chips); i++)
		if (chips[i].model == model_machine.model)
			return &chips[i];
	return NULL;
}

const struct core_constraint *core_find_constraint(uint16_t code)
{
	static const struct core_constraint offcore_on_2 = DISPUTED(0xb7, 0x4);
	uint8_t event = code, umask = code >> 8;

	if (event == 0xb7 && core_settings.offcore_on_counter_2)
		return &offcore_on_2;
	for (const struct core_constraint *row = core_chip->constraints; row->counters; row++)
		if (event >= row->first && event <= MAX(row->first, row->last) &&
		    (umask & row->umask_bits) == row->umask)
			return row;
	return NULL;
}

static bool offcore_matches(uint64_t mask, const struct sim_traffic *traffic)
{
	static const int request_bits[] = {
		[SIM_DATA_READ] = 0, [SIM_RFO] = 1, [SIM_IFETCH] = 2, [SIM_WRITEBACK] = 3,
		[SIM_PREFETCH_READ] = 4,
	};
	const struct core_response *response = &core_chip->responses[traffic->source];
	bool supplier = mask & BIT_ULL(response->supplier);
	bool any_response = mask & BIT_ULL(16);

	if (!(mask & BIT_ULL(request_bits[traffic->request])))
		return false;
	if (traffic->request == SIM_WRITEBACK && core_chip->level >= SKL)
		return false;
	if (core_chip->level <= WSM)
		return supplier;
	return any_response || (supplier && mask & BIT_ULL(response->snoop));
}

/* Does an event on a counter of @cpu see this traffic? */
bool core_sees_traffic(struct model_cpu *cpu, uint16_t code, const struct sim_traffic *traffic)
{
	const uint64_t *offcore = core_extra_owner(cpu)->offcore;
	enum core_level level = core_chip->level;
	uint8_t event = code, umask = code >> 8;

	if (code == CODE(level == SPR ? 0x2a : 0xb7, 0x01))
		return offcore_matches(offcore[0], traffic);
	if (code == CODE(level == SPR ? 0x2b : 0xbb, 0x01))
		return offcore_matches(offcore[1], traffic);
	for (int i = 0; i < ARRAY_SIZE(plain_events); i++) {
		const struct plain_event *row = &plain_events[i];

		if (level >= row->first && level <= row->last && event == row->event &&
		    (umask & row->umask) == row->umask &&
		    row->requests & BIT(traffic->request) && row->sources & BIT(traffic->source))
			return true;
	}
	return false;
}
