// SPDX-License-Identifier: GPL-2.0
/* What uncore events cost on Sandy Bridge-EP; see Documentation/speed.rst. */
#include <err.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/event.h"
#include "lib/measure.h"
#include "sim.h"

#define PMUS		"/sys/bus/event_source/devices"
#define CHANNELS	4

/* Which events count reads of socket 0, and on how many channels together. */
static bool counts_reads[MOST_EVENTS];
static int channels_read;

static void open_one(const char *spec, int cpu, int group)
{
	fds[opened++] = event_open(spec, -1, cpu, group);
}

static void open_channel(int channel, bool writes, int group)
{
	char spec[100];

	snprintf(spec, sizeof(spec), "uncore_imc_%d/cas_count_%s/", channel,
		 writes ? "write" : "read");
	counts_reads[opened] = !writes;
	channels_read += !writes;
	open_one(spec, 0, group);
}

static void open_summed_reads(void)
{
	counts_reads[opened] = true;
	channels_read = CHANNELS;
	open_one("uncore/cas_count_read/", 0, -1);
}

enum { BY_CHANNEL = -1, SUMMED = 0 };

/* Reads and writes of socket 0, the best way that each driver has; or that many channel events. */
static void open_events(int how)
{
	if (how == SUMMED && bench_ours) {
		open_summed_reads();
		open_one("uncore/cas_count_write/", 0, -1);
		return;
	}
	for (int n = 0; n < (how > 0 ? how : 2 * CHANNELS); n++)
		open_channel(n % CHANNELS, n & CHANNELS, -1);
}

static uint64_t sum_of_reads(bool *multiplexed)
{
	uint64_t sum = 0;

	for (int n = 0; n < opened; n++) {
		struct reading reading = event_read(fds[n]);

		sum += counts_reads[n] ? reading.count : 0;
		*multiplexed |= counts_reads[n] && reading.running != reading.enabled;
	}
	return sum;
}

/* Only the model can tell. */
static bool counts_right(void)
{
	bool multiplexed = false;
	uint64_t before = sum_of_reads(&multiplexed), sum;

	if (!bench_simulated)
		return true;
	for (int i = 0; i < 100; i++) {
		sim_traffic(SIM_DATA_READ, SIM_LOCAL_DRAM, CHANNELS * 1009, NULL);
		usleep(1000);
	}
	sum = sum_of_reads(&multiplexed) - before;
	return multiplexed ? sum && sum % 1009 == 0 : sum == channels_read * 100900UL;
}

static void measure_open_events(void (*operation)(void))
{
	struct cost cost = measure(operation, 2);

	report(cost, counts_right());
}

static void read_events(int how)
{
	open_events(how);
	measure_open_events(read_all);
}

static void read_reads(int unused)
{
	if (bench_ours)
		open_summed_reads();
	else
		open_events(CHANNELS);
	measure_open_events(read_all);
}

static void read_leader(void)
{
	uint64_t values[16];

	if (read(fds[opened], values, sizeof(values)) <= 0)
		err(1, "cannot read");
}

static void read_group(int unused)
{
	int leader = event_open("uncore_imc_0/cas_count_write,read_format=8/", -1, 0, -1);

	open_channel(0, false, leader);
	open_channel(0, true, leader);
	open_channel(0, true, leader);
	fds[opened] = leader;
	measure_open_events(read_leader);
}

/* One interval of "perf stat -I" with an event on every box of every socket. */
static void read_every_box(int unused)
{
	glob_t boxes;

	glob(PMUS "/uncore_*", 0, NULL, &boxes);
	for (size_t i = 0; i < boxes.gl_pathc; i++) {
		char *cpus = strdupa(read_line("%s/cpumask", boxes.gl_pathv[i]));
		char spec[100];

		snprintf(spec, sizeof(spec), "%s/event=1/", strrchr(boxes.gl_pathv[i], '/') + 1);
		for (char *cpu; (cpu = strsep(&cpus, ","));)
			open_one(spec, number(cpu), -1);
	}
	open_channel(0, false, -1);
	measure_open_events(read_all);
}

static void stop_and_start(int how)
{
	open_events(how);
	measure_open_events(disable_and_enable_all);
}

static void open_and_close_on(int cpu, int events)
{
	static struct perf_event_attr attrs[MOST_EVENTS];
	struct cost cost;
	char spec[100];

	for (int n = 0; n < events; n++) {
		snprintf(spec, sizeof(spec), "uncore_imc_%d/cas_count_read/", n % CHANNELS);
		attrs[n] = event_attr(spec);
	}
	pin_to_cpu(cpu);
	cost = measure_opening(attrs, events, -1, cpu);
	pin_to_cpu(0);
	open_events(1);
	report(cost, counts_right());
}

static void open_and_close(int events)
{
	open_and_close_on(0, events);
}

static void open_on_last_socket(int events)
{
	char *comma = strrchr(read_line(PMUS "/uncore_imc_0/cpumask"), ',');

	open_and_close_on(comma ? number(comma + 1) : 0, events);
}

static void rotate(int events)
{
	struct cost baseline = measure_ten_rotations(), cost;

	for (int n = 0; n < events; n++)
		open_channel(events > 8 ? n % CHANNELS : 0, n & CHANNELS, -1);
	cost = measure_ten_rotations();
	report(cost_above(cost, baseline, 10), counts_right());
}

static const struct benchmark benchmarks[] = {
	{ "read a socket's bandwidth",		read_events, SUMMED },
	{ "start and stop that",		stop_and_start, SUMMED },
	{ "read a socket's reads",		read_reads, 0 },
	{ "read it by channel",			read_events, BY_CHANNEL },
	{ "start and stop it by channel",	stop_and_start, BY_CHANNEL },
	{ "read 1 box event",			read_events, 1 },
	{ "read 80 box events",			read_events, 80 },
	{ "read a box's group of 4",		read_group, 0 },
	{ "read every box",			read_every_box, 0 },
	{ "start and stop 1 box event",		stop_and_start, 1 },
	{ "start and stop 80 box events",	stop_and_start, 80 },
	{ "open and close 1 box event",		open_and_close, 1 },
	{ "the same on the last socket",	open_on_last_socket, 1 },
	{ "open and close 8 box events",	open_and_close, 8 },
	{ "open and close 80 box events",	open_and_close, 80 },
	{ "rotate 8 events on a box",		rotate, 8 },
	{ "rotate 80 events on 4 boxes",	rotate, 80 },
};

int main(int argc, char **argv)
{
	return run_benchmarks(benchmarks, ARRAY_SIZE(benchmarks), argv);
}
