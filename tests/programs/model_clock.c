// SPDX-License-Identifier: GPL-2.0
/* The model's instruction clock and the timing of its PMIs, through mainline's driver. */
#include <sys/param.h>

#include "core_test.h"

#define ROUNDS	1000000
#define PERIOD	100003

static noinline uint64_t counted_over(int fd, uint64_t rounds)
{
	uint64_t before = event_count(fd);

	spin(rounds);
	return event_count(fd) - before;
}

static noinline uint64_t tallied_over(uint64_t rounds)
{
	uint64_t before = sim_get("instructions", 0);

	spin(rounds);
	return sim_get("instructions", 0) - before;
}

static void counting(void)
{
	static const char *const specs[] = {
		"cpu/event=0xc0/u", "cpu/event=0x3c/u", "cpu/config=0x300/u",
		"cpu/event=0xc0,cmask=1/u",
	};
	uint64_t shorter = UINT64_MAX, longer = UINT64_MAX;

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		int fd = event_open(specs[i], 0, -1, -1);

		counted_over(fd, 1);
		check_equal(2 * ROUNDS, counted_over(fd, ROUNDS + 1) - counted_over(fd, 1),
			    "%s counts a loop exactly", specs[i]);
		close(fd);
	}
	/* The tally includes interrupts, which some tries escape. */
	for (int try = 0; try < 5; try++) {
		shorter = MIN(shorter, tallied_over(1));
		longer = MIN(longer, tallied_over(1001));
	}
	check_equal(2000, longer - shorter, "the instructions tally is exact");
}

static void halting(void)
{
	int fd = event_open("cpu/event=0x3c/", -1, 0, -1);

	usleep(100000);
	check_between(1, 20000000, event_count(fd), "a CPU asleep for 10^8 cycles counts few");
}

static void sampling(void)
{
	struct perf_event_attr attr = event_attr("cpu/event=0x3c,disabled=1/u");
	struct perf_event_mmap_page *ring;
	uint64_t samples = 0, on_time = 0;
	const uint64_t *sample;
	int fd;

	attr.sample_period = PERIOD;
	attr.sample_type = PERF_SAMPLE_READ;
	fd = event_open_attr(&attr, 0, -1, -1, 0);
	ring = ring_map(fd, 1);
	event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	spin(10 * PERIOD + 1000);
	event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	while ((sample = ring_next_sample(ring)))
		on_time += *sample == ++samples * PERIOD;
	check_equal(20, samples, "cycles overflow once a period");
	check_equal(20, on_time, "each at the very instruction");
}

/* How many instructions after an announced overflow the sample is taken. */
static uint64_t skid(void)
{
	struct perf_event_attr attr = event_attr("cpu/event=0x0e,umask=1,period=100/u");
	struct sim_core_event event = { 0x0e, 1, 1, 100 };
	uint32_t leaf = SIM_LEAF, call = SIM_CORE_EVENT;
	struct perf_event_mmap_page *ring;
	const uint64_t *sample;
	uint64_t next;

	attr.sample_type = PERF_SAMPLE_IP;
	ring = ring_map(event_open_attr(&attr, 0, -1, -1, 0), 1);
	asm volatile("cpuid; 1: .fill 64, 1, 0x90; lea 1b(%%rip), %0"
		     : "=d"(next), "+a"(leaf), "+c"(call) : "S"(&event) : "rbx", "memory");
	sample = ring_next_sample(ring);
	return sample ? *sample - next : UINT64_MAX;
}

static void prompt_pmi(void)
{
	uint64_t nmis = sim_get("nmis", 0);

	check_equal(0, skid(), "a PMI arrives right after the announcement");
	check_equal(1, sim_get("nmis", 0) - nmis, "and is tallied");
}

static void late_pmi(void)
{
	sim_set("pmi_delay", SIM_ALL_CPUS, 25);
	check_equal(25, skid(), "a delayed PMI arrives that many instructions later");
	sim_set("pmi_delay", SIM_ALL_CPUS, 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(counting), CASE(halting), CASE(sampling), CASE(prompt_pmi), CASE(late_pmi),
	};

	pin_to_cpu(0);
	return run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
