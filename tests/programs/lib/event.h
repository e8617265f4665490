/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events by name, without perf's start-up cost or its retries.
 *
 * A spec is "PMU/TERM,.../" and then any of u and k. A TERM is one of the PMU's
 * aliases or format terms, or one of the attributes that event.c lists, such as
 * config, period or pinned. The PMUs "hardware" and "cache" are the generic types.
 */
#ifndef TESTS_EVENT_H
#define TESTS_EVENT_H

#include <linux/perf_event.h>

#include "util.h"

struct reading {
	uint64_t count, enabled, running;
};

/* Exits if the spec names something that sysfs lacks. Reads give a struct reading. */
struct perf_event_attr event_attr(const char *spec);

/* The system call: a descriptor, or -errno. */
int event_open_attr(struct perf_event_attr *attr, pid_t pid, int cpu, int group,
		    unsigned long flags);

/* A descriptor, or -errno. */
int event_try(const char *spec, pid_t pid, int cpu, int group);

/* These exit on failure. */
int event_open(const char *spec, pid_t pid, int cpu, int group);
struct reading event_read(int fd);
void event_ioctl(int fd, unsigned long request, uintptr_t argument);

static inline uint64_t event_count(int fd)
{
	return event_read(fd).count;
}

/* The share of its enabled time that an event has run. */
static inline uint64_t percent_running(struct reading reading)
{
	return reading.enabled ? reading.running * 100 / reading.enabled : 0;
}

/* Map a ring buffer with @pages data pages, a power of two. */
struct perf_event_mmap_page *ring_map(int fd, int pages);

/* Consume the next record, into a buffer that the next call reuses; NULL if there is none. */
const struct perf_event_header *ring_next(struct perf_event_mmap_page *ring);

/* The words of the next sample, past other records; NULL if there is none. */
const uint64_t *ring_next_sample(struct perf_event_mmap_page *ring);

#endif /* TESTS_EVENT_H */
