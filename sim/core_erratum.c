// SPDX-License-Identifier: GPL-2.0
/*
 * Errata AAK100, AAP53 and BD53: on Nehalem and Westmere a newly selected event
 * counts properly only after a reset sequence, which runs four set events on
 * the four zeroed counters for a moment.
 *
 * One sequence serves one start on each counter, until the CPU returns to user
 * mode with an event started. Turning a selector off and on needs no sequence.
 */
#include "qemu/osdep.h"
#include "core.h"

#define COUNTERS	4
#define ALL		MAKE_64BIT_MASK(0, COUNTERS)

static const uint64_t sequence_events[COUNTERS] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };

/* Survives a suspend, after which Linux restarts its events with no sequence. */
static struct erratum {
	bool in_sequence;
	uint64_t prepared;		/* counters on which a new event may start */
	uint64_t started[COUNTERS];	/* the selector that each last started with */
} *errata;

static bool begins_sequence(const struct core_pmu *pmu)
{
	for (int n = 0; n < COUNTERS; n++)
		if (pmu->select[n] != sequence_events[n] || pmu->count[n])
			return false;
	return pmu->global_control == ALL;
}

static void check_start(struct model_cpu *cpu, int n)
{
	struct erratum *erratum = &errata[cpu->index];
	struct core_pmu *pmu = core_pmu(cpu);

	if ((pmu->select[n] | SELECT_ENABLE) == erratum->started[n])
		return;
	erratum->started[n] = 0;
	if (!(pmu->running & BIT_ULL(n)))
		return;
	if (core_settings.reset_erratum && !(erratum->prepared & BIT_ULL(n)))
		model_violation("CPU %d: selector %#" PRIx64 " starts on counter %d %s", cpu->index,
				pmu->select[n], n, "without the reset sequence");
	erratum->prepared &= ~BIT_ULL(n);
	erratum->started[n] = pmu->select[n];
}

/* After each write to a control register. */
void core_erratum_check(struct model_cpu *cpu)
{
	struct erratum *erratum = &errata[cpu->index];
	struct core_pmu *pmu = core_pmu(cpu);

	if (core_chip->level > WSM)
		return;
	if (begins_sequence(pmu)) {
		*erratum = (struct erratum){ .in_sequence = true };
		for (int n = 0; n < COUNTERS; n++)
			pmu->count[n] = 17 + n;
		return;
	}
	if (erratum->in_sequence && !pmu->global_control)
		erratum->prepared = ALL;
	erratum->in_sequence = false;
	for (int n = 0; n < COUNTERS; n++)
		check_start(cpu, n);
}

/* Firmware started this counter, and is taken to have done it properly. */
void core_erratum_excuse(struct model_cpu *cpu, int counter)
{
	if (counter < COUNTERS)
		errata[cpu->index].started[counter] = core_pmu(cpu)->select[counter];
}

/* Will a return to user mode end what the last sequence allows? */
bool core_erratum_waits(struct model_cpu *cpu)
{
	uint64_t prepared = errata[cpu->index].prepared;

	return prepared && prepared != ALL;
}

void core_erratum_left_kernel(struct model_cpu *cpu)
{
	if (core_erratum_waits(cpu))
		errata[cpu->index].prepared = 0;
}

void core_erratum_init(void)
{
	errata = g_new0(struct erratum, model_machine.cpus);
}
