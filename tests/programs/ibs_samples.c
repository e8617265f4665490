// SPDX-License-Identifier: GPL-2.0
/* What an IBS sample holds, and what it must not. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <string.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "sim.h"

#define OP_RIP_INVALID		(1ULL << 38)
#define ACCESS_L2_TLB_BITS	(1 << 3 | 1 << 6 | 1 << 19)
#define CAPS_RIP_CHECK		(1 << 7)

#define EVERYTHING	(PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | \
			 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR | \
			 PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC)

static uint64_t word = 1;

enum { PLAIN, USER_LOAD, IN_KERNEL, BAD_RIP, KERNEL_LOAD, INTO_KERNEL, LAST, MIXED };

static void run_mixed(uint64_t repeats)
{
	struct sim_op body[MIXED] = {
		[USER_LOAD]	= { .data_address = (uintptr_t)&word, .flags = SIM_OP_LOAD },
		[IN_KERNEL]	= { KERNEL_TEXT, KERNEL_DATA, .flags = SIM_OP_LOAD,
				    .data = { 777, SIM_FROM_DRAM } },
		[BAD_RIP]	= { .flags = SIM_OP_RIP_INVALID },
		[KERNEL_LOAD]	= { .data_address = KERNEL_DATA, .flags = SIM_OP_LOAD },
		[INTO_KERNEL]	= { .branch_target = KERNEL_TEXT,
				    .flags = SIM_OP_BRANCH | SIM_OP_TAKEN },
	};

	word++;
	run_loop(body, MIXED, repeats);
}

static int mode_of(const struct sample *sample)
{
	return sample->header->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static bool is_exact(const struct sample *sample)
{
	return sample->header->misc & PERF_RECORD_MISC_EXACT_IP;
}

/* Small negative numbers and the marks in a call chain are none. */
static bool is_kernel_address(uint64_t value)
{
	return value >= 0xffff800000000000 && value < (uint64_t)PERF_CONTEXT_MAX;
}

static void tagged_ip(void)
{
	struct sampler sampler = sampler_open("ibs_op/period=1024/", PERF_SAMPLE_RAW);
	uint64_t wrong = 0, inexact = 0, kernel = 0;
	struct sample sample = {};

	run_mixed(100 * 1024);
	while (next_sample(&sampler, &sample)) {
		bool announced = sample.ip - USER_TEXT < MIXED || sample.ip == KERNEL_TEXT;

		wrong += is_exact(&sample) != announced;
		wrong += is_exact(&sample) == !!(sample.raw[RAW_DATA] & OP_RIP_INVALID);
		wrong += (mode_of(&sample) == PERF_RECORD_MISC_USER) == (sample.ip == KERNEL_TEXT);
		inexact += !is_exact(&sample);
		kernel += sample.ip == KERNEL_TEXT;
	}
	check_equal(0, wrong, "samples have the tag's address and ring, and are marked exact");
	check_between(55, 145, kernel, "a tag in the kernel is the kernel's");
	if (sample.caps & CAPS_RIP_CHECK)
		check_between(55, 145, inexact, "an invalid address gives way to the NMI's");
}

static void rings_with(const char *spec, int mode, uint64_t expected)
{
	struct sampler sampler = sampler_open(spec, 0);
	uint64_t wrong = 0, sum = 0;
	struct sample sample;

	run_mixed(200 * 1024);
	while (next_sample(&sampler, &sample)) {
		wrong += mode_of(&sample) != mode || sample.period != 1024;
		sum += sample.period;
	}
	check_equal(0, wrong, "%s: samples are of that ring, and stand for one period", spec);
	check_between(expected - 60, expected + 60, sum / 1024, "%s: it gets its share", spec);
	check_equal(sum, event_count(sampler.fd), "%s: the count tells no more than they", spec);
	sampler_close(&sampler);
}

static void rings(void)
{
	rings_with("ibs_op/period=1024/u", PERF_RECORD_MISC_USER, 1200);
	rings_with("ibs_op/period=1024/k", PERF_RECORD_MISC_KERNEL, 200);
	rings_with("ibs_op/swfilt,period=1024/u", PERF_RECORD_MISC_USER, 1200);
	rings_with("ibs_fetch/period=1024/u", PERF_RECORD_MISC_USER, 1200);
	rings_with("ibs_fetch/period=1024/k", PERF_RECORD_MISC_KERNEL, 200);
}

static uint64_t physical_address(const void *address)
{
	uint64_t page = getpagesize(), entry = 0;
	int fd = open("/proc/self/pagemap", O_RDONLY);

	if (pread(fd, &entry, sizeof(entry), (uintptr_t)address / page * sizeof(entry)) < 0)
		exit(1);
	close(fd);
	return (entry & ((1ULL << 55) - 1)) * page + (uintptr_t)address % page;
}

static void addresses(void)
{
	struct sampler sampler = sampler_open("ibs_op/period=1024/", PERF_SAMPLE_ADDR |
					      PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_RAW);
	uint64_t loads = 0, wrong = 0, stale = 0, physical;
	struct sample sample;

	run_mixed(30 * 1024);
	physical = physical_address(&word);
	while (next_sample(&sampler, &sample)) {
		if (sample.ip == USER_TEXT + USER_LOAD) {
			loads++;
			wrong += sample.address != (uintptr_t)&word;
			wrong += sample.physical != physical;
			wrong += sample.raw[RAW_PHYSICAL] != physical;
		} else if (sample.ip == USER_TEXT + PLAIN) {
			stale += sample.address || sample.physical || sample.raw[RAW_DATA3];
			for (uint64_t i = RAW_LINEAR; i < sample.raw_words; i++)
				stale += !!sample.raw[i];
		}
	}
	check(loads && !wrong, "a load has its linear and physical address");
	check_equal(0, stale, "other ops have nothing of an earlier one's");
}

static noinline uint64_t make_system_calls(int count)
{
	while (count--)
		getppid();
	return (uintptr_t)__builtin_return_address(0);
}

/* The tag is real, and the NMI is so late that it often finds another function, or ring. */
static void skid(void)
{
	set_until_exit("ibs_nmi_delay", 60);
	set_until_exit("ibs_free_running", 1);
}

static void kernel_chains(void)
{
	uint64_t samples = 0, whole = 0, outermost[1024], most = 0;
	struct sampler sampler = sampler_open("ibs_op/period=20000/k", PERF_SAMPLE_CALLCHAIN);
	struct sample sample;

	skid();
	make_system_calls(40000);
	set_until_exit("ibs_free_running", 0);
	while (samples < ARRAY_SIZE(outermost) && next_sample(&sampler, &sample)) {
		uint64_t depth = 1;

		while (depth < sample.depth && sample.chain[depth] != (uint64_t)PERF_CONTEXT_USER)
			depth++;
		whole += sample.chain[0] == (uint64_t)PERF_CONTEXT_KERNEL && depth < sample.depth;
		if (depth > 2)
			outermost[samples++] = sample.chain[depth - 1];
	}
	for (uint64_t i = 0; i < samples; i++) {
		uint64_t same = 0;

		for (uint64_t j = 0; j < samples; j++)
			same += outermost[i] == outermost[j];
		most = same > most ? same : most;
	}
	check_between(whole / 3 + 20, whole, samples, "the kernel's call chains have callers");
	check_between(samples * 9 / 10, samples, most, "and unwind to the system call's entry");
}

static noinline uint64_t run_in_a_frame(void)
{
	run_plain(7, 10 * 1024);
	return (uintptr_t)__builtin_return_address(0);
}

static bool kernel_is_6_1(void)
{
	struct utsname name;

	return !uname(&name) && !strncmp(name.release, "6.1.", 4);
}

static void user_chains_with(uint64_t type, const char *when)
{
	struct sampler sampler = sampler_open("ibs_op/period=1024/", type);
	uint64_t caller = run_in_a_frame(), samples = 0, right = 0, tagged = 0;
	struct sample sample;

	while (next_sample(&sampler, &sample)) {
		samples++;
		tagged += is_exact(&sample) && sample.ip - USER_TEXT < 7;
		if (sample.user_regs)
			right += sample.user_regs[1] - USER_TEXT >= 7 &&
				 !is_kernel_address(sample.user_regs[0]);
		for (uint64_t i = 0; i < sample.depth; i++)
			right += sample.chain[i] == caller &&
				 sample.chain[0] == (uint64_t)PERF_CONTEXT_USER;
	}
	check(samples && right == samples, "%s unwinds when the NMI comes %s",
	      type & PERF_SAMPLE_CALLCHAIN ? "a call chain" : "a stack dump", when);
	check_equal(kernel_is_6_1() && type & PERF_SAMPLE_STACK_USER ? 0 : samples, tagged,
		    "and is marked exact only with the tag's address");
	sampler_close(&sampler);
}

static void user_chains(void)
{
	user_chains_with(PERF_SAMPLE_CALLCHAIN, "at once");
	user_chains_with(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER, "at once");
	set_until_exit("ibs_nmi_hold", SIM_HOLD_RING_CHANGE);
	set_until_exit("ibs_nmi_delay", 100);
	user_chains_with(PERF_SAMPLE_CALLCHAIN, "in the kernel");
	user_chains_with(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER, "in the kernel");
}

static void check_no_leak(struct sampler *sampler, bool op, const char *when)
{
	uint64_t samples = 0, leaks = 0;
	struct sample sample;

	while (next_sample(sampler, &sample)) {
		const uint64_t *words = (const uint64_t *)sample.header;

		samples++;
		for (size_t i = 1; i < sample.header->size / sizeof(*words); i++)
			leaks += is_kernel_address(words[i]);
		leaks += mode_of(&sample) != PERF_RECORD_MISC_USER;
		leaks += !!sample.raw[op ? RAW_PHYSICAL : 2];
		/* The latency of the kernel's load, and the true distance between two tags. */
		leaks += op && (uint16_t)(sample.raw[RAW_DATA3] >> 32) == 777;
		leaks += (uint16_t)sample.raw[RAW_CONTROL] != 0x4000 / 16;
		/* Whether a kernel address is in the TLB. */
		leaks += op && sample.ip == USER_TEXT + KERNEL_LOAD && sample.raw[RAW_DATA3];
	}
	check(samples > 10, "%s: an unprivileged user gets samples %s", op ? "op" : "fetch", when);
	check_equal(0, leaks, "and none tells of the kernel or of physical memory");
}

static void unprivileged_with(const char *spec, bool op)
{
	struct sampler sampler = sampler_open(spec, EVERYTHING);

	run_mixed(20 * 0x4000);
	check_no_leak(&sampler, op, "of a mixed loop");

	set_until_exit("ibs_nmi_hold", SIM_HOLD_RING_CHANGE);
	for (int delay = 0; delay < 48; delay++) {
		sim_set("ibs_nmi_delay", SIM_ALL_CPUS, delay);
		run_mixed(0x4000 / 2);
	}
	check_no_leak(&sampler, op, "whose NMI comes anywhere on the way into the kernel");

	set_until_exit("ibs_nmi_hold", SIM_HOLD_NONE);
	skid();
	for (int i = 0; i < 8000; i++) {
		make_system_calls(1);
		execute(200);
	}
	set_until_exit("ibs_free_running", 0);
	set_until_exit("ibs_nmi_delay", 0);
	check_no_leak(&sampler, op, "between system calls");
	sampler_close(&sampler);
}

static void unprivileged(void)
{
	write_line("2", "/proc/sys/kernel/perf_event_paranoid");
	drop_privileges();
	unprivileged_with("ibs_op/period=0x4000/u", true);
	unprivileged_with("ibs_fetch/period=0x4000/u", false);
}

/* Erratum 718. */
static void sticky_tlb_bits(void)
{
	struct sim_op load = { .data_address = (uintptr_t)&word, .flags = SIM_OP_LOAD };
	struct sampler sampler = sampler_open("ibs_op/period=1024/", PERF_SAMPLE_RAW);
	struct sim_op body[] = { load, load, load };
	uint64_t hits = 0, stuck = 0;
	struct sample sample;

	body[1].data = (struct sim_access){ .tlb = SIM_TLB_MISS };
	body[2].data = (struct sim_access){ .tlb = SIM_TLB_L2_HIT, .page = SIM_PAGE_2M };
	run_loop(body, 3, 30 * 1024);
	while (next_sample(&sampler, &sample)) {
		hits += sample.ip == USER_TEXT;
		stuck += sample.ip == USER_TEXT && sample.raw[RAW_DATA3] & ACCESS_L2_TLB_BITS;
	}
	check(hits && !stuck, "a TLB miss does not stick to later samples");
}

/* Erratum 1197. */
static void empty_fetches(void)
{
	struct sim_op body[7] = { [3] = { .flags = SIM_OP_AFTER_IDLE } };
	struct sampler sampler = sampler_open("ibs_fetch/period=1024/", 0);
	uint64_t at[SIM_MAX_BODY] = {}, sum = 0;
	struct totals totals;

	run_loop(body, 7, 20 * 1024);
	totals = drain(&sampler, at);
	for (int i = 0; i < 7; i++)
		sum += at[i];
	check_equal(totals.periods, sum, "no fetch sample lacks an address");
	check_between(139, 140, totals.samples, "and none is lost for that");
}

static const struct test_case cases[] = {
	CASE(tagged_ip),
	CASE(rings),
	CASE(addresses),
	TIMED(kernel_chains),
	CASE(user_chains),
	CASE(unprivileged),
	CASE(sticky_tlb_bits),
	CASE(empty_fetches),
};

int main(int argc, char **argv)
{
	(void)argc;
	pin_to_cpu(0);
	return run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
