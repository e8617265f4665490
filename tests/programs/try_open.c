// SPDX-License-Identifier: GPL-2.0
/*
 * try_open [-C CPU] [-U] SPEC...: open the events as one group, on this task or
 * on a CPU, with -U as an unprivileged user. Prints OK or the errno's name.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/event.h"

int main(int argc, char **argv)
{
	int cpu = -1, leader = -1, option;

	while ((option = getopt(argc, argv, "C:U")) != -1) {
		if (option == 'C')
			cpu = number(optarg);
		else if (option == 'U')
			drop_privileges();
		else
			return 2;
	}
	if (optind == argc)
		errx(2, "usage: try_open [-C CPU] [-U] SPEC...");

	for (; optind < argc; optind++) {
		int fd = event_try(argv[optind], cpu < 0 ? 0 : -1, cpu, leader);

		if (fd < 0) {
			puts(strerrorname_np(-fd));
			return 1;
		}
		if (leader < 0)
			leader = fd;
	}
	puts("OK");
	return 0;
}
