// SPDX-License-Identifier: GPL-2.0
/*
 * try_open [-C CPU | -p PID] [-U] [-x COMMAND] SPEC...
 *
 * Open the events as one group, on this task, another or a CPU, with -U as an
 * unprivileged user. Prints the errno's name; or OK, if COMMAND succeeds meanwhile.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/event.h"

int main(int argc, char **argv)
{
	int cpu = -1, leader = -1, option;
	const char *command = NULL;
	pid_t pid = 0;

	while ((option = getopt(argc, argv, "C:p:Ux:")) != -1) {
		if (option == 'C')
			cpu = number(optarg);
		else if (option == 'p')
			pid = number(optarg);
		else if (option == 'x')
			command = optarg;
		else if (option == 'U')
			drop_privileges();
		else
			return 2;
	}
	if (optind == argc)
		errx(2, "usage: try_open [-C CPU | -p PID] [-U] [-x COMMAND] SPEC...");

	for (; optind < argc; optind++) {
		int fd = event_try(argv[optind], cpu < 0 ? pid : -1, cpu, leader);

		if (fd < 0) {
			puts(strerrorname_np(-fd));
			return 1;
		}
		if (leader < 0)
			leader = fd;
	}
	if (command && system(command))
		return 1;
	puts("OK");
	return 0;
}
