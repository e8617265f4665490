/* SPDX-License-Identifier: GPL-2.0 */
/* What the IBS test programs share: announced loops, and samples taken apart. */
#ifndef TESTS_IBS_H
#define TESTS_IBS_H

#include "abi_ibs.h"
#include "check.h"
#include "event.h"

/* Where announced instructions claim to be. */
#define USER_TEXT	0x10000
#define KERNEL_TEXT	0xffffffff81000100
#define KERNEL_DATA	0xffff888000001000

/* The words of a raw op record. */
enum { RAW_CONTROL, RAW_IP, RAW_DATA, RAW_DATA2, RAW_DATA3, RAW_LINEAR, RAW_PHYSICAL, RAW_TARGET };

/* A sampling event of this task, with its ring buffer. */
struct sampler {
	int fd;
	uint64_t type;
	struct perf_event_mmap_page *ring;
};

/* Pointers are good until the next sample is read. Registers are SP and IP, or NULL. */
struct sample {
	const struct perf_event_header *header;
	uint64_t ip, address, period, weight, source, physical;
	uint64_t depth, raw_words;
	const uint64_t *chain, *raw, *user_regs;
	uint32_t caps;
};

struct totals {
	uint64_t samples, periods, least, most;
};

/* Every sample has IP and PERIOD, beside @type. */
struct sampler sampler_open(const char *spec, uint64_t type);
void sampler_close(struct sampler *sampler);
bool next_sample(struct sampler *sampler, struct sample *sample);

/* Consume all samples. If @at is not NULL, add each period to at[ip - USER_TEXT]. */
struct totals drain(struct sampler *sampler, uint64_t at[SIM_MAX_BODY]);

/* Give the instructions that have none an address, USER_TEXT + their index, and a cycle. */
void fill_in(struct sim_op *body, int length);

/* Announce a loop, slowly enough not to be throttled. */
void run_loop(struct sim_op *body, int length, uint64_t repeats);

/* The same, for a loop of @length plain instructions. */
void run_plain(int length, uint64_t repeats);

/* As fast as it goes: about @count instructions really run, and none is announced. */
void execute(uint64_t count);

bool has_file(const char *pmu, const char *name);

/* Family 10h revision B cannot tell how far it has counted. */
bool has_current_count(void);

/* Change a setting of the model until this process exits. */
void set_until_exit(const char *name, uint64_t value);

#endif /* TESTS_IBS_H */
