/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an operation costs, for the benchmarks: register accesses, IPIs and
 * instructions from the simulator's tallies, or on a real machine TSC cycles.
 */
#ifndef TESTS_MEASURE_H
#define TESTS_MEASURE_H

#include "event.h"

#define MEASURE_TRIES	7
#define MOST_EVENTS	400

enum cost_kind { COST_MSR, COST_RDPMC, COST_LVT, COST_PCI, COST_MMIO, COST_IPIS, COST_WORK, COSTS };

struct cost {
	double of[COSTS];
};

struct benchmark {
	const char *name;
	void (*run)(int argument);
	int argument;
};

/* Are we measuring our driver or the kernel's, and is the machine simulated? */
extern bool bench_ours, bench_simulated;

/* The cost of one call, over @calls of them: the least of several tries, for stray interrupts. */
struct cost measure(void (*operation)(void), int calls);

/* (@cost - @baseline) / @operations */
struct cost cost_above(struct cost cost, struct cost baseline, double operations);

/* Print the running benchmark's line: NAME;COST;...;right or wrong */
void report(struct cost cost, bool counts_are_right);

/* PROGRAM kernel|ours [NAME]...: run those benchmarks, or all, each in a process of its own. */
int run_benchmarks(const struct benchmark *benchmarks, int count, char **argv);

/* The events that the operations below work on. */
extern int fds[MOST_EVENTS], opened;

void read_all(void);
void disable_and_enable_all(void);

/* What it costs to open @count events and close them again. */
struct cost measure_opening(struct perf_event_attr *attrs, int count, pid_t pid, int cpu);

/* At perf's usual one every 4 ms. Only CPU 0's instructions count: the others' are noise. */
struct cost measure_ten_rotations(void);

/* A second process on this CPU, which calls @set_up, and @each_turn whenever it is switched to. */
void start_partner(void (*set_up)(void), void (*each_turn)(void));
void switch_to_partner_and_back(void);

/* Fork a child that exits at once, and wait for it. */
void fork_and_reap(void);

#endif /* TESTS_MEASURE_H */
