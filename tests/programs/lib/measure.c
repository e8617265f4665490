// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>
#include <x86intrin.h>

#include "measure.h"
#include "sim.h"

bool bench_ours, bench_simulated;
static const char *running;
static int working_cpus = SIM_ALL_CPUS;

static double tally(const char *name)
{
	return bench_simulated ? sim_get(name, SIM_ALL_CPUS) : 0;
}

static struct cost tallies(void)
{
	return (struct cost){ {
		[COST_MSR]	= tally("msr_reads") + tally("msr_writes"),
		[COST_RDPMC]	= tally("rdpmc"),
		[COST_LVT]	= tally("lvt"),
		[COST_PCI]	= tally("pci_reads") + tally("pci_writes"),
		[COST_MMIO]	= tally("mmio_reads"),
		[COST_IPIS]	= tally("ipis"),
	} };
}

static uint64_t work_done(void)
{
	struct sim_value instructions = { "instructions", working_cpus, 0 };

	return bench_simulated ? sim_call(SIM_GET, &instructions) : __rdtsc();
}

struct cost cost_above(struct cost cost, struct cost baseline, double operations)
{
	for (int kind = 0; kind < COSTS; kind++)
		cost.of[kind] = (cost.of[kind] - baseline.of[kind]) / operations;
	return cost;
}

struct cost measure(void (*operation)(void), int calls)
{
	struct cost least;

	for (int try = 0; try < MEASURE_TRIES; try++) {
		struct cost cost, before = tallies();
		uint64_t work = work_done();

		for (int call = 0; call < calls; call++)
			operation();
		work = work_done() - work;
		cost = cost_above(tallies(), before, calls);
		cost.of[COST_WORK] = (double)work / calls;
		for (int kind = 0; kind < COSTS; kind++)
			least.of[kind] = try ? MIN(least.of[kind], cost.of[kind]) : cost.of[kind];
	}
	return least;
}

void report(struct cost cost, bool counts_are_right)
{
	printf("%s", running);
	for (int kind = 0; kind < COSTS; kind++)
		printf(";%.9g", (long)(MAX(cost.of[kind], 0) * 10 + 0.5) / 10.0);
	printf(";%s\n", counts_are_right ? "right" : "wrong");
	fflush(stdout);
}

static bool is_chosen(const char *name, char **names)
{
	if (!*names)
		return true;
	while (*names && strcmp(*names, name))
		names++;
	return *names;
}

int run_benchmarks(const struct benchmark *benchmarks, int count, char **argv)
{
	if (!argv[1] || (strcmp(argv[1], "kernel") && strcmp(argv[1], "ours")))
		errx(2, "usage: %s kernel|ours [NAME]...", argv[0]);
	bench_ours = !strcmp(argv[1], "ours");
	bench_simulated = sim_present();
	pin_to_cpu(0);
	/* Let what a boot or a load has started come to its end. */
	sleep(2);

	for (const struct benchmark *each = benchmarks; each < benchmarks + count; each++) {
		pid_t child;

		if (!is_chosen(each->name, argv + 2))
			continue;
		running = each->name;
		child = fork();
		if (!child) {
			each->run(each->argument);
			exit(0);
		}
		reap(child);
	}
	return 0;
}

int fds[MOST_EVENTS], opened;

void read_all(void)
{
	uint64_t values[16];

	for (int n = 0; n < opened; n++) {
		if (read(fds[n], values, sizeof(values)) <= 0)
			err(1, "cannot read");
	}
}

void disable_and_enable_all(void)
{
	for (int n = 0; n < opened; n++)
		event_ioctl(fds[n], PERF_EVENT_IOC_DISABLE, 0);
	for (int n = 0; n < opened; n++)
		event_ioctl(fds[n], PERF_EVENT_IOC_ENABLE, 0);
}

static struct opening {
	struct perf_event_attr *attrs;
	int count, pid, cpu;
} opening;

static void open_and_close_all(void)
{
	int each[MOST_EVENTS];

	for (int n = 0; n < opening.count; n++)
		each[n] = event_open_attr(&opening.attrs[n], opening.pid, opening.cpu, -1, 0);
	for (int n = 0; n < opening.count; n++) {
		if (close(each[n]))
			errx(1, "cannot open an event");
	}
}

struct cost measure_opening(struct perf_event_attr *attrs, int count, pid_t pid, int cpu)
{
	opening = (struct opening){ attrs, count, pid, cpu };
	return measure(open_and_close_all, 1);
}

static void sleep_40_ms(void)
{
	usleep(40000);
}

struct cost measure_ten_rotations(void)
{
	working_cpus = 0;
	return measure(sleep_40_ms, 1);
}

static int to_partner[2], from_partner[2];

void start_partner(void (*set_up)(void), void (*each_turn)(void))
{
	struct sched_param lowest = { .sched_priority = 1 };
	char token;

	if (pipe(to_partner) || pipe(from_partner))
		err(1, "cannot make a pipe");
	/* No preemption on wake-up, so that each turn is exactly two switches. */
	if (sched_setscheduler(0, SCHED_FIFO, &lowest))
		err(1, "cannot get real-time priority");
	if (fork())
		return;

	close(to_partner[1]);
	if (set_up)
		set_up();
	while (read(to_partner[0], &token, 1) == 1) {
		if (each_turn)
			each_turn();
		if (write(from_partner[1], &token, 1) != 1)
			break;
	}
	_exit(0);
}

void switch_to_partner_and_back(void)
{
	char token = 0;

	if (write(to_partner[1], &token, 1) != 1 || read(from_partner[0], &token, 1) != 1)
		err(1, "the partner has gone");
}

void fork_and_reap(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	reap(child);
}
