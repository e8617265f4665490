// SPDX-License-Identifier: GPL-2.0
/*
 * Loading and unloading:
 *
 *   stress_loads cycle MODULE MODE COUNT EVENT...
 *	so many times, while others open the EVENTs and a CPU comes and goes
 *   stress_loads fail MODULE MODE EVENT
 *	with each of its calls failing in turn, under fail_calls.ko, while others open EVENT
 *
 * busybox's insmod would not do: it tries a failed load again.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/event.h"
#include "sim.h"

#define FAIL_CALLS	"/sys/module/fail_calls/parameters/"

static const char *module, *mode;

/* 0, or an errno. */
static int load(void)
{
	const char *parameters = strcmp(mode, "takeover") ? "" : "takeover=1";
	int fd = open(module, O_RDONLY);
	int error = syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;

	close(fd);
	return error;
}

/* The kernel lets go of a PMU a moment after its last event has closed. */
static void unload(void)
{
	for (int tries = 0; syscall(SYS_delete_module, "pmu_extra", O_NONBLOCK); tries++) {
		if (errno != EWOULDBLOCK || tries == 10000)
			err(1, "cannot unload");
		usleep(2000);
	}
}

static size_t count_paths(const char *pattern)
{
	glob_t found = {};
	size_t count;

	glob(pattern, GLOB_NOSORT | GLOB_BRACE, NULL, &found);
	count = found.gl_pathc;
	globfree(&found);
	return count;
}

/* A number that changes when something is left registered, or is left in a register. */
static uint64_t traces(void)
{
	static char text[1 << 16];
	struct sim_buffer buffer = { (uintptr_t)text, sizeof(text) };
	int fd = open("/sys/devices/system/cpu/hotplug/states", O_RDONLY);
	uint64_t sum = read(fd, text, sizeof(text));

	close(fd);
	sum += count_paths("/sys/{bus/{event_source/devices,pci/drivers},devices,kernel/debug}/*");
	/* The kernel's drivers do not put registers back. */
	if (!strcmp(mode, "front"))
		return sum;
	memset(text, 0, sizeof(text));
	sim_call(SIM_STATE, &buffer);
	for (const char *byte = text; *byte; byte++)
		sum = sum * 31 + *byte;
	return sum;
}

static size_t count_names(void)
{
	return count_paths("/sys/bus/event_source/devices/*/{format,events,caps}/*");
}

/* What the loader and those who get in its way share. */
static struct {
	struct perf_event_attr attr;
	unsigned int opened;
	bool done;
} *shared;

/* The type may be gone, or by now another PMU's; anything but harm is allowed. */
static void keep_opening(void)
{
	for (uint64_t random = 1; !__atomic_load_n(&shared->done, __ATOMIC_SEQ_CST);) {
		struct perf_event_attr attr = shared->attr;
		int fd = event_open_attr(&attr, -1, next_random(&random) % 2, -1, 0);

		if (fd >= 0) {
			shared->opened++;
			usleep(next_random(&random) % 2000);
			close(fd);
		}
		usleep(next_random(&random) % 6000);
	}
}

static void keep_plugging(void)
{
	while (!__atomic_load_n(&shared->done, __ATOMIC_SEQ_CST)) {
		set_cpu_online(1, false);
		usleep(70000);
		set_cpu_online(1, true);
		usleep(300000);
	}
}

static pid_t start(void (*job)(void))
{
	pid_t child = fork();

	if (!child) {
		job();
		exit(0);
	}
	return child;
}

static void fail_each_call(const char *spec)
{
	unsigned int nth = 0, refused = 0, wrong = 0;
	uint64_t clean = traces();
	pid_t opener;
	size_t names;

	if (load())
		errx(1, "cannot load");
	names = count_names();
	shared->attr = event_attr(spec);
	unload();

	opener = start(keep_opening);
	for (;;) {
		unsigned int opened = shared->opened;
		const char *fault = NULL;
		char text[16];
		int error;

		snprintf(text, sizeof(text), "%u", ++nth);
		if (!write_line(text, FAIL_CALLS "nth"))
			err(1, "fail_calls.ko is not loaded");
		error = load();
		if (!error && count_names() != names)
			fault = "loads with a part missing";
		if (!error)
			unload();
		if (number(read_line(FAIL_CALLS "nth")))
			break;

		if (!error && strncmp(read_line(FAIL_CALLS "failed"), "debugfs", 7))
			fault = "goes unnoticed";
		/* A front's event is the kernel's driver's, and needs nothing of ours. */
		if (error && shared->opened != opened && strcmp(mode, "front"))
			fault = "lets an event open first";
		if (traces() != clean)
			fault = "leaves something behind";
		if (fault)
			printf("# a failure of %s %s\n", read_line(FAIL_CALLS "failed"), fault);
		clean = traces();
		wrong += !!fault;
		refused += !!error;
	}
	write_line("0", FAIL_CALLS "nth");
	__atomic_store_n(&shared->done, true, __ATOMIC_SEQ_CST);
	reap(opener);
	check(refused >= 10 && !wrong, "%u calls fail in turn, and each load unwinds", nth - 1);
}

static void cycle(unsigned int count, char **specs, int nr_specs)
{
	pid_t opener, plugger;
	uint64_t clean;
	unsigned int i;

	/* A CPU does not come back with its registers quite as they were at boot. */
	set_cpu_online(1, false);
	set_cpu_online(1, true);
	clean = traces();

	opener = start(keep_opening);
	plugger = start(keep_plugging);
	for (i = 0; i < count && !(errno = load()); i++) {
		shared->attr = event_attr(specs[i % nr_specs]);
		close(event_open_attr(&shared->attr, -1, 0, -1, 0));
		unload();
	}
	if (i < count)
		warn("load %u", i + 1);
	__atomic_store_n(&shared->done, true, __ATOMIC_SEQ_CST);
	reap(opener);
	reap(plugger);

	check_equal(count, i, "%u loads and unloads, among %u opens by others", count,
		    shared->opened);
	check_equal(clean, traces(), "they leave nothing behind");
}

int main(int argc, char **argv)
{
	bool cycles = argc >= 6 && !strcmp(argv[1], "cycle");

	if (!cycles && (argc != 5 || strcmp(argv[1], "fail")))
		errx(2, "usage: stress_loads cycle|fail MODULE MODE [COUNT] EVENT...");
	module = argv[2];
	mode = argv[3];
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	if (shared == MAP_FAILED)
		err(1, "no memory");
	shared->attr = (struct perf_event_attr){ .type = INT32_MAX, .size = sizeof(shared->attr) };

	if (cycles)
		cycle(number(argv[4]), argv + 5, argc - 5);
	else
		fail_each_call(argv[4]);
	return 0;
}
