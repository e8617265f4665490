// SPDX-License-Identifier: GPL-2.0
/* Announcing work to the model, and keeping the books on who did what where. */
#include <sched.h>

#include "abi_ibs.h"
#include "sim.h"
#include "stress.h"

#define BODY_ADDRESS	0x10000
#define BODY_CYCLES	6

/* The actor that this process is, or is the child of. */
int me;

static int my_cpu = -1;
static unsigned int my_epoch;

uint64_t ledger_sum(struct scope scope, uint32_t signal_set, enum side side)
{
	uint64_t sum = 0;

	for (; signal_set; signal_set &= signal_set - 1)
		sum += LOAD(world->ledger[scope.who][scope.where][side][__builtin_ctz(signal_set)]);
	return sum;
}

static void enter(int signal, uint64_t amount, enum side side, bool as_child)
{
	const int whose[] = { EVERYONE, WITH_CHILDREN(me), me };

	if (signals[signal].family == UNCORE) {
		ADD(world->ledger[EVERYONE][setup.socket_of[my_cpu]][side][signal], amount);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(whose) - as_child; i++) {
		ADD(world->ledger[whose[i]][my_cpu][side][signal], amount);
		ADD(world->ledger[whose[i]][ANYWHERE][side][signal], amount);
	}
}

void move_somewhere(void)
{
	cpu_set_t set;

	do {
		my_cpu = below(setup.cpus);
		if (this_round.families & 1 << UNCORE && one_in(2))
			my_cpu = LOAD(world->uncore_cpu[setup.socket_of[my_cpu]]);
		my_epoch = LOAD(world->cpu_epoch[my_cpu]);
		CPU_ZERO(&set);
		CPU_SET(my_cpu, &set);
	} while (my_epoch & 1 || sched_setaffinity(0, sizeof(set), &set));
}

/* Keep this CPU on line, and so this process on it. */
static void hold_cpu(void)
{
	for (;;) {
		ADD(world->announcers[my_cpu], 1);
		if (LOAD(world->cpu_epoch[my_cpu]) == my_epoch)
			return;
		ADD(world->announcers[my_cpu], -1);
		move_somewhere();
	}
}

static void announce_core(int signal, bool as_child)
{
	struct sim_traffic traffic = signals[signal].traffic;
	struct sim_core_event event = signals[signal].core;
	/* Now and then enough to take a counter through its 31 writable bits. */
	uint64_t amount = 1 + below(one_in(64) ? 1 << 30 : 5000);

	event.cycles = amount;
	enter(signal, amount, BEGUN, as_child);
	if (event.event)
		sim_call(SIM_CORE_EVENT, &event);
	else
		sim_traffic(traffic.request, traffic.source, amount, NULL);
	enter(signal, amount, DONE, as_child);
}

/*
 * A burst takes no time, so from another CPU it could fall whole into the instant
 * in which an event changes counters. Nor may it be faster than hardware can be.
 */
static void announce_uncore(int signal, bool as_child)
{
	struct sim_uncore_event event = signals[signal].uncore;

	event.socket = setup.socket_of[my_cpu];
	event.cycles = 1 + below(1000);
	if (LOAD(world->uncore_cpu[event.socket]) != my_cpu)
		return;
	enter(signal, event.cycles, BEGUN, as_child);
	sim_call(SIM_UNCORE_EVENT, &event);
	enter(signal, event.cycles, DONE, as_child);
}

bool is_announced_op(uint64_t address)
{
	return address >= BODY_ADDRESS && address < BODY_ADDRESS + 3;
}

static void announce_ops(int cycles, bool as_child)
{
	struct sim_op body[] = {
		{ .address = BODY_ADDRESS, .cycles = 1 },
		{ .address = BODY_ADDRESS + 1, .cycles = 1, .flags = SIM_OP_BRANCH },
		{ .address = BODY_ADDRESS + 2, .cycles = BODY_CYCLES - 2, .flags = SIM_OP_LOAD,
		  .data_address = (uintptr_t)body, .data = { 300, SIM_FROM_DRAM, 0, 0 } },
	};
	struct sim_stream stream = { (uintptr_t)body, ARRAY_SIZE(body), 1 + below(1500), 0 };
	int ops = cycles + 1;

	enter(cycles, stream.repeats * BODY_CYCLES, BEGUN, as_child);
	enter(ops, stream.repeats * ARRAY_SIZE(body), BEGUN, as_child);
	do
		stream.left = sim_call(SIM_IBS_STREAM, &stream);
	while (stream.left);
	enter(cycles, stream.repeats * BODY_CYCLES, DONE, as_child);
	enter(ops, stream.repeats * ARRAY_SIZE(body), DONE, as_child);
}

void announce(bool as_child)
{
	static void (*const announcers[])(int signal, bool as_child) = {
		[CORE] = announce_core, [UNCORE] = announce_uncore, [IBS] = announce_ops,
	};
	enum family family = random_family();

	hold_cpu();
	announcers[family](random_signal(family), as_child);
	ADD(world->announcers[my_cpu], -1);
}
