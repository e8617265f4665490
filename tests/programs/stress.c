// SPDX-License-Identifier: GPL-2.0
/*
 * Random use of all our PMUs: stress MACHINE MODE SEED OPERATIONS
 *
 * In each round a few processes, the actors, use perf at the same time, and compare
 * what they read with a ledger of all that they have announced to the model.
 * Meanwhile this one takes CPUs off and on line, and suspends the machine.
 */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"
#include "stress/stress.h"

/* Rounds grow, so that a short run has many and a long one is not all hotplug. */
#define FIRST_ROUND		1000
#define LONGEST_ROUND		5000
#define LOOK_EVERY_US		5000
#define HANG_US			120000000

#define SOCKET_OF_CPU		"/sys/devices/system/cpu/cpu%d/topology/physical_package_id"

struct world *world;
struct setup setup;
struct round this_round;
uint64_t random_state;

static int cpus_on_line(int socket)
{
	int count = 0;

	for (int cpu = 0; cpu < setup.cpus; cpu++)
		count += setup.socket_of[cpu] == socket && !(world->cpu_epoch[cpu] & 1);
	return count;
}

static void find_uncore_cpus(void)
{
	char *list = read_line("/sys/bus/event_source/devices/uncore/cpumask");

	if (!(setup.families & 1 << UNCORE))
		return;
	for (char *word; (word = strsep(&list, ",-"));) {
		int cpu = number(word);

		__atomic_store_n(&world->uncore_cpu[setup.socket_of[cpu]], cpu, __ATOMIC_SEQ_CST);
	}
}

/* Tell the actors, and wait until none is announcing there. */
static void clear_cpu(int cpu)
{
	int socket = setup.socket_of[cpu];

	ADD(world->cpu_epoch[cpu], 1);
	if (!cpus_on_line(socket))
		ADD(world->socket_epoch[socket], 1);
	while (LOAD(world->announcers[cpu]))
		usleep(100);
}

static void reopen_cpu(int cpu)
{
	int socket = setup.socket_of[cpu];

	if (!cpus_on_line(socket))
		ADD(world->socket_epoch[socket], 1);
	ADD(world->cpu_epoch[cpu], 1);
}

static void toggle_cpu(int cpu)
{
	bool arrives = world->cpu_epoch[cpu] & 1;

	if (!arrives)
		clear_cpu(cpu);
	set_cpu_online(cpu, arrives);
	find_uncore_cpus();
	if (arrives)
		reopen_cpu(cpu);
	TALLY(hotplugs);
}

/* To the actors, that is every CPU but the first going and coming. */
static void suspend(void)
{
	bool on_line[MAX_CPUS] = {};

	for (int cpu = 1; cpu < setup.cpus; cpu++) {
		on_line[cpu] = !(world->cpu_epoch[cpu] & 1);
		if (on_line[cpu])
			clear_cpu(cpu);
	}
	ADD(world->sleep_epoch, 1);
	suspend_machine();
	ADD(world->sleep_epoch, 1);
	/* SeaBIOS wakes every CPU, and leaves those that Linux does not want running wild. */
	for (int cpu = 1; cpu < setup.cpus; cpu++) {
		if (on_line[cpu])
			continue;
		set_cpu_online(cpu, true);
		set_cpu_online(cpu, false);
	}
	find_uncore_cpus();
	for (int cpu = 1; cpu < setup.cpus; cpu++) {
		if (on_line[cpu])
			reopen_cpu(cpu);
	}
	TALLY(suspends);
}

static void disturb(void)
{
	static unsigned int disturbances;
	int cpu = 1 + below(setup.cpus - 1);
	int uncore_cpu = world->uncore_cpu[setup.socket_of[cpu]];

	/* The second disturbance, and then one in forty. */
	if (disturbances++ % 40 == 1)
		suspend();
	else
		toggle_cpu(uncore_cpu && one_in(3) ? uncore_cpu : cpu);
}

static void start_actors(pid_t *pids)
{
	memset(world->pids, 0, sizeof(world->pids));
	for (me = 0; me < ACTORS; me++) {
		uint64_t seed = next_random(&random_state);

		pids[me] = fork();
		if (pids[me] < 0)
			err(1, "cannot fork");
		if (!pids[me]) {
			random_state = seed;
			act();
			exit(0);
		}
	}
}

/* An actor stays a zombie until all have ended, so that its pid can only mean it. */
static bool have_ended(const pid_t *pids)
{
	for (int actor = 0; actor < ACTORS; actor++) {
		siginfo_t info = {};

		waitid(P_PID, pids[actor], &info, WEXITED | WNOHANG | WNOWAIT);
		if (!info.si_pid)
			return false;
	}
	return true;
}

static bool play_round(void)
{
	uint64_t seen = world->totals.operations, stalled = 0;
	uint64_t disturb_at = seen + below(this_round.operations);
	pid_t pids[ACTORS];
	bool passed = true;
	int status;

	start_actors(pids);
	while (!have_ended(pids)) {
		uint64_t now = LOAD(world->totals.operations);

		stalled = now == seen ? stalled + LOOK_EVERY_US : 0;
		if (stalled > HANG_US) {
			write_line("w", "/proc/sysrq-trigger");
			errx(1, "round %" PRIu64 " hangs", this_round.number);
		}
		seen = now;
		if (seen >= disturb_at) {
			disturb();
			disturb_at = UINT64_MAX;
		}
		usleep(LOOK_EVERY_US);
	}
	for (int actor = 0; actor < ACTORS; actor++)
		passed &= waitpid(pids[actor], &status, 0) > 0 && !status;
	return passed;
}

static bool play(uint64_t operations)
{
	uint64_t seeds = setup.seed;
	bool passed = true;

	for (; passed && operations; operations -= this_round.operations, this_round.number++) {
		random_state = next_random(&seeds);
		this_round.operations = MIN(operations, MIN(FIRST_ROUND + 50 * this_round.number,
							    LONGEST_ROUND));
		this_round.groups = 1 << below(4);
		do
			this_round.families = below(1 << FAMILIES) & setup.families;
		while (!this_round.families);
		passed = play_round();
	}
	for (int cpu = 0; cpu < setup.cpus; cpu++)
		if (world->cpu_epoch[cpu] & 1)
			set_cpu_online(cpu, true);
	return passed;
}

/* The bit that stands for @word. */
static unsigned int choose(const char *word, const char *const choices[3])
{
	for (int i = 0; i < 3; i++) {
		if (!strcmp(word, choices[i]))
			return 1 << i;
	}
	errx(2, "'%s' is not %s, %s or %s", word, choices[0], choices[1], choices[2]);
}

static void find_cpus(void)
{
	setup.cpus = sysconf(_SC_NPROCESSORS_ONLN);
	if (setup.cpus < 2 || setup.cpus > MAX_CPUS)
		errx(2, "it takes 2 to %d CPUs", MAX_CPUS);
	for (int cpu = 0; cpu < setup.cpus; cpu++) {
		setup.socket_of[cpu] = number(read_line(SOCKET_OF_CPU, cpu));
		if (setup.socket_of[cpu] >= MAX_SOCKETS)
			errx(2, "it takes at most %d sockets", MAX_SOCKETS);
	}
	find_uncore_cpus();
}

static void report(const char *mode, bool passed)
{
	static const char *const names[] = { "core", "uncore", "IBS" };
	const struct totals *totals = &world->totals;

	printf("# %" PRIu64 " operations: %" PRIu64 " opens, %" PRIu64 " refusals, %" PRIu64
	       " readings checked, %" PRIu64 " samples, %" PRIu64 " forks, %" PRIu64 " signals, %"
	       PRIu64 " CPUs off or on, %" PRIu64 " suspends\n",
	       totals->operations, totals->opened, totals->refused, totals->checked,
	       totals->samples, totals->forks, totals->signals, totals->hotplugs, totals->suspends);
	if (!check(passed, "%s, seed %" PRIu64 ": no wrong count or answer", mode, setup.seed))
		return;

	check(totals->samples && totals->forks && totals->signals && totals->hotplugs &&
	      totals->suspends, "%s: it met samples, forks, signals, hotplug and suspend", mode);
	/* A driver that ran nothing would give no wrong count either. */
	for (int family = 0; family < FAMILIES; family++) {
		if (setup.families & 1 << family && (family != IBS || setup.mode != FRONT))
			check(totals->exact[family] > totals->operations / 2000,
			      "%s: %" PRIu64 " %s counts had one right value", mode,
			      totals->exact[family], names[family]);
	}
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "westmere", "snb-ep", "zen4" };
	static const char *const modes[] = { "front", "takeover", "stand-in" };

	if (argc != 5)
		errx(2, "usage: stress MACHINE MODE SEED OPERATIONS");
	setup.machine = choose(argv[1], machines);
	setup.mode = choose(argv[2], modes);
	setup.seed = number(argv[3]);

	setlinebuf(stdout);
	world = mmap(NULL, sizeof(*world), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		     -1, 0);
	if (world == MAP_FAILED)
		err(1, "no memory");
	/* Linux warns if the machine's only software event opens just as a CPU comes on line. */
	event_open("software/config=9/", 0, -1, -1);
	prepare_kinds();
	find_cpus();
	report(argv[2], play(number(argv[4])));
	return 0;
}
