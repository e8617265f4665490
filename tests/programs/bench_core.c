// SPDX-License-Identifier: GPL-2.0
/* What offcore events cost on "cpu" and on "offcore"; see Documentation/speed.rst. */
#include <emmintrin.h>
#include <err.h>
#include <sys/mman.h>

#include "core_test.h"
#include "lib/measure.h"

#define PERIOD		100
#define RING_PAGES	256

static uint64_t lines_read;

/* Events 0 and 1 are offcore reads and writes; the rest are plain, and all differ. */
static struct perf_event_attr nth_event(int n, const char *terms, const char *rings)
{
	const char *pmu = bench_ours ? "offcore" : "cpu";
	char spec[200];

	if (n < 2)
		snprintf(spec, sizeof(spec), "%s/config=0x01b7,config1=%#x,%s/%s", pmu,
			 (is_sandy_bridge() ? 0x10000 : 0xff00) | 1 << n, terms, rings);
	else
		snprintf(spec, sizeof(spec), "%s/event=0x24,umask=%d,%s/%s", pmu, n, terms, rings);
	return event_attr(spec);
}

static int open_attr(struct perf_event_attr attr, int cpu, int group)
{
	int fd = event_open_attr(&attr, cpu < 0 ? 0 : -1, cpu, group, 0);

	if (fd < 0)
		err(1, "cannot open an event");
	return fd;
}

static void open_events(int count, const char *terms, int cpu)
{
	for (opened = 0; opened < count; opened++)
		fds[opened] = open_attr(nth_event(opened, terms, ""), cpu, -1);
}

/* One period's worth of reads from memory. */
static void miss_lines(void)
{
	static char lines[PERIOD][64];

	lines_read += PERIOD;
	if (bench_simulated) {
		traffic(SIM_DATA_READ, PERIOD);
		return;
	}
	for (int i = 0; i < PERIOD; i++) {
		__atomic_load_n(lines[i], __ATOMIC_RELAXED);
		_mm_clflush(lines[i]);
	}
}

/* Did event 0 count this process's reads, for as long as it ran? Only the model can tell. */
static bool counts_right(void)
{
	struct reading before = event_read(fds[0]), after;
	uint64_t start = lines_read;

	for (uint64_t end = now_ms() + 8 * opened; now_ms() < end; usleep(500))
		miss_lines();
	after = event_read(fds[0]);
	after.count -= before.count;
	if (!bench_simulated)
		return true;
	if (after.running - before.running == after.enabled - before.enabled)
		return after.count == lines_read - start;
	return after.count % PERIOD == 0 && after.count <= lines_read - start;
}

/* Slowly enough for neither driver to throttle, even on a debug kernel. */
static void paced_miss(void)
{
	miss_lines();
	spin(60000);
}

enum { USER_ONLY, ALL_RINGS, AS_PERF_RECORD, CALL_CHAINS, AMONG_SEVEN };

static uint64_t count_samples(struct perf_event_mmap_page *ring)
{
	uint64_t samples = 0;

	while (ring_next_sample(ring))
		samples++;
	return samples;
}

static void sample(int how)
{
	struct perf_event_attr attr = nth_event(0, "period=100", how == USER_ONLY ? "u" : "");
	struct cost baseline = measure(paced_miss, 2), cost;
	struct perf_event_mmap_page *ring;

	attr.sample_type = PERF_SAMPLE_IP;
	if (how >= AS_PERF_RECORD)
		attr.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	if (how == CALL_CHAINS)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	ring = ring_map(open_attr(attr, -1, -1), RING_PAGES);
	for (int n = 1; how == AMONG_SEVEN && n < 7; n++) {
		static const int fixed[] = { 0xc0, 0x3c, 0x300 };

		attr = nth_event(n, "", "");
		if (n >= 4)
			attr.config = fixed[n - 4];
		open_attr(attr, -1, -1);
	}
	lines_read = 0;
	cost = measure(paced_miss, 2);
	report(cost_above(cost, baseline, 1),
	       !bench_simulated || count_samples(ring) == lines_read / PERIOD);
}

/* 20 ms in the simulator. */
static void miss_for_a_while(void)
{
	for (int i = 0; i < 1665; i++) {
		miss_lines();
		spin(6000);
	}
}

static void sample_by_frequency(int unused)
{
	struct perf_event_attr attr = nth_event(0, "freq=4000", "");
	struct cost baseline = measure(miss_for_a_while, 1), cost;
	struct perf_event_mmap_page *ring;
	uint64_t samples;

	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
	ring = ring_map(open_attr(attr, -1, -1), RING_PAGES);
	miss_for_a_while();
	miss_for_a_while();
	count_samples(ring);
	cost = measure(miss_for_a_while, 1);
	samples = count_samples(ring) / MEASURE_TRIES;
	report(cost_above(cost, baseline, samples),
	       !bench_simulated || (samples > 70 && samples < 90));
}

static void switch_task(int events)
{
	struct cost baseline, cost;

	start_partner(NULL, miss_lines);
	baseline = measure(switch_to_partner_and_back, 10);
	open_events(abs(events), events < 0 ? "period=1000000" : "", -1);
	cost = measure(switch_to_partner_and_back, 10);
	report(cost_above(cost, baseline, 1), counts_right());
}

static void open_other_masks(void)
{
	for (int n = 0; n < 2; n++) {
		struct perf_event_attr attr = nth_event(n, "", "");

		attr.config1 ^= 5 << n;
		open_attr(attr, -1, -1);
	}
}

static void switch_two_measured(int unused)
{
	struct cost baseline, cost;

	start_partner(NULL, miss_lines);
	baseline = measure(switch_to_partner_and_back, 10);
	start_partner(open_other_masks, miss_lines);
	open_events(2, "", -1);
	cost = measure(switch_to_partner_and_back, 10);
	report(cost_above(cost, baseline, 1), counts_right());
}

/* With a negative number, another event keeps the driver in use meanwhile. */
static void open_and_close(int events)
{
	static struct perf_event_attr attrs[MOST_EVENTS];
	struct cost cost;

	for (int n = 0; n < abs(events); n++)
		attrs[n] = nth_event(n, "", "");
	if (events < 0)
		open_events(1, "disabled", -1);
	cost = measure_opening(attrs, abs(events), 0, -1);
	open_events(1, "", -1);
	report(cost, counts_right());
}

static void read_events(int events)
{
	struct cost cost;

	open_events(events, "", -1);
	cost = measure(read_all, 2);
	report(cost, counts_right());
}

static void read_group(int unused)
{
	int leader = open_attr(nth_event(0, "read_format=8", ""), -1, -1);
	uint64_t values[5];
	struct cost cost;

	for (int n = 1; n < 4; n++)
		open_attr(nth_event(n, "", ""), -1, leader);
	fds[opened++] = leader;
	cost = measure(read_all, 10);
	miss_lines();
	report(cost, read(leader, values, sizeof(values)) > 0 &&
	       (!bench_simulated || values[1] == PERIOD));
}

static void disable_and_enable(int events)
{
	struct cost cost;

	open_events(events, "", -1);
	cost = measure(disable_and_enable_all, 1);
	report(cost, counts_right());
}

static void set_period(void)
{
	uint64_t period = 1000000;

	event_ioctl(fds[0], PERF_EVENT_IOC_PERIOD, (uintptr_t)&period);
}

static void change_period(int unused)
{
	struct cost cost;

	open_events(1, "period=1000000", -1);
	cost = measure(set_period, 10);
	report(cost, counts_right());
}

/* Another event each time: to map one again, perf may wait for a grace period. */
static void map_and_unmap(void)
{
	static int next;

	munmap(ring_map(fds[next++], 1), 2 * getpagesize());
}

static void map(int unused)
{
	struct cost cost;

	open_events(1, "", -1);
	for (int n = 1; n < MEASURE_TRIES; n++)
		fds[n] = open_attr(nth_event(0, "disabled", ""), -1, -1);
	cost = measure(map_and_unmap, 1);
	report(cost, counts_right());
}

static void rotate(int events)
{
	struct cost baseline = measure_ten_rotations(), cost;

	open_events(events, "", 0);
	cost = measure_ten_rotations();
	report(cost_above(cost, baseline, 10), counts_right());
}

static void inherit(int events)
{
	struct cost baseline = measure(fork_and_reap, 1), cost;

	open_events(events, "inherit", -1);
	cost = measure(fork_and_reap, 1);
	report(cost_above(cost, baseline, 1), counts_right());
}

static const struct benchmark benchmarks[] = {
	{ "sample, user only",			sample, USER_ONLY },
	{ "sample, user and kernel",		sample, ALL_RINGS },
	{ "sample with thread and time",	sample, AS_PERF_RECORD },
	{ "sample with call chain",		sample, CALL_CHAINS },
	{ "sample among 7 events",		sample, AMONG_SEVEN },
	{ "sample by frequency",		sample_by_frequency, 0 },
	{ "switch, 1 event",			switch_task, 1 },
	{ "switch, 2 events",			switch_task, 2 },
	{ "switch, 2 sampling events",		switch_task, -2 },
	{ "switch, 8 events",			switch_task, 8 },
	{ "switch, 80 events",			switch_task, 80 },
	{ "switch between measured tasks",	switch_two_measured, 0 },
	{ "open and close the first event",	open_and_close, 1 },
	{ "open and close 1 more",		open_and_close, -1 },
	{ "open and close 8",			open_and_close, 8 },
	{ "open and close 80",			open_and_close, 80 },
	{ "read 1 event",			read_events, 1 },
	{ "read 8 events",			read_events, 8 },
	{ "read 80 events",			read_events, 80 },
	{ "read a group of 4",			read_group, 0 },
	{ "disable and enable 1",		disable_and_enable, 1 },
	{ "disable and enable 8",		disable_and_enable, 8 },
	{ "disable and enable 80",		disable_and_enable, 80 },
	{ "change the period",			change_period, 0 },
	{ "map and unmap",			map, 0 },
	{ "rotate 8 events",			rotate, 8 },
	{ "rotate 80 events",			rotate, 80 },
	{ "fork with 1 event",			inherit, 1 },
	{ "fork with 8 events",			inherit, 8 },
	{ "fork with 80 events",		inherit, 80 },
};

int main(int argc, char **argv)
{
	return run_benchmarks(benchmarks, ARRAY_SIZE(benchmarks), argv);
}
