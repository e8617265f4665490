// SPDX-License-Identifier: GPL-2.0
/* What ibs_op and ibs_fetch cost, under either driver. Events are per CPU where they can be. */
#include <err.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "lib/measure.h"
#include "sim.h"

#define PERIOD		0x4000
#define SAMPLES		10

#define RECORD		(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)
#define MEMORY		(PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT)

enum { IP_ONLY, AS_PERF_RECORD, NO_ACCESS, L1_HIT, DRAM_LOAD, RAW, CALL_CHAINS, FETCH };

static const struct way {
	const char *spec;
	uint64_t type;
	struct sim_op op;
} ways[] = {
	[IP_ONLY]	= { "ibs_op//", 0, {} },
	[AS_PERF_RECORD] = { "ibs_op//", RECORD, {} },
	[NO_ACCESS]	= { "ibs_op//", MEMORY, {} },
	[L1_HIT]	= { "ibs_op//", MEMORY, { .flags = SIM_OP_LOAD } },
	[DRAM_LOAD]	= { "ibs_op//", MEMORY,
			    { .flags = SIM_OP_LOAD, .data = { 300, SIM_FROM_DRAM } } },
	[RAW]		= { "ibs_op//", PERF_SAMPLE_RAW, { .flags = SIM_OP_LOAD } },
	[CALL_CHAINS]	= { "ibs_op//", RECORD | PERF_SAMPLE_CALLCHAIN, {} },
	[FETCH]		= { "ibs_fetch//", 0, {} },
};

static struct sim_op op;
static int fd;

static int open_way(int way, bool per_task)
{
	struct perf_event_attr attr = event_attr(ways[way].spec);

	attr.sample_period = PERIOD;
	attr.sample_type = PERF_SAMPLE_IP | ways[way].type;
	return event_open_attr(&attr, per_task ? 0 : -1, per_task ? -1 : 0, -1, 0);
}

/* One period, slowly enough for neither driver to throttle, even on a debug kernel. */
static void run_period(void)
{
	struct sim_stream stream = { (uintptr_t)&op, 1, PERIOD, 0 };

	while (bench_simulated && (stream.left = sim_call(SIM_IBS_STREAM, &stream)))
		;
	execute(16 * PERIOD);
}

static bool samples_right(void)
{
	struct perf_event_mmap_page *ring = ring_map(fd, 16);
	int samples = 0;

	for (int i = 0; i < SAMPLES; i++)
		run_period();
	while (ring_next_sample(ring))
		samples++;
	return !bench_simulated || (samples >= SAMPLES - 1 && samples <= SAMPLES + 1);
}

static void sample(int way)
{
	struct cost baseline, cost;
	struct perf_event_mmap_page *ring;
	int samples = 0;

	op = ways[way].op;
	op.data_address = (uintptr_t)&op;
	fill_in(&op, 1);
	baseline = measure(run_period, 2);
	fd = open_way(way, false);
	ring = ring_map(fd, 64);
	cost = measure(run_period, 2);
	while (ring_next_sample(ring))
		samples++;
	report(cost_above(cost, baseline, 1),
	       !bench_simulated || samples == 2 * MEASURE_TRIES);
}

static void switch_task(int way)
{
	struct cost baseline;

	start_partner(NULL, NULL);
	baseline = measure(switch_to_partner_and_back, 10);
	fd = open_way(way, true);
	/* Linux 6.1's driver cannot follow a task. */
	if (fd >= 0)
		report(cost_above(measure(switch_to_partner_and_back, 10), baseline, 1),
		       samples_right());
}

static void disable_and_enable(void)
{
	event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

static void read_count(void)
{
	event_count(fd);
}

static void toggle(int way)
{
	fd = open_way(way, false);
	report(measure(disable_and_enable, 10), samples_right());
}

static void read_event(int way)
{
	fd = open_way(way, false);
	report(measure(read_count, 10), samples_right());
}

static const struct benchmark benchmarks[] = {
	{ "op sample, IP only", sample, IP_ONLY },
	{ "op sample with thread and time", sample, AS_PERF_RECORD },
	{ "op sample for perf mem, no access", sample, NO_ACCESS },
	{ "op sample for perf mem, L1 hit", sample, L1_HIT },
	{ "op sample for perf mem, load from DRAM", sample, DRAM_LOAD },
	{ "op sample, raw", sample, RAW },
	{ "op sample with call chain", sample, CALL_CHAINS },
	{ "fetch sample", sample, FETCH },
	{ "switch out and in", switch_task, IP_ONLY },
	{ "disable and enable", toggle, IP_ONLY },
	{ "read", read_event, IP_ONLY },
};

int main(int argc, char **argv)
{
	fill_in(&op, 1);
	return run_benchmarks(benchmarks, ARRAY_SIZE(benchmarks), argv);
}
