// SPDX-License-Identifier: GPL-2.0
/*
 * Settings that could take a machine down: stress_hostile CASE EVENT
 *
 *   storm	EVENT, which samples as fast as it can, on every CPU
 *   watchdog	the NMI watchdog going on and off around EVENT, which counts demand reads
 *   flood	another user's endless attempts at EVENT with reserved bits
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/event.h"
#include "sim.h"

#define MAX_CPUS	16
#define STORM_MS	40

/* Work that visits every CPU, and so needs each to schedule. Returns how long it took. */
static uint64_t tour(int cpus)
{
	uint64_t start = now_ms();

	for (int cpu = 0; cpu < cpus; cpu++) {
		pin_to_cpu(cpu);
		for (int i = 0; i < STORM_MS * 1000000 / 4 / cpus; i++)
			asm volatile("nop");
	}
	return now_ms() - start;
}

static bool drain(struct perf_event_mmap_page *ring)
{
	bool any = false;

	while (ring_next_sample(ring))
		any = true;
	return any;
}

static void storm(const char *spec)
{
	int cpus = sysconf(_SC_NPROCESSORS_ONLN), sampling = 0;
	struct perf_event_mmap_page *rings[MAX_CPUS];
	uint64_t calm = tour(cpus), stormy;

	if (cpus > MAX_CPUS)
		errx(2, "too many CPUs");
	for (int cpu = 0; cpu < cpus; cpu++)
		rings[cpu] = ring_map(event_open(spec, -1, cpu, -1), 1);
	/* All CPUs take their time from one clock, and each may lose a quarter to us. */
	stormy = tour(cpus);
	if (timed("the pace of work in a storm"))
		check_between(0, calm * (cpus + 1), stormy, "%s on every CPU: work goes on", spec);

	for (int cpu = 0; cpu < cpus; cpu++)
		drain(rings[cpu]);
	tour(cpus);
	for (int cpu = 0; cpu < cpus; cpu++)
		sampling += drain(rings[cpu]);
	check_equal(cpus, sampling, "and every CPU samples again after throttling");
}

static void flap_watchdog(void)
{
	for (uint64_t random = 1;; usleep(next_random(&random) % 20000))
		write_line(next_random(&random) % 2 ? "1" : "0", "/proc/sys/kernel/nmi_watchdog");
}

static void watchdog(const char *spec)
{
	unsigned int right = 0, busy = 0, other = 0;
	pid_t flapper = fork();

	if (!flapper)
		flap_watchdog();
	for (uint64_t random = 2; !other && (right < 20 || busy < 20) && right + busy < 5000;) {
		int fd = event_try(spec, 0, -1, -1);

		if (fd >= 0) {
			for (int i = 0; i < 10; i++) {
				sim_traffic(SIM_DATA_READ, SIM_L3_HIT, 100, NULL);
				usleep(next_random(&random) % 2000);
			}
			*(event_count(fd) == 1000 ? &right : &other) += 1;
			close(fd);
		} else {
			*(fd == -EBUSY ? &busy : &other) += 1;
		}
		usleep(next_random(&random) % 20000);
	}
	kill(flapper, SIGKILL);
	waitpid(flapper, NULL, 0);
	check(!other && right >= 20 && busy >= 20,
	      "a flapping watchdog gives %u right counts, %u EBUSY and %u other",
	      right, busy, other);
}

/* Every attempt has another message, and they go on for most of a minute. */
static void flood(const char *spec)
{
	struct perf_event_attr attr = event_attr(spec);
	unsigned int refused = 0;

	drop_privileges();
	for (uint64_t i = 1; i <= 600; i++) {
		attr.config2 = i << 40;
		refused += event_open_attr(&attr, 0, -1, -1, 0) == -EINVAL;
		usleep(70000);
	}
	check_equal(600, refused, "a user's invalid events are refused");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(const char *spec);
	} cases[] = { { "storm", storm }, { "watchdog", watchdog }, { "flood", flood } };

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run(argv[2]);
			return 0;
		}
	}
	errx(2, "usage: stress_hostile storm|watchdog|flood EVENT");
}
