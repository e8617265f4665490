// SPDX-License-Identifier: GPL-2.0
/* How two busy threads share Westmere's two offcore registers when each wants both. */
#include <err.h>

#include "core_test.h"

#define BUSY_MS	1000

int main(int argc, char **argv)
{
	int fds[MASKS];
	char spec[100];
	pid_t child;

	if (argc != 2 || (strcmp(argv[1], "kernel") && strcmp(argv[1], "ours")))
		errx(2, "usage: %s kernel|ours", argv[0]);
	for (int n = 0; n < MASKS; n++) {
		snprintf(spec, sizeof(spec), "%s/config=0x01b7,config1=%#x/",
			 strcmp(argv[1], "ours") ? "cpu" : "offcore", 0xff00 | 1 << n);
		fds[n] = event_open(spec, -1, n < 2 ? 0 : SIBLING, -1);
	}

	child = fork();
	pin_to_cpu(child ? 0 : SIBLING);
	for (uint64_t end = now_ms() + BUSY_MS; now_ms() < end;)
		spin(500000);
	if (!child)
		return 0;
	reap(child);

	printf("  %-7s", argv[1]);
	for (int n = 0; n < MASKS; n++)
		printf(" %3lu", percent_running(event_read(fds[n])));
	printf(" %% of the time running\n");
	return 0;
}
