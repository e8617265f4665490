// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "uncore.h"

void announce_signal(struct sim_uncore_event signal)
{
	signal.socket = SIM_UNCORE_ALL;
	signal.index = SIM_UNCORE_ALL;
	signal.per_cycle = signal.per_cycle ?: 1;
	signal.state = signal.state ?: 1;
	if (!sim_call(SIM_UNCORE_EVENT, &signal))
		errx(1, "there is no box '%s'", signal.box);
}

void announce_in(const char *type, struct sim_uncore_event signal)
{
	snprintf(signal.box, sizeof(signal.box), "%s", type);
	announce_signal(signal);
}

void dram_traffic(int cpu, uint64_t reads, uint64_t writes)
{
	pin_to_cpu(cpu);
	sim_traffic(SIM_DATA_READ, SIM_LOCAL_DRAM, reads, NULL);
	sim_traffic(SIM_WRITEBACK, SIM_LOCAL_DRAM, writes, NULL);
}

int socket_event(int cpu, const char *format, ...)
{
	va_list arguments;
	char spec[256];

	va_start(arguments, format);
	vsnprintf(spec, sizeof(spec), format, arguments);
	va_end(arguments);
	return event_open(spec, -1, cpu, -1);
}

bool has_pmu(const char *name)
{
	return read_line("/sys/bus/event_source/devices/%s/type", name);
}

int first_cpu_of(int socket)
{
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		char *id = read_line("/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
				     cpu);

		if (id && (int)number(id) == socket)
			return cpu;
	}
	return -1;
}

static bool succeeds(const char *command)
{
	char line[1024];

	snprintf(line, sizeof(line), ". /tests/lib.sh; . /tests/uncore/lib.sh; %s", command);
	return !system(line);
}

void shell(const char *format, ...)
{
	va_list arguments;
	char command[512];

	va_start(arguments, format);
	vsnprintf(command, sizeof(command), format, arguments);
	va_end(arguments);
	if (!succeeds(command))
		errx(1, "'%s' failed", command);
}

bool logged(const char *pattern)
{
	char command[512];

	snprintf(command, sizeof(command), "new_log | grep -q '%s' && mark_log", pattern);
	return succeeds(command);
}
