// SPDX-License-Identifier: GPL-2.0
/*
 * Sample one instruction of each kind, and print what its sample holds, for comparing
 * drivers. Of a raw record, only what the hardware calls valid is printed.
 */
#include <inttypes.h>
#include <stdio.h>

#include "lib/ibs.h"

#define PERIOD		0x1000

#define OP_RANDOM_COUNT	(0x7fUL << 32)
#define DATA_BRANCH	(1UL << 37)
#define ACCESS_LOAD	(1 << 0)
#define ACCESS_MISS	(1 << 7)
#define ACCESS_UNCACHED	(1 << 14)
#define ACCESS_LINEAR	(1 << 17)
#define ACCESS_PHYSICAL	(1 << 18)
#define ACCESS_LATENCY	(0xffffUL << 32)
#define ACCESS_REFILL	(0xffffUL << 48)

#define LOAD(more, ...)	{ .flags = SIM_OP_LOAD | (more), .data = { .latency = __VA_ARGS__ } }
#define STORE(...)	{ .flags = SIM_OP_STORE, .data = { .latency = __VA_ARGS__ } }
#define BRANCH(more)	{ .flags = SIM_OP_BRANCH | (more), .branch_target = 0x20000 }
#define FETCH(...)	{ .fetch = { .latency = __VA_ARGS__ } }

struct kind {
	const char *name;
	struct sim_op op;
};

/* TLB misses come last: erratum 718 would carry them into the others. */
static const struct kind ops[] = {
	{ "plain",		{} },
	{ "not_taken",		BRANCH(0) },
	{ "mispredicted",	BRANCH(SIM_OP_TAKEN | SIM_OP_MISPREDICTED) },
	{ "l1",			LOAD(0, 0, SIM_FROM_L1) },
	{ "l2",			LOAD(0, 14, SIM_FROM_L2) },
	{ "fill_buffer",	LOAD(0, 30, SIM_FROM_FILL_BUFFER) },
	{ "l3",			LOAD(0, 50, SIM_FROM_L3) },
	{ "l3_hitm",		LOAD(SIM_OP_HITM, 80, SIM_FROM_L3) },
	{ "peer_hitm",		LOAD(SIM_OP_HITM, 200, SIM_FROM_PEER_CACHE) },
	{ "remote_hitm",	LOAD(SIM_OP_HITM, 450, SIM_FROM_REMOTE_CACHE) },
	{ "dram",		LOAD(0, 300, SIM_FROM_DRAM) },
	{ "remote_dram",	LOAD(0, 500, SIM_FROM_REMOTE_DRAM) },
	{ "pmem",		LOAD(0, 900, SIM_FROM_PMEM) },
	{ "cxl",		LOAD(0, 700, SIM_FROM_CXL) },
	{ "io",			LOAD(0, 2000, SIM_FROM_IO) },
	{ "uncached",		LOAD(0, 600, SIM_FROM_UNCACHED) },
	{ "no_address",		LOAD(SIM_OP_NO_ADDRESS, 0, SIM_FROM_L1) },
	{ "prefetch",		LOAD(SIM_OP_PREFETCH, 310, SIM_FROM_DRAM) },
	{ "locked",		LOAD(SIM_OP_STORE | SIM_OP_LOCKED, 0, SIM_FROM_L1) },
	{ "store",		STORE(0, SIM_FROM_L1) },
	{ "store_miss",		STORE(0, SIM_FROM_DRAM) },
	{ "tlb_l2_hit",		LOAD(0, 0, SIM_FROM_L1, SIM_TLB_L2_HIT) },
	{ "tlb_miss",		LOAD(0, 0, SIM_FROM_L1, SIM_TLB_MISS) },
}, fetches[] = {
	{ "fetch",		{} },
	{ "fetch_huge",		FETCH(60, SIM_FROM_L3, SIM_TLB_L1_HIT, SIM_PAGE_2M) },
	{ "fetch_miss",		FETCH(350, SIM_FROM_DRAM, SIM_TLB_MISS) },
};

static uint64_t word;

static void print_op(const struct sample *sample)
{
	const uint64_t *raw = sample->raw;
	uint64_t access = raw[RAW_DATA3];
	bool missed = access & ACCESS_LOAD && access & ACCESS_MISS;

	printf(" source=%" PRIx64 " weight=%" PRIx64 " address=%d", sample->source, sample->weight,
	       sample->address == (uintptr_t)&word);
	printf(" raw=%" PRIx64 ",%" PRIx64 ",%" PRIx64, raw[RAW_CONTROL] & ~OP_RANDOM_COUNT,
	       raw[RAW_IP], raw[RAW_DATA]);
	printf(",%" PRIx64, missed || access & ACCESS_UNCACHED ? raw[RAW_DATA2] : 0);
	printf(",%" PRIx64, access & ~(missed ? 0 : ACCESS_LATENCY) &
			    ~(access & ACCESS_PHYSICAL ? 0 : ACCESS_REFILL));
	printf(",%d,%d", access & ACCESS_LINEAR && raw[RAW_LINEAR] == sample->address,
	       access & ACCESS_PHYSICAL && raw[RAW_PHYSICAL] == sample->physical);
	for (uint64_t i = RAW_TARGET; i < sample->raw_words; i++)
		printf(",%" PRIx64, i > RAW_TARGET || raw[RAW_DATA] & DATA_BRANCH ? raw[i] : 0);
}

static void print_fetch(const struct sample *sample)
{
	printf(" raw=%" PRIx64 ",%" PRIx64, sample->raw[0], sample->raw[1]);
	for (uint64_t i = 3; i < sample->raw_words; i++)
		printf(",%" PRIx64, sample->raw[i]);
}

static void dump(const char *spec, const struct kind *kinds, size_t count,
		 void (*print)(const struct sample *))
{
	struct sampler sampler = sampler_open(spec, PERF_SAMPLE_RAW | PERF_SAMPLE_ADDR |
					      PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC |
					      PERF_SAMPLE_WEIGHT_STRUCT);

	for (const struct kind *kind = kinds; kind < kinds + count; kind++) {
		struct sim_op op = kind->op;
		struct sample sample;

		op.data_address = (uintptr_t)&word;
		do
			run_loop(&op, 1, 4 * PERIOD);
		while (!next_sample(&sampler, &sample));
		/* The second, whose leg no switch of tasks is likely to have cut short. */
		next_sample(&sampler, &sample);
		printf("%s misc=%x ip=%" PRIx64 " period=%" PRIx64, kind->name,
		       sample.header->misc, sample.ip, sample.period);
		print(&sample);
		putchar('\n');
		if (kind == kinds)
			printf("%s_layout caps=%x words=%" PRIu64 "\n", kind->name, sample.caps,
			       sample.raw_words);
		drain(&sampler, NULL);
	}
	sampler_close(&sampler);
}

int main(void)
{
	word = 1;
	pin_to_cpu(0);
	dump("ibs_op/period=0x1000/", ops, ARRAY_SIZE(ops), print_op);
	dump("ibs_fetch/period=0x1000/", fetches, ARRAY_SIZE(fetches), print_fetch);
	return 0;
}
