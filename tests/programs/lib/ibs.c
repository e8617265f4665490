// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <x86intrin.h>

#include "ibs.h"
#include "sim.h"

#define RING_PAGES	128
/* PERF_REG_X86_SP and PERF_REG_X86_IP. */
#define REGISTERS	(1 << 7 | 1 << 8)

/* The driver throttles above 100,000 interrupts a second, or a quarter of the CPU. */
#define LEAST_GAP	12000
#define IDLE_FACTOR	5

struct sampler sampler_open(const char *spec, uint64_t type)
{
	struct perf_event_attr attr = event_attr(spec);
	struct sampler sampler = { .type = type };

	attr.sample_type = type | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
	attr.sample_regs_user = type & PERF_SAMPLE_REGS_USER ? REGISTERS : 0;
	attr.sample_regs_intr = type & PERF_SAMPLE_REGS_INTR ? REGISTERS : 0;
	attr.sample_stack_user = type & PERF_SAMPLE_STACK_USER ? 64 : 0;
	sampler.fd = event_open_attr(&attr, 0, -1, -1, 0);
	/* Older kernels let anyone ask for the kernel's call chain, so try that first. */
	if (sampler.fd < 0 && attr.exclude_kernel) {
		attr.exclude_callchain_kernel = 1;
		sampler.fd = event_open_attr(&attr, 0, -1, -1, 0);
	}
	if (sampler.fd < 0)
		err(1, "cannot open %s", spec);
	sampler.ring = ring_map(sampler.fd, RING_PAGES);
	return sampler;
}

void sampler_close(struct sampler *sampler)
{
	munmap(sampler->ring, (RING_PAGES + 1) * getpagesize());
	close(sampler->fd);
}

static const uint64_t *take_registers(const uint64_t **word)
{
	if (*(*word)++ == PERF_SAMPLE_REGS_ABI_NONE)
		return NULL;
	*word += 2;
	return *word - 2;
}

bool next_sample(struct sampler *sampler, struct sample *sample)
{
	const uint64_t *word = ring_next_sample(sampler->ring);
	uint64_t type = sampler->type;

	if (!word)
		return false;
	*sample = (struct sample){ .header = (const void *)(word - 1) };
	sample->ip = *word++;
	if (type & PERF_SAMPLE_ADDR)
		sample->address = *word++;
	sample->period = *word++;
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->depth = *word++;
		sample->chain = word;
		word += sample->depth;
	}
	if (type & PERF_SAMPLE_RAW) {
		sample->raw_words = (uint32_t)*word / sizeof(*word);
		sample->caps = *word++ >> 32;
		sample->raw = word;
		word += sample->raw_words;
	}
	if (type & PERF_SAMPLE_REGS_USER)
		sample->user_regs = take_registers(&word);
	if (type & PERF_SAMPLE_STACK_USER)
		word += *word ? *word / sizeof(*word) + 2 : 1;
	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		sample->weight = *word++;
	if (type & PERF_SAMPLE_DATA_SRC)
		sample->source = *word++;
	if (type & PERF_SAMPLE_REGS_INTR)
		take_registers(&word);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		sample->physical = *word;
	return true;
}

struct totals drain(struct sampler *sampler, uint64_t at[SIM_MAX_BODY])
{
	struct totals totals = { .least = UINT64_MAX };
	struct sample sample;

	while (next_sample(sampler, &sample)) {
		totals.samples++;
		totals.periods += sample.period;
		totals.least = MIN(totals.least, sample.period);
		totals.most = MAX(totals.most, sample.period);
		if (at && sample.ip - USER_TEXT < SIM_MAX_BODY)
			at[sample.ip - USER_TEXT] += sample.period;
	}
	return totals;
}

void execute(uint64_t count)
{
	count = count / 2 + 1;
	asm volatile("1: dec %0; jnz 1b" : "+r"(count));
}

void fill_in(struct sim_op *body, int length)
{
	for (int i = 0; i < length; i++) {
		body[i].address = body[i].address ?: USER_TEXT + (uint64_t)i;
		body[i].cycles = body[i].cycles ?: 1;
	}
}

void run_loop(struct sim_op *body, int length, uint64_t repeats)
{
	struct sim_stream stream = { (uintptr_t)body, length, repeats, 0 };

	fill_in(body, length);
	do {
		uint64_t start = __rdtsc(), before = stream.left, end;

		stream.left = sim_call(SIM_IBS_STREAM, &stream);
		/* A late NMI may be waiting for us to enter the kernel. */
		if (stream.left == before && before)
			getppid();
		end = start + MAX(LEAST_GAP, IDLE_FACTOR * (__rdtsc() - start));
		while (__rdtsc() < end)
			execute(LEAST_GAP / 4);
	} while (stream.left);
}

void run_plain(int length, uint64_t repeats)
{
	static struct sim_op body[SIM_MAX_BODY];

	run_loop(body, length, repeats);
}

bool has_file(const char *pmu, const char *name)
{
	return read_line("/sys/bus/event_source/devices/%s/%s", pmu, name);
}

bool has_current_count(void)
{
	return has_file("ibs_op", "format/cnt_ctl");
}

static void reset_setting(int status, void *name)
{
	(void)status;
	sim_set(name, SIM_ALL_CPUS, 0);
}

void set_until_exit(const char *name, uint64_t value)
{
	sim_set(name, SIM_ALL_CPUS, value);
	on_exit(reset_setting, (void *)name);
}
