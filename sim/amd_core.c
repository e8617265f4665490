// SPDX-License-Identifier: GPL-2.0
/* AMD's core counters, as far as the NMI watchdog and cycles:p need them. */
#include "qemu/osdep.h"
#include "amd.h"

#define MSR_LEGACY	0xc0010000	/* four selectors, then their counters */
#define MSR_EXTENDED	0xc0010200	/* selector and counter in turn */
#define LEGACY_COUNTERS	4
#define MAX_COUNTERS	6
#define COUNTER_RANGE	BIT_ULL(48)

#define SELECT_EVENT	(0xff | MAKE_64BIT_MASK(32, 4))
#define SELECT_USER	BIT_ULL(16)
#define SELECT_KERNEL	BIT_ULL(17)
#define SELECT_INT	BIT_ULL(20)
#define SELECT_ENABLE	BIT_ULL(22)
#define SELECT_GUEST	BIT_ULL(40)
#define SELECT_HOST	BIT_ULL(41)
#define SELECT_RESERVED	(BIT_ULL(21) | MAKE_64BIT_MASK(36, 4) | MAKE_64BIT_MASK(42, 22))

#define EVENT_CYCLES		0x76
#define EVENT_INSTRUCTIONS	0xc0
#define EVENT_OPS		0xc1

struct counter {
	uint64_t select, count;
};

static struct counter (*counters)[MAX_COUNTERS];

static int counter_count(void)
{
	return amd_has(AMD_SIX_COUNTERS) ? MAX_COUNTERS : LEGACY_COUNTERS;
}

/* An instruction is one op and takes one cycle. No other event ever occurs. */
static bool counts(const struct counter *counter, bool user)
{
	uint64_t select = counter->select, event = select & SELECT_EVENT;

	return select & SELECT_ENABLE && select & (user ? SELECT_USER : SELECT_KERNEL) &&
	       (select & (SELECT_GUEST | SELECT_HOST)) != SELECT_GUEST &&
	       (event == EVENT_CYCLES || event == EVENT_INSTRUCTIONS || event == EVENT_OPS);
}

static void core_run(struct model_cpu *cpu, bool user, uint64_t instructions)
{
	for (int i = 0; i < MAX_COUNTERS; i++) {
		struct counter *counter = &counters[cpu->index][i];

		if (!counts(counter, user))
			continue;
		counter->count += instructions;
		if (counter->count >= COUNTER_RANGE && counter->select & SELECT_INT)
			model_pmi(cpu);
		counter->count %= COUNTER_RANGE;
	}
}

static uint64_t core_horizon(struct model_cpu *cpu, bool user)
{
	const struct counter *counter = counters[cpu->index];
	uint64_t nearest = MODEL_NEVER;

	for (int i = 0; i < MAX_COUNTERS; i++, counter++)
		if (counts(counter, user))
			nearest = MIN(nearest, COUNTER_RANGE - counter->count);
	return nearest;
}

static struct counter *find_counter(struct model_cpu *cpu, uint32_t msr, bool *is_count)
{
	uint32_t legacy = msr - MSR_LEGACY, extended = msr - MSR_EXTENDED;

	if (legacy < 2 * LEGACY_COUNTERS) {
		*is_count = legacy >= LEGACY_COUNTERS;
		return &counters[cpu->index][legacy % LEGACY_COUNTERS];
	}
	if (extended < 2 * MAX_COUNTERS && amd_has(AMD_SIX_COUNTERS)) {
		*is_count = extended % 2;
		return &counters[cpu->index][extended / 2];
	}
	return NULL;
}

static enum model_access core_rdmsr(struct model_cpu *cpu, uint32_t msr, uint64_t *value)
{
	bool is_count;
	struct counter *counter = find_counter(cpu, msr, &is_count);

	if (!counter)
		return MODEL_NOT_MINE;
	*value = is_count ? counter->count : counter->select;
	return MODEL_DONE;
}

static enum model_access core_wrmsr(struct model_cpu *cpu, uint32_t msr, uint64_t value)
{
	bool is_count;
	struct counter *counter = find_counter(cpu, msr, &is_count);

	if (!counter)
		return MODEL_NOT_MINE;
	if (!is_count && value & SELECT_RESERVED)
		return MODEL_FAULT;
	if (is_count)
		counter->count = value % COUNTER_RANGE;
	else
		counter->select = value;
	return MODEL_DONE;
}

static enum model_access core_rdpmc(struct model_cpu *cpu, uint32_t counter, uint64_t *value)
{
	if (counter >= counter_count())
		return MODEL_FAULT;
	*value = counters[cpu->index][counter].count;
	return MODEL_DONE;
}

static void core_state(GString *text)
{
	for (int cpu = 0; cpu < model_machine.cpus; cpu++)
		for (int i = 0; i < MAX_COUNTERS; i++)
			if (counters[cpu][i].select)
				g_string_append_printf(text, "cpu%d PerfEvtSel%d %#" PRIx64 "\n",
						       cpu, i, counters[cpu][i].select);
}

static void core_reset(void)
{
	memset(counters, 0, model_machine.cpus * sizeof(*counters));
}

static bool core_probe(void)
{
	if (!amd_identify())
		return false;
	counters = g_malloc0_n(model_machine.cpus, sizeof(*counters));
	return true;
}

static const struct model_part amd_core_part = {
	.probe		= core_probe,
	.reset		= core_reset,
	.rdmsr		= core_rdmsr,
	.wrmsr		= core_wrmsr,
	.rdpmc		= core_rdpmc,
	.run		= core_run,
	.horizon	= core_horizon,
	.state		= core_state,
};

MODEL_PART(amd_core_part)
