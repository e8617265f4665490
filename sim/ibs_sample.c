// SPDX-License-Identifier: GPL-2.0
/*
 * What a tagged fetch or op leaves in the data registers. Whatever a sample marks
 * invalid is not written, and so keeps the value of an older one.
 */
#include "qemu/osdep.h"
#include "ibs.h"

#define FETCH_LATENCY_SHIFT	32
#define FETCH_COMPLETE		BIT_ULL(50)
#define FETCH_CACHE_MISS	BIT_ULL(51)
#define FETCH_PHYSICAL_VALID	BIT_ULL(52)
#define FETCH_PAGE_SHIFT	53
#define FETCH_L1_TLB_MISS	BIT_ULL(55)
#define FETCH_L2_TLB_MISS	BIT_ULL(56)
#define FETCH_L2_MISS		BIT_ULL(58)
#define FETCH_OP_CACHE_MISS	BIT_ULL(60)
#define FETCH_L3_MISS		BIT_ULL(61)
#define FETCH_STATUS		(MAKE_64BIT_MASK(32, 16) | MAKE_64BIT_MASK(50, 7) | \
				 FETCH_L2_MISS | FETCH_OP_CACHE_MISS | FETCH_L3_MISS)

#define DATA_TAG_TO_RETIRE_SHIFT 16
#define DATA_RETURN		BIT_ULL(34)
#define DATA_TAKEN		BIT_ULL(35)
#define DATA_MISPREDICTED	BIT_ULL(36)
#define DATA_BRANCH		BIT_ULL(37)
#define DATA_RIP_INVALID	BIT_ULL(38)

#define DATA2_REMOTE		BIT_ULL(4)
#define DATA2_OWNED		BIT_ULL(5)
#define DATA2_SOURCE_HIGH_SHIFT	6

#define DATA3_LOAD		BIT_ULL(0)
#define DATA3_STORE		BIT_ULL(1)
#define DATA3_L1_TLB_MISS	BIT_ULL(2)
#define DATA3_L2_TLB_MISS	BIT_ULL(3)
#define DATA3_PAGE_SHIFT	4
#define DATA3_L2_TLB_2M		BIT_ULL(6)
#define DATA3_CACHE_MISS	BIT_ULL(7)
#define DATA3_UNCACHED		BIT_ULL(14)
#define DATA3_LOCKED		BIT_ULL(15)
#define DATA3_FILL_BUFFER	BIT_ULL(16)
#define DATA3_LINEAR_VALID	BIT_ULL(17)
#define DATA3_PHYSICAL_VALID	BIT_ULL(18)
#define DATA3_L2_TLB_1G		BIT_ULL(19)
#define DATA3_L2_MISS		BIT_ULL(20)
#define DATA3_PREFETCH		BIT_ULL(21)
#define DATA3_EIGHT_BYTES	(4ULL << 22)
#define DATA3_OPEN_REQUESTS	MAKE_64BIT_MASK(26, 6)
#define DATA3_LATENCY_SHIFT	32
#define DATA3_LATENCY		MAKE_64BIT_MASK(DATA3_LATENCY_SHIFT, 16)
#define DATA3_REFILL_SHIFT	48
#define DATA3_ERRATUM_718	(DATA3_L2_TLB_MISS | DATA3_L2_TLB_2M | DATA3_L2_TLB_1G)

/* OpData2 before Zen 4, and from then on. */
static const struct source {
	uint8_t before, zen4;
	bool remote, cache;
} sources[SIM_LEVELS] = {
	[SIM_FROM_L3]		= { 2, 1, .cache = true },
	[SIM_FROM_PEER_CACHE]	= { 2, 2, .cache = true },
	[SIM_FROM_REMOTE_CACHE]	= { 4, 5, .cache = true, .remote = true },
	[SIM_FROM_DRAM]		= { 3, 3 },
	[SIM_FROM_REMOTE_DRAM]	= { 3, 3, .remote = true },
	[SIM_FROM_PMEM]		= { 3, 6 },
	[SIM_FROM_CXL]		= { 3, 8 },
	[SIM_FROM_IO]		= { 7, 7 },
	/* Means nothing, and so must not be believed. */
	[SIM_FROM_UNCACHED]	= { 3, 3 },
};

static const uint64_t refill_cycles[] = { [SIM_TLB_L2_HIT] = 7, [SIM_TLB_MISS] = 90 };

static uint64_t bit_if(uint64_t bit, bool condition)
{
	return condition ? bit : 0;
}

static bool translate(struct ibs *ibs, uint64_t linear, enum ibs_register physical)
{
	hwaddr page = cpu_get_phys_page_debug(CPU(ibs->cpu->x86), linear & TARGET_PAGE_MASK);

	if (page == -1)
		return false;
	ibs->reg[physical] = page | (linear & ~TARGET_PAGE_MASK);
	return true;
}

static uint64_t fetch_status(const struct sim_access *fetch)
{
	bool missed = fetch->level != SIM_FROM_L1, zen4 = ibs_has(IBS_CAP_ZEN4);

	return FETCH_COMPLETE | (uint64_t)fetch->latency << FETCH_LATENCY_SHIFT |
	       bit_if(FETCH_CACHE_MISS, missed != amd_has(AMD_ERRATUM_1238)) |
	       bit_if(FETCH_L1_TLB_MISS, fetch->tlb != SIM_TLB_L1_HIT) |
	       bit_if(FETCH_L2_TLB_MISS, fetch->tlb == SIM_TLB_MISS) |
	       bit_if(FETCH_L2_MISS, fetch->level > SIM_FROM_L2 && amd_has(AMD_MISS_DETAIL)) |
	       bit_if(FETCH_OP_CACHE_MISS, missed && zen4) |
	       bit_if(FETCH_L3_MISS, fetch->level > SIM_FROM_L3 && zen4);
}

void ibs_record_fetch(struct ibs *ibs, const struct sim_op *op)
{
	bool lost = op->flags & SIM_OP_AFTER_IDLE && amd_has(AMD_ERRATUM_1197);
	uint64_t page = op->fetch.page;

	ibs->reg[FETCH_CTL] &= ~FETCH_STATUS;
	ibs->reg[FETCH_LINEAR] = lost ? 0 : op->address;
	if (op->flags & SIM_OP_FETCH_ABORTED)
		return;
	ibs->reg[FETCH_CTL] |= fetch_status(&op->fetch);
	ibs->reg[FETCH_EXTENDED] = refill_cycles[op->fetch.tlb];
	/* There, code 1 is a 16 KiB page. */
	if (amd_has(AMD_ERRATUM_1347) && page != SIM_PAGE_4K)
		page++;
	if (translate(ibs, op->address, FETCH_PHYSICAL))
		ibs->reg[FETCH_CTL] |= FETCH_PHYSICAL_VALID | page << FETCH_PAGE_SHIFT;
}

static uint64_t data_source(enum sim_level level, bool modified)
{
	const struct source *source = &sources[level];
	uint64_t code = ibs_has(IBS_CAP_ZEN4) ? source->zen4 : source->before;

	return (code & 7) | code >> 3 << DATA2_SOURCE_HIGH_SHIFT |
	       bit_if(DATA2_REMOTE, source->remote) |
	       bit_if(DATA2_OWNED, source->cache && modified == amd_has(AMD_WRONG_HIT_STATE));
}

static uint64_t tlb_status(const struct sim_access *data)
{
	uint64_t status = bit_if(DATA3_L1_TLB_MISS, data->tlb != SIM_TLB_L1_HIT) |
			  bit_if(DATA3_L2_TLB_MISS, data->tlb == SIM_TLB_MISS);

	if (amd_has(AMD_MISS_DETAIL))
		status |= refill_cycles[data->tlb] << DATA3_REFILL_SHIFT;
	/* The older "L1 TLB hit 2M" and "1G" bits happen to spell the page size. */
	if (ibs_has(IBS_CAP_PAGE_SIZE) || data->tlb == SIM_TLB_L1_HIT)
		status |= data->page << DATA3_PAGE_SHIFT;
	else if (data->tlb == SIM_TLB_L2_HIT)
		status |= bit_if(DATA3_L2_TLB_2M, data->page == SIM_PAGE_2M) |
			  bit_if(DATA3_L2_TLB_1G, data->page == SIM_PAGE_1G);
	return status;
}

/* Returns OpData3, and fills in the registers that it makes valid. */
static uint64_t record_access(struct ibs *ibs, const struct sim_op *op)
{
	enum sim_level level = op->data.level;
	uint64_t status = bit_if(DATA3_LOAD, op->flags & SIM_OP_LOAD) |
			  bit_if(DATA3_STORE, op->flags & SIM_OP_STORE) |
			  bit_if(DATA3_LOCKED, op->flags & SIM_OP_LOCKED) |
			  bit_if(DATA3_CACHE_MISS, level != SIM_FROM_L1) |
			  bit_if(DATA3_FILL_BUFFER, level == SIM_FROM_FILL_BUFFER) |
			  bit_if(DATA3_UNCACHED, level >= SIM_FROM_IO);

	if (amd_has(AMD_MISS_DETAIL))
		status |= DATA3_EIGHT_BYTES | bit_if(DATA3_L2_MISS, level > SIM_FROM_L2) |
			  bit_if(DATA3_PREFETCH, op->flags & SIM_OP_PREFETCH);
	if (!(op->flags & SIM_OP_NO_ADDRESS)) {
		ibs->reg[OP_LINEAR] = op->data_address;
		status |= DATA3_LINEAR_VALID | tlb_status(&op->data);
		if (translate(ibs, op->data_address, OP_PHYSICAL))
			status |= DATA3_PHYSICAL_VALID;
	}
	if (status & DATA3_LOAD)
		ibs->reg[OP_DATA2] = data_source(level, op->flags & SIM_OP_HITM);
	if (amd_has(AMD_ERRATUM_1293) && status & (DATA3_FILL_BUFFER | DATA3_PREFETCH)) {
		status = (status & ~DATA3_L2_MISS) | DATA3_OPEN_REQUESTS;
		ibs->reg[OP_DATA2] = data_source(SIM_FROM_REMOTE_CACHE, true);
	}
	return status;
}

void ibs_record_op(struct ibs *ibs, const struct sim_op *op)
{
	uint64_t tag_to_retire = MIN((uint64_t)op->cycles + op->data.latency, UINT16_MAX);
	uint64_t data = tag_to_retire << DATA_TAG_TO_RETIRE_SHIFT | 1;
	uint64_t *data3 = &ibs->reg[OP_DATA3];

	if (op->flags & SIM_OP_RIP_INVALID && ibs_has(IBS_CAP_RIP_INVALID))
		data |= DATA_RIP_INVALID;
	else
		ibs->reg[OP_RIP] = op->address;
	if (op->flags & SIM_OP_BRANCH) {
		data |= DATA_BRANCH | bit_if(DATA_TAKEN, op->flags & SIM_OP_TAKEN) |
			bit_if(DATA_MISPREDICTED, op->flags & SIM_OP_MISPREDICTED) |
			bit_if(DATA_RETURN, op->flags & SIM_OP_RETURN);
		ibs->reg[OP_TARGET] = op->branch_target;
	}
	ibs->reg[OP_DATA] = data;

	*data3 &= DATA3_LATENCY | bit_if(DATA3_ERRATUM_718, amd_has(AMD_ERRATUM_718));
	if (op->flags & (SIM_OP_LOAD | SIM_OP_STORE))
		*data3 |= record_access(ibs, op);
	if (*data3 & DATA3_LOAD && *data3 & DATA3_CACHE_MISS)
		*data3 = deposit64(*data3, DATA3_LATENCY_SHIFT, 16, op->data.latency);
}
