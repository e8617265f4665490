// SPDX-License-Identifier: GPL-2.0
/*
 * Memory traffic of a known amount. Each phase really moves its cache lines,
 * and under the simulator also announces them.
 *
 *   workload [cpu N | read LINES | write LINES | remote LINES | share LINES]...
 *
 * read and write stream through the DRAM of this CPU's node; remote reads that
 * of the next node; share reads lines that another core has just modified.
 */
#include <emmintrin.h>
#include <err.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/util.h"
#include "sim.h"

/* Small enough to stay in one core's cache while it is shared. */
#define BUFFER_LINES	2000
/* Lines per announcement. A sampling period is exact if it is a multiple of this. */
#define BATCH		100

struct line {
	uint64_t word[8];
};

static bool simulated;

static __always_inline void announce(enum sim_request request, enum sim_source source,
				     uint64_t lines, const struct line *first)
{
	if (simulated)
		sim_traffic(request, source, lines, first);
}

/* Flushing each line makes the next pass miss, whatever the size of the caches. */
static __always_inline void stream(struct line *buffer, uint64_t lines, bool store,
				   enum sim_source source)
{
	for (uint64_t done = 0; done < lines; done += BATCH) {
		struct line *first = buffer + done % BUFFER_LINES;
		uint64_t batch = MIN(BATCH, lines - done);

		for (struct line *line = first; line < first + batch; line++) {
			if (store)
				__atomic_store_n(line->word, done, __ATOMIC_RELAXED);
			else
				__atomic_load_n(line->word, __ATOMIC_RELAXED);
			_mm_clflush(line);
		}
		_mm_mfence();
		announce(store ? SIM_RFO : SIM_DATA_READ, source, batch, first);
		if (store)
			announce(SIM_WRITEBACK, source, batch, first);
	}
}

static noinline void read_local(struct line *buffer, uint64_t lines)
{
	stream(buffer, lines, false, SIM_LOCAL_DRAM);
}

static noinline void write_local(struct line *buffer, uint64_t lines)
{
	stream(buffer, lines, true, SIM_LOCAL_DRAM);
}

static noinline void read_remote(struct line *buffer, uint64_t lines)
{
	stream(buffer, lines, false, SIM_REMOTE_DRAM);
}

static int topology(int cpu, const char *what)
{
	char *line = read_line("/sys/devices/system/cpu/cpu%d/topology/%s", cpu, what);

	return line ? (int)number(line) : -1;
}

static int neighbour_of(int cpu)
{
	int socket = topology(cpu, "physical_package_id");

	for (int other = 0; other < sysconf(_SC_NPROCESSORS_CONF); other++) {
		if (topology(other, "physical_package_id") == socket &&
		    topology(other, "core_id") != topology(cpu, "core_id"))
			return other;
	}
	errx(1, "sharing needs a second core");
}

static struct {
	pthread_barrier_t turn;
	struct line *buffer;
	uint64_t lines;
	int cpu;
} sharing;

static void *modify_shared(void *unused)
{
	pin_to_cpu(sharing.cpu);
	for (uint64_t done = 0; done < sharing.lines; done += BUFFER_LINES) {
		for (int i = 0; i < BUFFER_LINES; i++)
			sharing.buffer[i].word[0] = done;
		pthread_barrier_wait(&sharing.turn);
		pthread_barrier_wait(&sharing.turn);
	}
	return unused;
}

static noinline void read_shared(struct line *buffer, uint64_t lines)
{
	pthread_t writer;

	pin_to_cpu(sched_getcpu());
	sharing.cpu = neighbour_of(sched_getcpu());
	sharing.buffer = buffer;
	sharing.lines = lines;
	pthread_barrier_init(&sharing.turn, NULL, 2);
	if (pthread_create(&writer, NULL, modify_shared, NULL))
		errx(1, "cannot start a thread");

	for (uint64_t done = 0; done < lines; done += BUFFER_LINES) {
		uint64_t round = MIN(BUFFER_LINES, lines - done);

		pthread_barrier_wait(&sharing.turn);
		for (uint64_t i = 0; i < round; i++) {
			__atomic_load_n(buffer[i].word, __ATOMIC_RELAXED);
			if ((i + 1) % BATCH == 0 || i + 1 == round)
				announce(SIM_DATA_READ, SIM_LOCAL_HITM, i % BATCH + 1,
					 buffer + i - i % BATCH);
		}
		pthread_barrier_wait(&sharing.turn);
	}
	pthread_join(writer, NULL);
}

static void bind_to_next_node(void *buffer, size_t size)
{
	unsigned long nodes = 0;
	unsigned int node;

	getcpu(NULL, &node);
	if (!read_line("/sys/devices/system/node/node%u/cpulist", ++node))
		node = 0;
	nodes = 1UL << node;
	if (syscall(SYS_mbind, buffer, size, MPOL_BIND, &nodes, 8 * sizeof(nodes), 0))
		err(1, "cannot bind memory to node %u", node);
}

static const struct phase {
	const char *name;
	void (*run)(struct line *buffer, uint64_t lines);
} phases[] = {
	{ "read", read_local },
	{ "write", write_local },
	{ "remote", read_remote },
	{ "share", read_shared },
};

static void run_phase(const char *name, uint64_t lines)
{
	const size_t size = BUFFER_LINES * sizeof(struct line);
	const struct phase *phase = phases;
	struct line *buffer;

	while (strcasecmp(phase->name, name)) {
		if (++phase == phases + ARRAY_SIZE(phases))
			errx(2, "no phase '%s': use cpu, read, write, remote or share", name);
	}
	buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer == MAP_FAILED)
		err(1, "cannot allocate the buffer");
	if (phase->run == read_remote)
		bind_to_next_node(buffer, size);
	memset(buffer, 1, size);
	phase->run(buffer, lines);
	munmap(buffer, size);
}

int main(int argc, char **argv)
{
	if (argc < 3 || argc % 2 == 0)
		errx(2, "usage: workload [cpu N | read|write|remote|share LINES]...");
	simulated = sim_present();
	for (argv++; *argv; argv += 2) {
		if (!strcasecmp(argv[0], "cpu"))
			pin_to_cpu(number(argv[1]));
		else
			run_phase(argv[0], number(argv[1]));
	}
	return 0;
}
