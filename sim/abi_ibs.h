/* SPDX-License-Identifier: GPL-2.0 */
/* How a guest program tells the IBS model what it executes. */
#ifndef SIM_ABI_IBS_H
#define SIM_ABI_IBS_H

#include "abi.h"

enum sim_ibs_call {
	/*
	 * struct sim_stream. Runs up to the next sample, whose NMI is taken on
	 * return, and returns the cycles that are left:
	 *
	 *	do
	 *		stream.left = sim_call(SIM_IBS_STREAM, &stream);
	 *	while (stream.left);
	 *
	 * The stream stands still while a late NMI is on its way.
	 */
	SIM_IBS_STREAM = SIM_IBS_CALLS,
};

/* What served an access. Those after SIM_FROM_L3 missed the L3. */
enum sim_level {
	SIM_FROM_L1,
	SIM_FROM_L2,
	SIM_FROM_FILL_BUFFER,	/* joined a miss that was under way */
	SIM_FROM_L3,
	SIM_FROM_PEER_CACHE,	/* of another core complex in this node */
	SIM_FROM_REMOTE_CACHE,
	SIM_FROM_DRAM,
	SIM_FROM_REMOTE_DRAM,
	SIM_FROM_PMEM,		/* DRAM, before Zen 4 */
	SIM_FROM_CXL,		/* likewise */
	SIM_FROM_IO,
	SIM_FROM_UNCACHED,
	SIM_LEVELS
};

enum sim_tlb {
	SIM_TLB_L1_HIT,
	SIM_TLB_L2_HIT,
	SIM_TLB_MISS,
};

enum sim_page {
	SIM_PAGE_4K,
	SIM_PAGE_2M,
	SIM_PAGE_1G,
};

/* All zero is a hit in the L1 and its TLB. The guest's page tables give the physical address. */
struct sim_access {
	uint16_t latency;
	uint8_t level;
	uint8_t tlb;
	uint8_t page;
};

enum sim_op_flag {
	SIM_OP_LOAD		= 1 << 0,
	SIM_OP_STORE		= 1 << 1,
	SIM_OP_LOCKED		= 1 << 2,
	SIM_OP_PREFETCH		= 1 << 3,	/* with SIM_OP_LOAD */
	SIM_OP_HITM		= 1 << 4,	/* the cache that served it had modified the line */
	SIM_OP_NO_ADDRESS	= 1 << 5,	/* the data address was not captured */
	SIM_OP_BRANCH		= 1 << 6,
	SIM_OP_TAKEN		= 1 << 7,
	SIM_OP_MISPREDICTED	= 1 << 8,
	SIM_OP_RETURN		= 1 << 9,
	SIM_OP_RIP_INVALID	= 1 << 10,	/* where the processor can say so */
	SIM_OP_FETCH_ABORTED	= 1 << 11,
	SIM_OP_AFTER_IDLE	= 1 << 12,	/* fetched on waking from CC6 */
};

/* An instruction: one fetch and one op. */
struct sim_op {
	uint64_t address;
	uint64_t data_address;
	uint64_t branch_target;
	uint32_t cycles;	/* until the next op; at least 1 */
	uint32_t flags;
	struct sim_access data;
	struct sim_access fetch;
};

#define SIM_MAX_BODY	256

/* A loop that the calling CPU runs. */
struct sim_stream {
	uint64_t body;		/* the address of @length struct sim_op, paged in */
	uint64_t length;
	uint64_t repeats;
	uint64_t left;		/* 0 at first, then what the last call returned */
};

/* The setting ibs_nmi_hold: what a sample's NMI waits for. Clearing En always ends the wait. */
enum sim_nmi_hold {
	SIM_HOLD_NONE,
	SIM_HOLD_ANNOUNCEMENT,
	SIM_HOLD_STOP,
	SIM_HOLD_RING_CHANGE,
	SIM_HOLD_OTHER_ENGINE,
};

#endif /* SIM_ABI_IBS_H */
