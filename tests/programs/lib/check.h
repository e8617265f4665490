/* SPDX-License-Identifier: GPL-2.0 */
/* Assertions that print the same result lines as those of tests/guest/lib.sh. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include "util.h"

__printf(4, 5) bool check_between(uint64_t low, uint64_t high, uint64_t actual,
				  const char *name, ...);

#define check_equal(expected, actual, ...) ({				\
	uint64_t expected_ = (expected);				\
									\
	check_between(expected_, expected_, actual, __VA_ARGS__);	\
})

#define check(condition, ...)	check_equal(true, !!(condition), __VA_ARGS__)

/* Can what goes by the clock be checked? Where CPUs run in parallel it is listed instead. */
bool timed(const char *name);

struct test_case {
	const char *name;
	void (*run)(void);
	bool timed;
};

#define CASE(function)	{ #function, function, false }
/* One that goes by the clock. Where that cannot be checked, it only has to run to its end. */
#define TIMED(function)	{ #function, function, true }

/* Run the cases that the command line names, or all; each in a process of its own. */
int run_cases(const struct test_case *cases, int count, char **names);

#endif /* TESTS_CHECK_H */
