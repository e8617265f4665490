// SPDX-License-Identifier: GPL-2.0
/*
 * Giving events their counters and extra registers, in agreement with the other
 * thread of the core.
 *
 * Two things are fought over: the per-core offcore registers of Nehalem and
 * Westmere, and on Sandy Bridge the counter opposite one whose event leaks. When a
 * thread is kept out by its sibling, the two take turns: one is barred from such
 * claims, and both are made to schedule their events again.
 */
#include <linux/topology.h>

#include "core.h"
#include "marker.h"

#define BOTH_THREADS	GENMASK(CORE_THREADS - 1, 0)

static DEFINE_RAW_SPINLOCK(join_lock);

/* A core's state is that of whichever thread came first, and outlasts that thread. */
void pmux_core_join_sibling(struct core_cpu *cpu)
{
	const struct core_extra_reg *regs = pmux_core.model->extra_regs;
	struct core_shared *shared = &cpu->own_shared;
	int other, row;

	raw_spin_lock(&join_lock);
	for_each_cpu(other, topology_sibling_cpumask(cpu->number))
		shared = per_cpu(pmux_core_cpu, other).shared ?: shared;

	raw_spin_lock(&shared->lock);
	cpu->shared = shared;
	cpu->thread = !!shared->threads[0];
	shared->threads[cpu->thread] = cpu;
	cpu->sibling = shared->threads[!cpu->thread];
	if (cpu->sibling)
		cpu->sibling->sibling = cpu;
	for (row = 0; regs[row].code; row++)
		cpu->slot[row] = regs[row].per_core ? row : row + cpu->thread * CORE_MAX_EXTRA_REGS;
	raw_spin_unlock(&shared->lock);
	raw_spin_unlock(&join_lock);
}

void pmux_core_leave_sibling(struct core_cpu *cpu)
{
	struct core_shared *shared = cpu->shared;

	raw_spin_lock(&join_lock);
	raw_spin_lock(&shared->lock);
	shared->threads[cpu->thread] = NULL;
	if (cpu->sibling)
		cpu->sibling->sibling = NULL;
	shared->starved = 0;
	shared->barred = 0;
	cpu->shared = NULL;
	raw_spin_unlock(&shared->lock);
	raw_spin_unlock(&join_lock);
}

static bool needs_per_core_reg(const struct perf_event *event)
{
	const struct hw_perf_event_extra *extra = &event->hw.extra_reg;

	return extra->alloc && pmux_core.model->extra_regs[__ffs(extra->alloc)].per_core;
}

static int claim_extra(struct core_cpu *cpu, struct hw_perf_event *hw)
{
	int row = __ffs(hw->extra_reg.alloc);
	int offset = cpu->slot[row] - row;
	struct pmux_need need = { hw->extra_reg.config, hw->extra_reg.alloc << offset };

	if (pmux_shared_regs_claim(&cpu->shared->regs, &need, 1))
		return -EAGAIN;
	hw->extra_reg.reg = need.reg;
	hw->extra_reg.idx = need.reg - offset;
	hw->config &= ~SELECT_CODE;
	hw->config |= pmux_core.model->extra_regs[hw->extra_reg.idx].code;
	return 0;
}

static inline void release_extra(struct core_shared *shared, const struct hw_perf_event *hw)
{
	struct pmux_need need = { .reg = hw->extra_reg.reg };

	if (hw->extra_reg.alloc)
		pmux_shared_regs_release(&shared->regs, &need, 1);
}

/* The counters that @event must avoid, lest it corrupt the sibling's count or they its. */
static inline u16 opposed_counters(const struct core_cpu *cpu, const struct perf_event *event)
{
	const struct core_cpu *sibling = cpu->sibling;

	if (!sibling)
		return 0;
	return event->hw.flags & CORE_EVENT_LEAKS ? sibling->counters.used & CORE_GENERAL :
						    sibling->leaking;
}

static inline u16 allowed_counters(const struct core_cpu *cpu, const struct perf_event *event)
{
	return event->hw.config_base & cpu->usable & ~opposed_counters(cpu, event);
}

/* Those that cost no selector write; else those that cost nobody one later. */
static u16 preferred_counters(const struct core_cpu *cpu, const struct hw_perf_event *hw, u16 free)
{
	const u64 *selector = cpu->programmed.selector;
	u16 unused = 0;

	if (free & ~CORE_GENERAL)
		return ~CORE_GENERAL & U16_MAX;

	for (; free; free &= free - 1) {
		int counter = __ffs(free);

		if (selector[counter] == hw->config)
			return BIT(counter);
		if (!(selector[counter] & SELECT_ENABLE))
			unused |= BIT(counter);
	}
	return unused;
}

static void move_event(struct perf_event *event, int from, int to)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);

	pmux_core_halt(cpu, event, from);
	event->hw.idx = to;
	if (event->hw.flags & CORE_EVENT_LEAKS)
		cpu->leaking ^= BIT(from) | BIT(to);
	if (!(event->hw.state & PERF_HES_STOPPED))
		__set_bit(to, &cpu->pending);
}

static int claim_counter(struct core_cpu *cpu, struct perf_event *event)
{
	struct pmux_counters *counters = &cpu->counters;
	u16 allowed = allowed_counters(cpu, event);
	u16 free = allowed & ~counters->used;
	int counter;

	/* Others may have to move, and the sibling has changed since they came. */
	for (counter = 0; !free && counter < CORE_COUNTERS; counter++) {
		const struct perf_event *other = counters->event[counter];

		if (other)
			counters->allowed[counter] = allowed_counters(cpu, other);
	}

	counter = pmux_counters_claim(counters, event, allowed,
				      preferred_counters(cpu, &event->hw, free), move_event);
	if (counter < 0)
		return counter;
	event->hw.idx = counter;
	if (event->hw.flags & CORE_EVENT_LEAKS)
		cpu->leaking |= BIT(counter);
	return 0;
}

static inline void release_all(struct core_cpu *cpu, const struct hw_perf_event *hw)
{
	int counter = hw->idx;

	pmux_counters_release(&cpu->counters, counter);
	cpu->leaking &= ~BIT(counter);
	release_extra(cpu->shared, hw);
}

static bool holds_per_core_reg(const struct core_cpu *cpu)
{
	int counter;

	for (counter = 0; cpu && counter < CORE_FIXED; counter++) {
		const struct perf_event *event = cpu->counters.event[counter];

		if (event && needs_per_core_reg(event))
			return true;
	}
	return false;
}

static void note_starved(struct core_cpu *cpu)
{
	struct core_shared *shared = cpu->shared;

	shared->starved |= BIT(cpu->thread);
	/* With a delay this only starts a timer, which the scheduler's locks allow. */
	if (!shared->taking_turns)
		queue_delayed_work(system_highpri_wq, &shared->next_turn, shared->turn_length);
	shared->taking_turns = true;
}

static bool must_yield(const struct core_cpu *cpu, const struct perf_event *event)
{
	if (!(cpu->shared->barred & BIT(cpu->thread)) || event->group_leader->attr.pinned)
		return false;
	return needs_per_core_reg(event) ||
	       (pmux_core.model->counting->has_leaks && event->hw.idx < CORE_FIXED);
}

/* Most events come back to find their counter and register free, and as they left them. */
static bool claim_as_before(struct core_cpu *cpu, struct perf_event *event)
{
	struct core_shared *shared = cpu->shared;
	struct hw_perf_event *hw = &event->hw;
	unsigned long counter = hw->idx;
	u16 allowed;

	if (hw->flags & CORE_EVENT_LEAKS || shared->barred)
		return false;
	allowed = allowed_counters(cpu, event);
	if (!(allowed & ~cpu->counters.used & BIT(counter)) ||
	    cpu->programmed.selector[counter] != hw->config)
		return false;
	if (hw->extra_reg.alloc) {
		hw->extra_reg.reg = cpu->slot[hw->extra_reg.idx];
		if (!pmux_shared_regs_join(&shared->regs, hw->extra_reg.reg, hw->extra_reg.config))
			return false;
	}
	pmux_counters_seat(&cpu->counters, counter, event, allowed);
	return true;
}

static noinline int claim_all(struct core_cpu *cpu, struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	const struct core_cpu *sibling = cpu->sibling;

	if (hw->extra_reg.alloc && claim_extra(cpu, hw)) {
		if (holds_per_core_reg(sibling))
			note_starved(cpu);
		return -EAGAIN;
	}
	if (claim_counter(cpu, event)) {
		release_extra(cpu->shared, hw);
		if (sibling && (opposed_counters(cpu, event) || cpu->leaking))
			note_starved(cpu);
		return -EAGAIN;
	}
	/* Only now, so that a barred thread with no real conflict does not prolong the turns. */
	if (must_yield(cpu, event)) {
		release_all(cpu, hw);
		return -EAGAIN;
	}
	return 0;
}

int pmux_core_claim(struct core_cpu *cpu, struct perf_event *event)
{
	lockdep_assert_irqs_disabled();
	guard(raw_spinlock)(&cpu->shared->lock);
	return likely(claim_as_before(cpu, event)) ? 0 : claim_all(cpu, event);
}

void pmux_core_release(struct core_cpu *cpu, struct perf_event *event)
{
	lockdep_assert_irqs_disabled();
	raw_spin_lock(&cpu->shared->lock);
	release_all(cpu, &event->hw);
	raw_spin_unlock(&cpu->shared->lock);
}

/* The thread to bar next, as a bit. Never the same one twice: a pinned event cannot yield. */
static u8 choose_barred(const struct core_shared *shared)
{
	u8 candidates = ((shared->starved & 1) << 1 | shared->starved >> 1) & ~shared->barred;

	if (!shared->threads[0] || !shared->threads[1])
		return 0;
	return candidates & -candidates;
}

/* Have @thread, a bit, schedule its events again while the @barred ones must yield. */
static void reschedule(struct core_shared *shared, u8 thread, u8 barred)
{
	const struct core_cpu *cpu;

	raw_spin_lock_irq(&shared->lock);
	shared->barred = barred;
	cpu = thread ? shared->threads[__ffs(thread)] : NULL;
	raw_spin_unlock_irq(&shared->lock);
	if (cpu)
		pmux_reschedule(pmux_core.driver, cpu->number);
}

static void next_turn(struct work_struct *work)
{
	struct core_shared *shared = container_of(work, struct core_shared, next_turn.work);
	u8 barred, winner;
	bool trial;

	raw_spin_lock_irq(&shared->lock);
	barred = choose_barred(shared);
	winner = barred ? barred ^ BOTH_THREADS : shared->barred;
	/* A barred group is refused at its first member, so only a trial shows if it fits. */
	trial = !shared->starved;
	shared->taking_turns = winner;
	shared->starved = 0;
	raw_spin_unlock_irq(&shared->lock);
	if (!winner)
		return;

	/* Pinned events let go for a moment too, and the sibling must not snatch their place. */
	reschedule(shared, barred, BOTH_THREADS);
	reschedule(shared, winner, winner ^ BOTH_THREADS);
	reschedule(shared, 0, barred);

	/* Each thread gets one turn of every length. */
	if (!(trial || barred & BIT(1)))
		shared->turn_length = pmux_turn_length();
	queue_delayed_work(system_highpri_wq, &shared->next_turn, trial ? 0 : shared->turn_length);
}

static void stop_turns(void *unused)
{
	int number;

	for_each_possible_cpu(number)
		cancel_delayed_work_sync(per_cpu_ptr(&pmux_core_cpu.own_shared.next_turn, number));
}

int pmux_core_siblings_init(struct device *dev)
{
	int number;

	BUILD_BUG_ON(CORE_THREADS * CORE_MAX_EXTRA_REGS > PMUX_MAX_SHARED_REGS);
	BUILD_BUG_ON(CORE_COUNTERS > PMUX_MAX_COUNTERS);

	for_each_possible_cpu(number) {
		struct core_shared *shared = per_cpu_ptr(&pmux_core_cpu.own_shared, number);

		raw_spin_lock_init(&shared->lock);
		shared->turn_length = pmux_turn_length();
		INIT_DELAYED_WORK(&shared->next_turn, next_turn);
	}
	return devm_add_action_or_reset(dev, stop_turns, NULL);
}
