// SPDX-License-Identifier: GPL-2.0
/*
 * For LD_PRELOAD into "perf test 'AMD IBS sample period'". That case's two workloads,
 * code that rewrites itself and "perf bench", would take hours under emulation.
 * Each gives way to an announced loop; the case's requests and checks stay as they are.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi_ibs.h"
#include "sim.h"

/* Enough for several of the longest period, and to be throttled at the shortest. */
#define INSTRUCTIONS	(1ULL << 30)
#define MOST_INTERRUPTS	600

static void work(void)
{
	struct sim_op miss = {
		.address	= (uintptr_t)work,
		.data_address	= (uintptr_t)&miss,
		.flags		= SIM_OP_LOAD,
		.cycles		= 1,
		.data		= { 300, SIM_FROM_DRAM, 0, 0 },
		.fetch		= { 300, SIM_FROM_DRAM, 0, 0 },
	};
	struct sim_stream stream = { (uintptr_t)&miss, 1, INSTRUCTIONS, 0 };
	int interrupts = 0;

	do
		stream.left = sim_call(SIM_IBS_STREAM, &stream);
	while (stream.left && ++interrupts < MOST_INTERRUPTS);
}

/* The first workload returns at once if it cannot have its page. */
void *mmap64(void *address, size_t length, int protection, int flags, int fd, off64_t offset)
{
	if (protection != (PROT_READ | PROT_WRITE | PROT_EXEC))
		return (void *)syscall(SYS_mmap, address, length, protection, flags, fd, offset);
	work();
	return MAP_FAILED;
}

int system(const char *command)
{
	work();
	return 0;
}
