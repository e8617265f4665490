// SPDX-License-Identifier: GPL-2.0
/* The model's tallies, settings and registers, for shell tests. */
#include <err.h>
#include <inttypes.h>
#include <string.h>

#include "lib/util.h"
#include "sim.h"

static void print_state(void)
{
	static char text[1 << 18];
	struct sim_buffer buffer = { (uintptr_t)text, sizeof(text) };
	uint64_t length;

	/* The model cannot page the buffer in. */
	memset(text, ' ', sizeof(text));
	length = sim_call(SIM_STATE, &buffer);
	if (length > sizeof(text))
		errx(1, "the state does not fit");
	fwrite(text, 1, length, stdout);
}

static int cpu_argument(const char *text)
{
	return text ? (int)number(text) : SIM_ALL_CPUS;
}

int main(int argc, char **argv)
{
	const char *verb = argc > 1 ? argv[1] : "";

	if (!strcmp(verb, "probe"))
		return !sim_present();
	if (!sim_present())
		errx(1, "this machine is not simulated");

	if (!strcmp(verb, "get") && argc > 2)
		printf("%" PRIu64 "\n", sim_get(argv[2], cpu_argument(argv[3])));
	else if (!strcmp(verb, "set") && argc > 3)
		sim_set(argv[2], cpu_argument(argv[4]), number(argv[3]));
	else if (!strcmp(verb, "state"))
		print_state();
	else
		errx(2, "usage: simctl probe | get NAME [CPU] | set NAME VALUE [CPU] | state");
	return 0;
}
