// SPDX-License-Identifier: GPL-2.0
/*
 * Programming the core counters, and their interrupt.
 *
 * A counter is not turned off when its event stops. The event takes the difference
 * of two readings, and the selector stays, so an event that comes back finds its
 * registers as it left them: a context switch writes no selector, and needs no
 * erratum sequence. Nor does a count depend on GLOBAL_CTRL staying off, which the
 * built-in driver does not respect. That register only holds all counters still
 * while we handle some that would advance under us.
 *
 * An armed counter is negative, and interrupts as it passes zero. Counting events
 * are armed too, so that no counter can go all the way round unseen.
 */
#include <linux/bitops.h>
#include <linux/log2.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "core.h"
#include "period.h"

#define COUNTER_MASK	GENMASK_ULL(CORE_COUNTER_BITS - 1, 0)
#define COUNTER_SIGN	BIT_ULL(CORE_COUNTER_BITS - 1)

/* A counter with either of these advances while we handle it. */
#define SELECT_MOVING	(SELECT_KERNEL | SELECT_ANY_THREAD)

/* A counting event takes over a counter as it is if the interrupt is this far off. */
#define FAR_ENOUGH	BIT_ULL(30)

/* With more counters than this, asking which have overflowed is cheaper than reading all. */
#define FEW_COUNTERS	2

#define for_each_counter(counter, mask)						\
	for (unsigned long left_ = (mask); left_ && ((counter) = __ffs(left_), true);	\
	     left_ &= left_ - 1)

void pmux_core_pause(struct core_cpu *cpu)
{
	if (cpu->paused)
		return;
	/* A borrowed context shows us one event at a time, so we would resume in mid-group. */
	if (pmux_core.borrowed_context && !native_rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL))
		return;
	WRITE_ONCE(cpu->paused, true);
	native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, cpu->global_off);
}

static void resume(struct core_cpu *cpu)
{
	cpu->left_paused = false;
	WRITE_ONCE(cpu->paused, false);
	native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, cpu->global_on);
}

/* Make @counter interrupt after @period, and return its new value. */
static __always_inline u64 write_counter(unsigned long counter, u64 period)
{
	u64 value = -period & COUNTER_MASK;

	native_wrmsrq(pmux_core.counter[counter].msr, value);
	return value;
}

/* The counter must be standing still. */
static __always_inline void arm(struct perf_event *event, unsigned long counter)
{
	const struct core_counter *limits = &pmux_core.counter[counter];
	u64 period = limits->longest;

	if (is_sampling_event(event) && !event->hw.state)
		period = pmux_period_to_arm(event, limits->shortest, limits->longest);
	local64_set(&event->hw.prev_count, write_counter(counter, period) |
		    (local64_read(&event->hw.prev_count) & ~COUNTER_MASK));
}

static void hold_still(struct core_cpu *cpu, unsigned long counters)
{
	if (cpu->moving & counters)
		pmux_core_pause(cpu);
}

static u64 fixed_field(u64 selector)
{
	return (selector & SELECT_KERNEL ? FIXED_KERNEL : 0) |
	       (selector & SELECT_USER ? FIXED_USER : 0) |
	       (selector & SELECT_ANY_THREAD ? FIXED_ANY_THREAD : 0) | FIXED_INTERRUPT;
}

void pmux_core_write_selector(struct core_cpu *cpu, int counter, u64 selector)
{
	struct core_registers *programmed = &cpu->programmed;

	programmed->selector[counter] = selector;
	__assign_bit(counter, &cpu->moving, selector & SELECT_MOVING);

	if (counter < CORE_FIXED) {
		wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0 + counter, selector);
	} else {
		programmed->fixed_control &= ~(FIXED_FIELD << core_fixed_shift(counter));
		programmed->fixed_control |= fixed_field(selector) << core_fixed_shift(counter);
		wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, programmed->fixed_control);
	}
}

/* Right whether a per-core register is really shared, or each thread has its own after all. */
static inline bool extra_holds(const struct core_cpu *cpu, int row, u64 value)
{
	return cpu->programmed.extra[row] == value &&
	       (READ_ONCE(cpu->shared->written[row]) == value ||
		!pmux_core.model->extra_regs[row].per_core);
}

void pmux_core_write_extra(struct core_cpu *cpu, int row, u64 value)
{
	wrmsrq(pmux_core.model->extra_regs[row].msr, value);
	cpu->programmed.extra[row] = value;
	WRITE_ONCE(cpu->shared->written[row], value);
}

/*
 * Add what @counter has counted to @event. Safe against NMI: prev_count carries
 * into its top bits at each overflow, so it never comes back to the same value.
 */
void pmux_core_update(struct perf_event *event, int counter)
{
	u64 before, delta;

	do {
		before = local64_read(&event->hw.prev_count);
		delta = (core_read_counter(counter) - before) & COUNTER_MASK;
	} while (local64_cmpxchg(&event->hw.prev_count, before, before + delta) != before);

	pmux_period_advance(event, delta);
}

/* The same from the counter's value @now, where no NMI can come between. */
static __always_inline void advance_to(struct perf_event *event, u64 now)
{
	u64 delta = (now - local64_read(&event->hw.prev_count)) & COUNTER_MASK;

	local64_add(delta, &event->hw.prev_count);
	pmux_period_advance(event, delta);
}

/* Stop @event counting on @counter. Also in NMI, from the overflow of any event here. */
void pmux_core_halt(struct core_cpu *cpu, struct perf_event *event, int counter)
{
	__clear_bit(counter, &cpu->pending);
	if (!__test_and_clear_bit(counter, &cpu->running))
		return;

	/* From here on the NMI leaves the counter alone. */
	barrier();
	if (unlikely(event->hw.flags & CORE_EVENT_LEAKS))
		pmux_core_write_selector(cpu, counter, 0);
	else if (is_sampling_event(event))
		__set_bit(counter, &cpu->to_park);
	advance_to(event, core_read_counter(counter));
}

/*
 * Nehalem and Westmere miscount an event that starts without this. It runs events
 * of Intel's choosing on the four general counters for a moment, so their values
 * are lost, and their events have to start again.
 */
static noinline void run_reset_sequence(struct core_cpu *cpu)
{
	static const u32 selectors[] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };
	const unsigned long all = GENMASK(ARRAY_SIZE(selectors) - 1, 0);
	int counter;

	pmux_core_pause(cpu);
	if (cpu->global_off)
		wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	for_each_counter(counter, cpu->running & all) {
		pmux_core_halt(cpu, cpu->counters.event[counter], counter);
		__set_bit(counter, &cpu->pending);
	}
	for_each_counter(counter, all) {
		wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0 + counter, selectors[counter]);
		wrmsrq(MSR_ARCH_PERFMON_PERFCTR0 + counter, 0);
	}
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, all);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);

	/* Idle selectors come back too, or two tasks would evict each other's for ever. */
	for_each_counter(counter, all) {
		pmux_core_write_selector(cpu, counter, cpu->pending & BIT(counter) ?
					 cpu->counters.event[counter]->hw.config :
					 cpu->programmed.selector[counter]);
	}
	cpu->to_park &= ~all;
}

static bool changes_general_selector(const struct core_cpu *cpu)
{
	int counter;

	for_each_counter(counter, cpu->pending & CORE_GENERAL) {
		if (cpu->programmed.selector[counter] != cpu->counters.event[counter]->hw.config)
			return true;
	}
	return false;
}

static __always_inline void mark_running(struct core_cpu *cpu, unsigned long counter)
{
	__clear_bit(counter, &cpu->to_park);
	__clear_bit(counter, &cpu->pending);
	/* The NMI must find the counter armed. */
	barrier();
	__set_bit(counter, &cpu->running);
}

/* Start a counting event with no write, if it finds its selector as it left it. */
static __always_inline void carry_on(struct core_cpu *cpu, struct perf_event *event,
				     unsigned long counter)
{
	u64 value;

	if (cpu->programmed.selector[counter] != event->hw.config || is_sampling_event(event))
		return;
	value = core_read_counter(counter);
	if (value < COUNTER_SIGN || value > COUNTER_MASK - FAR_ENOUGH)
		return;
	local64_set(&event->hw.prev_count, value);
	mark_running(cpu, counter);
}

static noinline void program_pending(struct core_cpu *cpu)
{
	int counter;

	if (pmux_core.model->counting->needs_reset_sequence && changes_general_selector(cpu))
		run_reset_sequence(cpu);
	for_each_counter(counter, cpu->pending) {
		struct perf_event *event = cpu->counters.event[counter];

		if (cpu->programmed.selector[counter] != event->hw.config)
			pmux_core_write_selector(cpu, counter, event->hw.config);
		hold_still(cpu, BIT(counter));
		arm(event, counter);
		mark_running(cpu, counter);
	}
}

static noinline void start_pending(struct core_cpu *cpu)
{
	unsigned long counter;

	for_each_counter(counter, cpu->pending) {
		struct perf_event *event = cpu->counters.event[counter];
		const struct hw_perf_event_extra *extra = &event->hw.extra_reg;

		/* So that events which start together count the same stretch. */
		if (!cpu->left_paused && event->hw.config & SELECT_MOVING &&
		    !pmux_core.borrowed_context)
			pmux_core_pause(cpu);
		if (extra->alloc && unlikely(!extra_holds(cpu, extra->idx, extra->config)))
			pmux_core_write_extra(cpu, extra->idx, extra->config);
		carry_on(cpu, event, counter);
	}
	if (cpu->pending)
		program_pending(cpu);
}

static noinline void park_counters(struct core_cpu *cpu)
{
	int counter;

	for_each_counter(counter, cpu->to_park) {
		__clear_bit(counter, &cpu->to_park);
		hold_still(cpu, BIT(counter));
		write_counter(counter, pmux_core.counter[counter].longest);
	}
}

/* Bring the hardware up to date with the starts and stops so far. Not in NMI. */
void pmux_core_commit(struct core_cpu *cpu)
{
	/* The built-in driver may have resumed since we paused, so no write may rely on that. */
	if (pmux_core.takeover && cpu->paused) {
		cpu->left_paused = true;
		WRITE_ONCE(cpu->paused, false);
	}
	if (cpu->pending)
		start_pending(cpu);
	if (unlikely(cpu->to_park))
		park_counters(cpu);

	/* In a borrowed context, resuming later would be in the middle of a group. */
	if ((cpu->running || pmux_core.borrowed_context) && (cpu->left_paused || cpu->paused))
		resume(cpu);
}

/* NMI: if @counter has overflowed, take its sample and arm it again. */
static __always_inline bool service(struct core_cpu *cpu, unsigned long counter,
				    struct pt_regs *regs)
{
	struct perf_event *event = cpu->counters.event[counter];
	u64 now = core_read_counter(counter);

	if (now & COUNTER_SIGN)
		return false;

	advance_to(event, now);
	if (is_sampling_event(event) && pmux_period_is_over(event)) {
		perf_sample_data_init(&cpu->sample, 0, pmux_period_end(event));
		pmux_overflow(event, &cpu->sample, regs);
	}
	arm(event, counter);
	return true;
}

static unsigned long read_overflows(const struct core_cpu *cpu)
{
	u64 status;

	rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS, status);
	return ((status & CORE_GENERAL) | (status >> INTEL_PMC_IDX_FIXED) << CORE_FIXED) &
	       cpu->usable;
}

/* NMI: returns how many counters have overflowed. */
static noinline int service_all(struct core_cpu *cpu, struct pt_regs *regs)
{
	unsigned long running = cpu->running, flagged = 0;
	int counter, found = 0;

	if (hweight_long(running) > FEW_COUNTERS)
		flagged = read_overflows(cpu);
	/* No flag proves nothing: while it traces, the built-in driver clears ours too. */
	for_each_counter(counter, flagged ?: running) {
		/* One sample can stop a whole group. */
		if (cpu->running & BIT(counter))
			found += service(cpu, counter, regs);
	}
	if (!found && !flagged)
		flagged = read_overflows(cpu);

	/* An idle counter may have overflowed, or one whose event stopped before the NMI came. */
	return max_t(int, found, hweight_long(flagged));
}

int pmux_core_nmi(unsigned int type, struct pt_regs *regs)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);
	unsigned long running = cpu->running;
	bool pausing = running & cpu->moving && !cpu->paused;
	int handled = 1;
	u64 entered;

	if (!cpu->taken)
		return NMI_DONE;

	entered = pmux_nmi_enter();
	if (pausing)
		native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, cpu->global_off);

	if (!is_power_of_2(running) || !service(cpu, __ffs(running), regs))
		handled = service_all(cpu, regs);
	if (handled) {
		native_wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, cpu->global_usable);
		inc_perf_irq_stat();
	}
	/* Even an interrupt that we had already dealt with has masked the next. */
	apic->write(APIC_LVTPC, APIC_DM_NMI);

	if (pausing)
		native_wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, cpu->global_on);
	pmux_nmi_exit(entered);
	return handled;
}
