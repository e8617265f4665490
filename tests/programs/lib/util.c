// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

#define NOBODY	65534

uint64_t number(const char *text)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (errno || end == text || *end || *text == '-')
		errx(2, "'%s' is not a number", text);
	return value;
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU %d", cpu);
}

static int open_formatted(int flags, const char *format, va_list arguments)
{
	char path[PATH_MAX];

	vsnprintf(path, sizeof(path), format, arguments);
	return open(path, flags);
}

char *read_line(const char *path_format, ...)
{
	static __thread char line[4096];
	va_list arguments;
	ssize_t length;
	int fd;

	va_start(arguments, path_format);
	fd = open_formatted(O_RDONLY, path_format, arguments);
	va_end(arguments);
	if (fd < 0)
		return NULL;
	length = read(fd, line, sizeof(line) - 1);
	close(fd);
	if (length < 0)
		return NULL;
	line[length] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return line;
}

bool write_line(const char *text, const char *path_format, ...)
{
	va_list arguments;
	bool written;
	int fd;

	va_start(arguments, path_format);
	fd = open_formatted(O_WRONLY, path_format, arguments);
	va_end(arguments);
	if (fd < 0)
		return false;
	written = write(fd, text, strlen(text)) >= 0;
	close(fd);
	return written;
}

void set_cpu_online(int cpu, bool online)
{
	while (!write_line(online ? "1" : "0", "/sys/devices/system/cpu/cpu%d/online", cpu)) {
		/* No CPU can come or go while a PCI driver probes. */
		if (errno != EBUSY)
			err(1, "cannot take CPU %d %s line", cpu, online ? "on" : "off");
		usleep(1000);
	}
}

void suspend_machine(void)
{
	if (!write_line("deep", "/sys/power/mem_sleep") || !write_line("mem", "/sys/power/state"))
		err(1, "cannot suspend");
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void drop_privileges(void)
{
	/* Changing user makes a process undumpable, and so closed to perf. */
	if (setgid(NOBODY) || setuid(NOBODY) || prctl(PR_SET_DUMPABLE, 1))
		err(1, "cannot drop privileges");
}

void reap(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child || status)
		errx(1, "a child failed");
}

/* A linear congruential step; only its high bits are good, so fold them down. */
uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state ^ *state >> 32;
}
