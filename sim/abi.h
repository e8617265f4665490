/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a guest program talks to the model: CPUID with EAX = SIM_LEAF, ECX = a
 * call and RSI = the address of its argument, which must be paged in. The
 * result comes back in EDX:EAX. Test programs use this; the driver never does.
 */
#ifndef SIM_ABI_H
#define SIM_ABI_H

#include <stdint.h>

#define SIM_LEAF	0x4f554d50
#define SIM_SIGNATURE	0x6c65646f6d756d70ULL

enum sim_call {
	SIM_PROBE,		/* no argument; returns SIM_SIGNATURE */
	SIM_GET,		/* struct sim_value; returns the value */
	SIM_SET,		/* struct sim_value */
	SIM_STATE,		/* struct sim_buffer; returns the length of the text */
	SIM_TRAFFIC,		/* struct sim_traffic */
	SIM_CORE_CALLS = 0x100,	/* abi_core.h */
	SIM_UNCORE_CALLS = 0x200, /* abi_uncore.h */
	SIM_IBS_CALLS = 0x300,	/* abi_ibs.h */
};

#define SIM_ALL_CPUS	(-1)

/* A tally or a setting, by name. An unknown name fails the run. */
struct sim_value {
	char name[48];
	int64_t cpu;		/* for what is kept per CPU; or SIM_ALL_CPUS */
	uint64_t value;
};

/* Receives every control register that is not at its reset value, a line each. */
struct sim_buffer {
	uint64_t address;
	uint64_t size;
};

enum sim_request {
	SIM_DATA_READ,
	SIM_RFO,
	SIM_IFETCH,
	SIM_WRITEBACK,
	SIM_PREFETCH_READ,
};

enum sim_source {
	SIM_L3_HIT,
	SIM_LOCAL_HITM,		/* modified in another core of this socket */
	SIM_REMOTE_HITM,	/* modified in another socket */
	SIM_REMOTE_FORWARD,	/* clean in another socket */
	SIM_LOCAL_DRAM,
	SIM_REMOTE_DRAM,	/* of the next socket */
};

/* Consecutive 64-byte lines that left the calling core's L2, at its current ring. */
struct sim_traffic {
	uint32_t request;
	uint32_t source;
	uint64_t lines;
	uint64_t address;
};

#endif /* SIM_ABI_H */
