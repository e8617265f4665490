/* SPDX-License-Identifier: GPL-2.0 */
/* Small things that every test program needs. Each exits on failure. */
#ifndef TESTS_UTIL_H
#define TESTS_UTIL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

/* checkpatch wants these spellings, which only the kernel defines. */
#define noinline		__attribute__((__noipa__))
#define __printf(text, first)	__attribute__((__format__(__printf__, text, first)))

/* Decimal, or hexadecimal after 0x. */
uint64_t number(const char *text);

void pin_to_cpu(int cpu);

/* The file's first line, in a buffer that the next call reuses; NULL if there is no file. */
__printf(1, 2) char *read_line(const char *path_format, ...);

/* False, with errno set, if the kernel refuses. */
__printf(2, 3) bool write_line(const char *text, const char *path_format, ...);

void set_cpu_online(int cpu, bool online);

/* Suspend to RAM. The simulator wakes by itself. */
void suspend_machine(void);

uint64_t now_ns(void);

static inline uint64_t now_ms(void)
{
	return now_ns() / 1000000;
}

/* Become the user "nobody". */
void drop_privileges(void);

/* Wait for a child, which must succeed. */
void reap(pid_t child);

/* A seeded generator that gives the same numbers everywhere. */
uint64_t next_random(uint64_t *state);

#endif /* TESTS_UTIL_H */
