// SPDX-License-Identifier: GPL-2.0
/* Make core events occur in the model, so often in each of so many cycles. */
#include <err.h>

#include "abi_core.h"
#include "lib/util.h"
#include "sim.h"

static noinline void announce_event(const struct sim_core_event *event)
{
	sim_call(SIM_CORE_EVENT, event);
}

int main(int argc, char **argv)
{
	if (argc < 5 || argc % 4 != 1)
		errx(2, "usage: announce_core [EVENT UMASK PER_CYCLE CYCLES]...");
	if (!sim_present())
		errx(1, "this machine is not simulated");
	for (argv++; *argv; argv += 4) {
		struct sim_core_event event = {
			number(argv[0]), number(argv[1]), number(argv[2]), number(argv[3])
		};

		announce_event(&event);
	}
	return 0;
}
