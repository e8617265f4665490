/* SPDX-License-Identifier: GPL-2.0 */
/* Shorthand for the uncore tests, which need the simulator. */
#ifndef TESTS_UNCORE_H
#define TESTS_UNCORE_H

#include <sys/ioctl.h>
#include <unistd.h>

#include "abi_uncore.h"
#include "check.h"
#include "event.h"
#include "sim.h"

/* Announce a signal in every box of a type; the other arguments set fields of the structure. */
#define announce(type, ...)	announce_in(type, (struct sim_uncore_event){ __VA_ARGS__ })

void announce_in(const char *type, struct sim_uncore_event signal);

/* The same, for a signal that names its type. */
void announce_signal(struct sim_uncore_event signal);

/* Lines that are read from, and written to, the DRAM of @cpu's socket. Pins the caller there. */
void dram_traffic(int cpu, uint64_t reads, uint64_t writes);

/* Open the spec that the arguments format, for the socket of @cpu. Exits on failure. */
__printf(2, 3) int socket_event(int cpu, const char *format, ...);

bool has_pmu(const char *name);

/* The first CPU of @socket, or -1. */
int first_cpu_of(int socket);

/* Run a command with the guest tests' shell functions; it must succeed. */
__printf(1, 2) void shell(const char *format, ...);

/* Has the kernel logged a match of @pattern since this last said so? */
bool logged(const char *pattern);

static inline void enable(int fd)
{
	event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

static inline void disable(int fd)
{
	event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

#endif /* TESTS_UNCORE_H */
