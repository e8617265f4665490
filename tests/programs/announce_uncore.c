// SPDX-License-Identifier: GPL-2.0
/*
 * The uncore model's calls, for shell tests:
 *
 *   announce_uncore BOX [FIELD=VALUE]...
 *   announce_uncore clock CYCLES
 *   announce_uncore fingerprint
 *
 * The fields are those of struct sim_uncore_event.
 */
#include <err.h>
#include <string.h>

#include "abi_uncore.h"
#include "lib/util.h"
#include "sim.h"

static struct sim_uncore_event event = {
	.socket = SIM_UNCORE_ALL,
	.index = SIM_UNCORE_ALL,
	.per_cycle = 1,
	.cycles = 1,
	.state = 1,
};

#define FIELD(name)	{ #name "=", (uint64_t *)&event.name }

static const struct {
	const char *prefix;
	uint64_t *value;
} fields[] = {
	FIELD(socket), FIELD(index), FIELD(event), FIELD(umask), FIELD(per_cycle), FIELD(cycles),
	FIELD(rate), FIELD(thread), FIELD(node), FIELD(state), FIELD(opcode), FIELD(address),
	FIELD(frequency), FIELD(packet),
};

static void set_field(const char *argument)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		size_t length = strlen(fields[i].prefix);

		if (!strncmp(argument, fields[i].prefix, length)) {
			*fields[i].value = number(argument + length);
			return;
		}
	}
	errx(2, "'%s' sets no field of an event", argument);
}

static void announce_event(char **arguments)
{
	snprintf(event.box, sizeof(event.box), "%s", *arguments);
	while (*++arguments)
		set_field(*arguments);
	if (!sim_call(SIM_UNCORE_EVENT, &event))
		errx(1, "this machine has no such %s box", event.box);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: announce_uncore BOX [FIELD=VALUE]... | clock CYCLES | fingerprint");
	if (!sim_present())
		errx(1, "this machine is not simulated");

	if (!strcmp(argv[1], "fingerprint"))
		sim_call(SIM_UNCORE_FINGERPRINT, NULL);
	else if (!strcmp(argv[1], "clock") && argc == 3)
		sim_call(SIM_UNCORE_CLOCK, &(uint64_t){ number(argv[2]) });
	else
		announce_event(argv + 1);
	return 0;
}
