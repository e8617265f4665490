// SPDX-License-Identifier: GPL-2.0
/*
 * For each spec on standard input, print what it counts of the model's fingerprint
 * on each socket, or why it does not open. Drivers that agree print the same.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/uncore.h"

static void print_counts(const char *spec)
{
	struct perf_event_attr attr = event_attr(spec);
	uint64_t cycles = 1000;

	for (int socket = 0, cpu; (cpu = first_cpu_of(socket)) >= 0; socket++) {
		int fd = event_open_attr(&attr, -1, cpu, -1, 0);

		if (fd < 0) {
			dprintf(1, " %s", strerrorname_np(-fd));
			return;
		}
		sim_call(SIM_UNCORE_FINGERPRINT, NULL);
		sim_call(SIM_UNCORE_CLOCK, &cycles);
		dprintf(1, " %lu", event_count(fd));
		close(fd);
	}
}

int main(void)
{
	static char text[1 << 17];
	char *rest = text;

	text[fread(text, 1, sizeof(text) - 1, stdin)] = 0;
	model_set("uncore.clock", 0);
	for (char *spec; (spec = strsep(&rest, "\n")) && *spec;) {
		int status;

		dprintf(1, "%s", spec);
		/* A spec that does not fit the PMU's formats ends the process. */
		if (!fork()) {
			close(2);
			print_counts(spec);
			_exit(0);
		}
		wait(&status);
		dprintf(1, status ? " unparsed\n" : "\n");
	}
	model_set("uncore.clock", 1);
	return 0;
}
