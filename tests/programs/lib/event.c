// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "event.h"

#define PMUS	"/sys/bus/event_source/devices"

#define ATTRIBUTE(term, field)	(!strcmp(name, term) && ((field) = value, true))

static bool set_attribute(struct perf_event_attr *attr, const char *name, uint64_t value)
{
	attr->freq |= !strcmp(name, "freq");
	return ATTRIBUTE("config", attr->config) ||
	       ATTRIBUTE("config1", attr->config1) ||
	       ATTRIBUTE("config2", attr->config2) ||
	       ATTRIBUTE("config3", attr->config3) ||
	       ATTRIBUTE("period", attr->sample_period) ||
	       ATTRIBUTE("freq", attr->sample_freq) ||
	       ATTRIBUTE("sample_type", attr->sample_type) ||
	       ATTRIBUTE("branch_sample_type", attr->branch_sample_type) ||
	       ATTRIBUTE("read_format", attr->read_format) ||
	       ATTRIBUTE("disabled", attr->disabled) ||
	       ATTRIBUTE("inherit", attr->inherit) ||
	       ATTRIBUTE("pinned", attr->pinned) ||
	       ATTRIBUTE("exclusive", attr->exclusive) ||
	       ATTRIBUTE("precise", attr->precise_ip) ||
	       ATTRIBUTE("sigtrap", attr->sigtrap) ||
	       ATTRIBUTE("remove_on_exec", attr->remove_on_exec) ||
	       ATTRIBUTE("exclude_user", attr->exclude_user) ||
	       ATTRIBUTE("exclude_kernel", attr->exclude_kernel) ||
	       ATTRIBUTE("exclude_hv", attr->exclude_hv) ||
	       ATTRIBUTE("exclude_idle", attr->exclude_idle) ||
	       ATTRIBUTE("exclude_host", attr->exclude_host) ||
	       ATTRIBUTE("exclude_guest", attr->exclude_guest);
}

/* @format is like "config1:0-7,21": the value's bits go there, lowest first. */
static void set_format(struct perf_event_attr *attr, char *format, uint64_t value)
{
	char *word = strsep(&format, ":");
	__u64 *config = !strcmp(word, "config") ? &attr->config :
			!strcmp(word, "config1") ? &attr->config1 : &attr->config2;

	for (char *range; (range = strsep(&format, ","));) {
		int low, high;

		if (sscanf(range, "%d-%d", &low, &high) != 2)
			high = low;
		for (int bit = low; bit <= high; bit++, value >>= 1)
			*config |= (value & 1) << bit;
	}
	if (value)
		errx(2, "a value does not fit its term");
}

static void set_terms(struct perf_event_attr *attr, const char *pmu, const char *list)
{
	char *terms = strdupa(list);

	for (char *text; (text = strsep(&terms, ","));) {
		char *name = strsep(&text, "=");
		uint64_t value = text ? number(text) : 1;
		char *line;

		if (!*name || set_attribute(attr, name, value))
			continue;
		line = read_line(PMUS "/%s/format/%s", pmu, name);
		if (line) {
			set_format(attr, line, value);
			continue;
		}
		line = read_line(PMUS "/%s/events/%s", pmu, name);
		if (!line)
			errx(2, "%s has no term '%s'", pmu, name);
		set_terms(attr, pmu, line);
	}
}

static uint32_t pmu_type(const char *pmu)
{
	char *line = read_line(PMUS "/%s/type", pmu);

	if (line)
		return number(line);
	if (!strcmp(pmu, "hardware"))
		return PERF_TYPE_HARDWARE;
	if (!strcmp(pmu, "cache"))
		return PERF_TYPE_HW_CACHE;
	errx(2, "no PMU '%s'", pmu);
}

struct perf_event_attr event_attr(const char *spec)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	char *rings = strdupa(spec);
	char *pmu = strsep(&rings, "/");
	char *terms = strsep(&rings, "/");

	if (!rings)
		errx(2, "'%s' is not PMU/TERMS/", spec);
	attr.type = pmu_type(pmu);
	set_terms(&attr, pmu, terms);
	if (*rings) {
		attr.exclude_user = !strchr(rings, 'u');
		attr.exclude_kernel = !strchr(rings, 'k');
		attr.exclude_hv = 1;
	}
	return attr;
}

int event_open_attr(struct perf_event_attr *attr, pid_t pid, int cpu, int group,
		    unsigned long flags)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, group, flags);

	return fd < 0 ? -errno : fd;
}

int event_try(const char *spec, pid_t pid, int cpu, int group)
{
	struct perf_event_attr attr = event_attr(spec);

	return event_open_attr(&attr, pid, cpu, group, 0);
}

int event_open(const char *spec, pid_t pid, int cpu, int group)
{
	int fd = event_try(spec, pid, cpu, group);

	if (fd < 0)
		err(1, "cannot open %s", spec);
	return fd;
}

struct reading event_read(int fd)
{
	struct reading reading;

	if (read(fd, &reading, sizeof(reading)) != sizeof(reading))
		err(1, "cannot read an event");
	return reading;
}

void event_ioctl(int fd, unsigned long request, uintptr_t argument)
{
	if (ioctl(fd, request, argument))
		err(1, "ioctl %#lx", request);
}

struct perf_event_mmap_page *ring_map(int fd, int pages)
{
	void *ring = mmap(NULL, (size_t)(pages + 1) * getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		err(1, "cannot map an event");
	return ring;
}

const struct perf_event_header *ring_next(struct perf_event_mmap_page *ring)
{
	static __thread uint64_t record[UINT16_MAX / sizeof(uint64_t) + 1];
	const char *data = (char *)ring + ring->data_offset;
	uint64_t tail = ring->data_tail;
	size_t offset, size, first;

	if (tail == __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE))
		return NULL;
	offset = tail % ring->data_size;
	size = ((const struct perf_event_header *)(data + offset))->size;
	first = MIN(size, ring->data_size - offset);
	memcpy(mempcpy(record, data + offset, first), data, size - first);
	__atomic_store_n(&ring->data_tail, tail + size, __ATOMIC_RELEASE);
	return (struct perf_event_header *)record;
}

const uint64_t *ring_next_sample(struct perf_event_mmap_page *ring)
{
	const struct perf_event_header *header;

	while ((header = ring_next(ring))) {
		if (header->type == PERF_RECORD_SAMPLE)
			return (const uint64_t *)(header + 1);
	}
	return NULL;
}
