// SPDX-License-Identifier: GPL-2.0
/* How the Intel core counters count, overflow and interrupt. */
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "abi_core.h"
#include "core.h"

#define SLOTS_PER_CYCLE	5

/* How soon a late PMI reaches a CPU that halted before it was due. */
#define HALTED_PMI_NS	1000

/* A counter that sees what some CPU does. */
struct watcher {
	struct model_cpu *cpu;
	int n;
};

static QEMUTimer **halted_pmi_timers;

static void raise_pmi(struct model_cpu *cpu)
{
	struct core_pmu *pmu = core_pmu(cpu);

	pmu->pmi_due_in = 0;
	model_pmi(cpu);
	if (!(pmu->debug_control & DEBUG_FREEZE_ON_PMI))
		return;
	if (core_chip->level >= SKL)
		pmu->status |= STATUS_FROZEN;
	else
		pmu->global_control = 0;
	pmu->running = 0;
}

static void watch_for_halt(struct model_cpu *cpu)
{
	timer_mod(halted_pmi_timers[cpu->index],
		  qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + HALTED_PMI_NS);
}

static void raise_pmi_if_halted(void *opaque)
{
	struct model_cpu *cpu = opaque;

	if (!core_pmu(cpu)->pmi_due_in)
		return;
	if (CPU(cpu->x86)->halted)
		raise_pmi(cpu);
	else
		watch_for_halt(cpu);
}

static void add(struct model_cpu *cpu, int n, __uint128_t amount)
{
	struct core_pmu *pmu = core_pmu(cpu);
	__uint128_t sum = pmu->count[n] + amount;

	pmu->count[n] = sum & COUNTER_MASK;
	if (sum <= COUNTER_MASK)
		return;
	pmu->status |= BIT_ULL(n);
	if (!(pmu->select[n] & SELECT_INTERRUPT) || pmu->pmi_due_in)
		return;
	pmu->pmi_due_in = core_settings.pmi_delay;
	if (pmu->pmi_due_in)
		watch_for_halt(cpu);
	else
		raise_pmi(cpu);
}

/* Errata BJ122, BV98 and HSD29: these events also count on the sibling's counter. */
static void leak_to_sibling(struct model_cpu *cpu, int n, __uint128_t amount)
{
	struct model_cpu *sibling = model_first_thread(cpu) + !cpu->thread;
	uint8_t event = core_pmu(cpu)->select[n];

	if (core_chip->level < SNB || core_chip->level > HSW || event < 0xd0 || event > 0xd3)
		return;
	if (model_machine.threads > 1 && core_pmu(sibling)->running & BIT_ULL(n))
		add(sibling, n, amount);
}

static unsigned int threshold(uint64_t select)
{
	return extract64(select, 24, 8);
}

/* What a cycle with @occurrences gives the counter, or its edge detector. */
static unsigned int increment(uint64_t select, unsigned int occurrences)
{
	if (!threshold(select))
		return occurrences;
	return (occurrences >= threshold(select)) != !!(select & SELECT_INVERT);
}

static void count(struct model_cpu *cpu, int n, unsigned int occurrences, uint64_t cycles)
{
	struct core_pmu *pmu = core_pmu(cpu);
	__uint128_t amount = (__uint128_t)increment(pmu->select[n], occurrences) * cycles;

	if (pmu->select[n] & SELECT_EDGE && cycles) {
		bool before = pmu->condition & BIT_ULL(n), now = amount;

		pmu->condition = deposit64(pmu->condition, n, 1, now);
		amount = now && !before;
	}
	add(cpu, n, amount);
	leak_to_sibling(cpu, n, amount);
}

/* The counters that see what @actor does in that ring, up to an empty entry; under the lock. */
static const struct watcher *watchers(struct model_cpu *actor, bool user)
{
	static struct watcher list[MAX_THREADS * COUNTER_NUMBERS + 1];
	uint64_t ring = user ? SELECT_USER : SELECT_KERNEL;
	struct watcher *end = list;

	for (int i = 0; i < model_machine.threads; i++) {
		struct model_cpu *owner = model_first_thread(actor) + i;
		uint64_t needed = ring | (owner == actor ? 0 : SELECT_ANY_THREAD);
		struct core_pmu *pmu = core_pmu(owner);

		for (uint64_t rest = pmu->running & ~pmu->misplaced; rest; rest &= rest - 1)
			if ((pmu->select[ctz64(rest)] & needed) == needed)
				*end++ = (struct watcher){ owner, ctz64(rest) };
	}
	end->cpu = NULL;
	return list;
}

static uint16_t code_of(struct model_cpu *cpu, int n)
{
	return core_pmu(cpu)->select[n];
}

/* How often the event occurs per instruction; each takes one cycle of every clock. */
static unsigned int own_rate(struct model_cpu *cpu, int n)
{
	switch (code_of(cpu, n)) {
	case CODE_INSTRUCTIONS:
	case CODE(0xc0, 0x01):
	case CODE_CYCLES:
	case CODE(0x3c, 0x01):
		return 1;
	case CODE_REFERENCE:
		return n >= FIRST_FIXED;
	case CODE_SLOTS:
		return n >= FIRST_FIXED ? SLOTS_PER_CYCLE : 0;
	}
	return 0;
}

void core_run(struct model_cpu *cpu, bool user, uint64_t instructions)
{
	struct core_pmu *pmu = core_pmu(cpu);

	if (user)
		core_erratum_left_kernel(cpu);
	if (pmu->pmi_due_in > instructions)
		pmu->pmi_due_in -= instructions;
	else if (pmu->pmi_due_in)
		raise_pmi(cpu);
	for (const struct watcher *w = watchers(cpu, user); w->cpu; w++)
		if (own_rate(w->cpu, w->n))
			count(w->cpu, w->n, own_rate(w->cpu, w->n), instructions);
}

static uint64_t instructions_to_overflow(struct model_cpu *cpu, int n)
{
	struct core_pmu *pmu = core_pmu(cpu);
	unsigned int step = own_rate(cpu, n) ? increment(pmu->select[n], own_rate(cpu, n)) : 0;

	if (!step)
		return MODEL_NEVER;
	if (pmu->select[n] & SELECT_EDGE)
		return pmu->condition & BIT_ULL(n) ? MODEL_NEVER : 1;
	return DIV_ROUND_UP(COUNTER_MASK + 1 - pmu->count[n], step);
}

uint64_t core_horizon(struct model_cpu *cpu, bool user)
{
	uint64_t nearest = core_pmu(cpu)->pmi_due_in ?: MODEL_NEVER;

	if (user && core_erratum_waits(cpu))
		return 1;
	for (const struct watcher *w = watchers(cpu, user); w->cpu; w++)
		nearest = MIN(nearest, instructions_to_overflow(w->cpu, w->n));
	return nearest;
}

void core_traffic(struct model_cpu *cpu, const struct sim_traffic *traffic)
{
	for (const struct watcher *w = watchers(cpu, model_in_user(cpu)); w->cpu; w++)
		if (core_sees_traffic(w->cpu, code_of(w->cpu, w->n), traffic))
			count(w->cpu, w->n, 1, traffic->lines);
}

bool core_call(struct model_cpu *cpu, uint32_t call, uint64_t argument, uint64_t *result)
{
	struct sim_core_event event;
	uint16_t code;

	if (call != SIM_CORE_EVENT)
		return false;
	model_read_guest(cpu, argument, &event, sizeof(event));
	code = CODE(event.event, event.umask);
	/* Erratum AAJ80: only BR_MISP_EXEC.ANY sees mispredicted branches. */
	if (core_chip->level == NHM && code == CODE(0xc5, 0x00))
		code = CODE(0x89, 0x7f);
	for (const struct watcher *w = watchers(cpu, model_in_user(cpu)); w->cpu; w++)
		if (code_of(w->cpu, w->n) == code)
			count(w->cpu, w->n, event.per_cycle, event.cycles);
	return true;
}

void core_count_init(void)
{
	halted_pmi_timers = g_new(QEMUTimer *, model_machine.cpus);
	for (int i = 0; i < model_machine.cpus; i++)
		halted_pmi_timers[i] = timer_new_ns(QEMU_CLOCK_VIRTUAL, raise_pmi_if_halted,
						    &model_machine.cpu[i]);
}
