/* SPDX-License-Identifier: GPL-2.0 */
/* The files of the program stress, among themselves. */
#ifndef TESTS_STRESS_H
#define TESTS_STRESS_H

#include "abi_core.h"
#include "abi_uncore.h"
#include "lib/event.h"

#define ACTORS		4
#define MAX_CPUS	16
#define MAX_SOCKETS	2
#define MAX_SIGNALS	32
#define MAX_MEMBERS	4

enum family { CORE, UNCORE, IBS, FAMILIES };

/* Sets of these say where a row of a table applies. */
enum { WESTMERE = 1, SNB_EP = 2, AMD = 4, INTEL = WESTMERE | SNB_EP };
enum { FRONT = 1, TAKEOVER = 2, STAND_IN = 4, DRIVING = TAKEOVER | STAND_IN };

/* Something that the model can be told has happened. */
struct signal {
	unsigned int machines;
	enum family family;
	/* A core signal with no event is traffic. */
	struct sim_traffic traffic;
	struct sim_core_event core;
	struct sim_uncore_event uncore;
};

/*
 * The count is not known at all; is known only roughly; would come from another's driver.
 * The event has a choice of counters that others lack.
 */
enum { UNKNOWN = 1, ROUGH = 2, ONLY_DRIVING = 4, CONSTRAINED = 8 };

/* A valid event, and the signals that it counts. */
struct kind {
	unsigned int machines;
	enum family family;
	const char *spec;
	uint32_t signals;
	unsigned int flags;
	/* Filled in at the start. */
	struct perf_event_attr attr;
	bool ours;
};

/* Whose announcements, and where. An uncore signal is EVERYONE's, and its place is a socket. */
#define WITH_CHILDREN(actor)	(ACTORS + (actor))
#define EVERYONE		(2 * ACTORS)
#define ANYWHERE		MAX_CPUS

struct scope {
	int who, where;
};

/*
 * An amount is added to @begun before it is announced, and to @done after. So
 * whatever others do meanwhile, two looks give bounds, and in a quiet moment they meet.
 */
enum side { BEGUN, DONE };

struct totals {
	uint64_t operations, opened, refused, samples, forks, signals, hotplugs, suspends;
	/* Readings that had to equal one number other than 0, and all that were checked. */
	uint64_t exact[FAMILIES], checked;
};

/* What all processes share. */
struct world {
	uint64_t ledger[EVERYONE + 1][ANYWHERE + 1][2][MAX_SIGNALS];
	/* An epoch is odd while the CPU or socket may be off line. */
	unsigned int cpu_epoch[MAX_CPUS], socket_epoch[MAX_SOCKETS], sleep_epoch;
	int announcers[MAX_CPUS];
	/* The CPU that has the socket's uncore events. */
	int uncore_cpu[MAX_SOCKETS];
	pid_t pids[ACTORS];
	struct totals totals;
};

struct setup {
	unsigned int machine, mode, families;
	uint64_t seed;
	int cpus, socket_of[MAX_CPUS];
};

/* What all actors do for a while, so that the hardware is sometimes crowded and sometimes not. */
struct round {
	uint64_t number, operations;
	unsigned int families;
	int groups;
};

struct event {
	const struct kind *kind;
	struct perf_event_attr attr;
	struct perf_event_mmap_page *ring;
	int fd;
	uint32_t signals;
	/* By its own switch; and by its leader's too. */
	bool enabled, counting;
	/* It may have stopped by itself since the last reading; it may do so at any time. */
	bool lapsed, unreliable;
	bool unknown;

	struct reading last;
	/* Bounds on what it has counted since then, up to the ledger's @marks. */
	uint64_t low, high, marks[2];
	/* The ledger just before the system call in hand. */
	uint64_t done_before;
	/* Since it was opened: the upper bound, and the sum of its samples' periods. */
	uint64_t total_high, reported;
};

/* An empty one has no members. */
struct group {
	struct event members[MAX_MEMBERS];
	int size, cpu;
	pid_t pid;
	struct scope scope;
	/* That of its CPU or socket, if it dies with that; and both epochs at its opening. */
	const unsigned int *life;
	unsigned int born, sleeps;
};

static inline struct event *end_of(struct group *group)
{
	return group->members + group->size;
}

#define LOAD(variable)		__atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define ADD(variable, amount)	__atomic_add_fetch(&(variable), amount, __ATOMIC_SEQ_CST)
#define TALLY(total)		ADD(world->totals.total, 1)

/* stress.c */
extern struct world *world;
extern struct setup setup;
extern struct round this_round;
extern uint64_t random_state;

static inline uint64_t below(uint64_t limit)
{
	return next_random(&random_state) % limit;
}

static inline bool one_in(uint64_t odds)
{
	return !below(odds);
}

/* On Sandy Bridge, the kernel's driver mixes up the constraints of a CPU's events. */
static inline bool constraints_are_unsafe(void)
{
	return setup.machine == SNB_EP && setup.mode == FRONT;
}

/* kinds.c */
extern const struct signal signals[];
void prepare_kinds(void);
enum family random_family(void);
const struct kind *random_kind(enum family family);
const struct kind *random_invalid_kind(void);
int random_signal(enum family family);

/* ledger.c */
extern int me;
uint64_t ledger_sum(struct scope scope, uint32_t signal_set, enum side side);
void move_somewhere(void);
void announce(bool as_child);
bool is_announced_op(uint64_t address);

/* audit.c */
__printf(3, 4) void complain(const struct group *group, const struct event *event,
			     const char *why, ...);
void begin_change(struct group *group);
void end_change(struct group *group);
void audit_count(struct group *group, struct event *event);
void audit_samples(struct group *group, struct event *event);

/* open.c */
void open_group(struct group *group, bool may_inherit);
void close_group(struct group *group);
void map_ring(const struct group *group, struct event *event);
void unmap_ring(struct event *event);
uint64_t random_period(const struct event *event);
void open_forbidden(void);

/* actor.c */
void act(void);

#endif /* TESTS_STRESS_H */
