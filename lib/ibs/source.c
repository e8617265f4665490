// SPDX-License-Identifier: GPL-2.0
/* From what IBS tells of a load or a store to perf's data source. */
#include "ibs.h"

#define HIT(level)	(PERF_MEM_S(LVL, level) | PERF_MEM_S(LVL, HIT))
#define KIND(number)	PERF_MEM_S(LVLNUM, number)
#define AWAY(hops)	(PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(HOPS, hops))

#define FAR_CACHE	(HIT(REM_CCE2) | KIND(ANY_CACHE) | AWAY(1))
#define DRAM		{ HIT(LOC_RAM) | KIND(RAM), HIT(REM_RAM1) | KIND(RAM) | AWAY(1) }

/* A value of DataSrc. */
struct supplier {
	u64 level;
	/* In its place if RmtNode is set; 0 where that bit has no say. */
	u64 remote_level;
	/* CacheHitSt tells whether the line was modified. */
	bool snooped;
};

static const struct supplier node_suppliers[] = {
	[IBS_DATA_SRC_LOC_CACHE]	= { HIT(L3) | HIT(REM_CCE1) | KIND(ANY_CACHE) |
					    PERF_MEM_S(HOPS, 0), .snooped = true },
	[IBS_DATA_SRC_DRAM]		= DRAM,
	[IBS_DATA_SRC_REM_CACHE]	= { FAR_CACHE },
	[IBS_DATA_SRC_IO]		= { HIT(IO) | KIND(IO) },
};

static const struct supplier zen4_suppliers[] = {
	[IBS_DATA_SRC_EXT_LOC_CACHE]	  = { HIT(L3) | KIND(L3), .snooped = true },
	[IBS_DATA_SRC_EXT_NEAR_CCX_CACHE] = { HIT(REM_CCE1) | KIND(ANY_CACHE) | AWAY(0),
					      .snooped = true },
	[IBS_DATA_SRC_EXT_DRAM]		  = DRAM,
	[IBS_DATA_SRC_EXT_FAR_CCX_CACHE]  = { FAR_CACHE, .snooped = true },
	[IBS_DATA_SRC_EXT_PMEM]		  = { KIND(PMEM), KIND(PMEM) | AWAY(1) },
	[IBS_DATA_SRC_EXT_IO]		  = { HIT(IO) | KIND(IO) },
	[IBS_DATA_SRC_EXT_EXT_MEM]	  = { KIND(CXL), KIND(CXL) | AWAY(1) },
};

static const struct supplier *find_supplier(union ibs_op_data2 source)
{
	unsigned int code = source.data_src_lo;

	if (!(pmux_ibs.caps & IBS_CAPS_ZEN4))
		return &node_suppliers[code];
	code |= source.data_src_hi << 3;
	return &zen4_suppliers[code < ARRAY_SIZE(zen4_suppliers) ? code : 0];
}

static u64 level_and_snoop(union ibs_op_data3 access, union ibs_op_data2 source)
{
	const struct supplier *supplier = find_supplier(source);
	u64 snoop = PERF_MEM_S(SNOOP, NA);

	/* The miss bits of an uncached access mean nothing. */
	if (access.dc_uc_mem_acc)
		return snoop | (source.data_src_lo == IBS_DATA_SRC_IO ? HIT(IO) | KIND(IO) :
									HIT(UNC) | KIND(UNC));
	if (!access.dc_miss)
		return snoop | HIT(L1) | KIND(L1);
	if (ibs_surely_hit_l2(access))
		return snoop | HIT(L2) | KIND(L2);

	if (supplier->snooped && !source.cache_hit_st &&
	    !(pmux_ibs.quirks & IBS_NO_CACHE_HIT_STATE))
		snoop = PERF_MEM_S(SNOOP, HITM);
	if (supplier->remote_level && source.rmt_node && !(pmux_ibs.quirks & IBS_NO_RMT_NODE))
		return snoop | supplier->remote_level;
	if (supplier->level)
		return snoop | supplier->level;

	if (access.dc_miss_no_mab_alloc)
		return snoop | HIT(LFB) | KIND(LFB);
	/* The northbridge never saw this load. */
	if (pmux_ibs.quirks & IBS_NO_L2_MISS && access.ld_op && !source.data_src_lo)
		return snoop | HIT(L2) | KIND(L2);
	return snoop | PERF_MEM_S(LVL, NA) | KIND(NA);
}

static u64 translation(union ibs_op_data3 access)
{
	if (!access.dc_lin_addr_valid ||
	    (pmux_ibs.caps & IBS_CAPS_OPDTLBPGSIZE && !access.dc_phy_addr_valid))
		return PERF_MEM_S(TLB, NA);
	if (!access.dc_l1tlb_miss)
		return PERF_MEM_S(TLB, L1) | PERF_MEM_S(TLB, HIT);
	return PERF_MEM_S(TLB, L2) |
	       (access.dc_l2tlb_miss ? PERF_MEM_S(TLB, MISS) : PERF_MEM_S(TLB, HIT));
}

/* @source is zero unless ibs_has_source(). */
u64 pmux_ibs_data_source(union ibs_op_data3 access, union ibs_op_data2 source)
{
	return (access.ld_op ? PERF_MEM_S(OP, LOAD) : PERF_MEM_S(OP, STORE)) |
	       (access.dc_locked_op ? PERF_MEM_S(LOCK, LOCKED) : PERF_MEM_S(LOCK, NA)) |
	       level_and_snoop(access, source) | translation(access);
}
