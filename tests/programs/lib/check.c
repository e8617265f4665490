// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

/* In a case that goes by the clock, where that cannot be checked. */
static bool muted;

bool timed(const char *name)
{
	if (!getenv("PARALLEL_CPUS"))
		return true;
	printf("# not checked: %s: %s needs tcg=icount\n", program_invocation_short_name, name);
	fflush(stdout);
	return false;
}

bool check_between(uint64_t low, uint64_t high, uint64_t actual, const char *name, ...)
{
	bool passed = low <= actual && actual <= high;
	va_list arguments;

	if (muted)
		return passed;
	if (!passed)
		printf("# expected %" PRIu64 " to %" PRIu64 ", got %" PRIu64 "\n",
		       low, high, actual);
	fputs(passed ? "ok " : "not ok ", stdout);
	va_start(arguments, name);
	vprintf(name, arguments);
	va_end(arguments);
	putchar('\n');
	fflush(stdout);
	return passed;
}

static void run_case(const struct test_case *test)
{
	pid_t child;
	int status;

	child = fork();
	if (!child) {
		muted = test->timed && !timed(test->name);
		test->run();
		exit(0);
	}
	if (waitpid(child, &status, 0) != child || status)
		check(false, "%s runs to its end", test->name);
}

int run_cases(const struct test_case *cases, int count, char **names)
{
	int i;

	for (i = 0; !*names && i < count; i++)
		run_case(&cases[i]);

	for (; *names; names++) {
		for (i = 0; i < count && strcmp(cases[i].name, *names); i++)
			;
		if (i < count)
			run_case(&cases[i]);
		else
			check(false, "there is a case '%s'", *names);
	}
	return 0;
}
