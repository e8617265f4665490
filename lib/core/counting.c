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
#include <asm/apic.h>
#include <asm/nmi.h>

#include "core.h"
#include "period.h"

#define COUNTER_MASK	GENMASK_ULL(CORE_COUNTER_BITS - 1, 0)
#define COUNTER_SIGN	BIT_ULL(CORE_COUNTER_BITS - 1)

/* A counter with either of these advances while we handle it. */
#define SELECT_MOVING	(SELECT_KERNEL | SELECT_ANY_THREAD)

/* The kernel's driver never arms a counter with 1, for the sake of CPUs that it does not name. */
#define SHORTEST_ARMED	2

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
	WRITE_ONCE(cpu->paused, true);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, cpu->global_off);
}

static void resume(struct core_cpu *cpu)
{
	cpu->left_paused = false;
	WRITE_ONCE(cpu->paused, false);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, cpu->global_on);
}

static bool is_full_width(int counter)
{
	return counter >= CORE_FIXED || pmux_core.full_width;
}

/* Without full-width writes, a general counter takes 32 bits and extends their sign. */
static u64 longest_period(int counter)
{
	return is_full_width(counter) ? COUNTER_SIGN - 1 : S32_MAX;
}

/* Make @counter interrupt after @period, and return its new value. */
static u64 write_counter(struct core_cpu *cpu, int counter, u64 period)
{
	u64 value = -period & COUNTER_MASK;
	u32 first;

	if (counter >= CORE_FIXED)
		first = MSR_CORE_PERF_FIXED_CTR0 - CORE_FIXED;
	else
		first = pmux_core.full_width ? MSR_IA32_PMC0 : MSR_IA32_PERFCTR0;

	if (cpu->moving & BIT(counter))
		pmux_core_pause(cpu);
	wrmsrq(first + counter, value);
	return value;
}

static void arm(struct core_cpu *cpu, struct perf_event *event, int counter)
{
	u64 shortest = max_t(u64, pmux_core.model->counting->shortest_period, SHORTEST_ARMED);
	u64 period = longest_period(counter);

	if (is_sampling_event(event) && !(event->hw.state & PERF_HES_STOPPED))
		period = pmux_period_to_arm(event, shortest, period);
	local64_set(&event->hw.prev_count, write_counter(cpu, counter, period));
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
void pmux_core_write_extra(struct core_cpu *cpu, int row, u64 value)
{
	const struct core_extra_reg *reg = &pmux_core.model->extra_regs[row];

	if (cpu->programmed.extra[row] == value &&
	    (!reg->per_core || READ_ONCE(cpu->shared->written[row]) == value))
		return;
	wrmsrq(reg->msr, value);
	cpu->programmed.extra[row] = value;
	WRITE_ONCE(cpu->shared->written[row], value);
}

/* Add what @counter has counted to @event, and return its value. Safe against NMI. */
u64 pmux_core_update(struct perf_event *event, int counter)
{
	u64 before, now;

	do {
		before = local64_read(&event->hw.prev_count);
		now = core_read_counter(counter);
	} while (local64_cmpxchg(&event->hw.prev_count, before, now) != before);

	pmux_period_advance(event, (now - before) & COUNTER_MASK);
	return now;
}

/* Stop @event counting on @counter. Also in NMI, from the overflow of any event here. */
void pmux_core_halt(struct core_cpu *cpu, struct perf_event *event, int counter)
{
	__clear_bit(counter, &cpu->pending);
	if (!__test_and_clear_bit(counter, &cpu->running))
		return;

	/* From here on the NMI leaves the counter alone. */
	barrier();
	pmux_core_update(event, counter);
	if (event->hw.flags & CORE_EVENT_LEAKS)
		pmux_core_write_selector(cpu, counter, 0);
	else if (is_sampling_event(event))
		__set_bit(counter, &cpu->to_park);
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

	WRITE_ONCE(cpu->paused, true);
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

/* Saves a counting event the write. */
static bool adopt_value(struct perf_event *event, int counter)
{
	u64 value = core_read_counter(counter);

	local64_set(&event->hw.prev_count, value);
	return value >= COUNTER_SIGN && value <= COUNTER_MASK - FAR_ENOUGH;
}

static void start_counter(struct core_cpu *cpu, int counter)
{
	struct perf_event *event = cpu->counters.event[counter];
	struct hw_perf_event *hw = &event->hw;
	bool fresh = cpu->programmed.selector[counter] != hw->config;

	/* So that events which start together count the same stretch. */
	if (hw->config & SELECT_MOVING && !cpu->left_paused && !pmux_core.borrowed_context)
		pmux_core_pause(cpu);

	if (hw->extra_reg.alloc)
		pmux_core_write_extra(cpu, hw->extra_reg.idx, hw->extra_reg.config);
	if (fresh)
		pmux_core_write_selector(cpu, counter, hw->config);
	if (fresh || is_sampling_event(event) || !adopt_value(event, counter))
		arm(cpu, event, counter);

	__clear_bit(counter, &cpu->to_park);
	__clear_bit(counter, &cpu->pending);
	/* The NMI must find the counter armed. */
	barrier();
	__set_bit(counter, &cpu->running);
}

static void park_counters(struct core_cpu *cpu)
{
	int counter;

	for_each_counter(counter, cpu->to_park) {
		__clear_bit(counter, &cpu->to_park);
		write_counter(cpu, counter, longest_period(counter));
	}
}

/* Bring the hardware up to date with the starts and stops so far. Not in NMI. */
void pmux_core_commit(struct core_cpu *cpu)
{
	int counter;

	if (pmux_core.model->counting->needs_reset_sequence && changes_general_selector(cpu))
		run_reset_sequence(cpu);
	for_each_counter(counter, cpu->pending)
		start_counter(cpu, counter);
	park_counters(cpu);

	if (!cpu->paused && !cpu->left_paused)
		return;
	if (cpu->running) {
		resume(cpu);
	} else {
		/* The built-in driver may resume meanwhile, so a write must not rely on this. */
		cpu->left_paused = true;
		WRITE_ONCE(cpu->paused, !pmux_core.takeover);
	}
}

/* NMI: deal with those of the @suspects that have overflowed, and count them. */
static int service(struct core_cpu *cpu, unsigned long suspects, struct pt_regs *regs)
{
	struct perf_sample_data data;
	int counter, found = 0;

	for_each_counter(counter, suspects) {
		struct perf_event *event = cpu->counters.event[counter];

		/* One sample can stop a whole group. */
		if (!(cpu->running & BIT(counter)) ||
		    pmux_core_update(event, counter) & COUNTER_SIGN)
			continue;

		found++;
		if (is_sampling_event(event) && pmux_period_is_over(event)) {
			perf_sample_data_init(&data, 0, pmux_period_end(event));
			pmux_overflow(event, &data, regs);
		}
		arm(cpu, event, counter);
	}
	return found;
}

static unsigned long read_overflows(const struct core_cpu *cpu)
{
	u64 status;

	rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS, status);
	return ((status & CORE_GENERAL) | (status >> INTEL_PMC_IDX_FIXED) << CORE_FIXED) &
	       cpu->usable;
}

int pmux_core_nmi(unsigned int type, struct pt_regs *regs)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);
	unsigned long running = cpu->running, flagged = 0;
	bool was_paused = cpu->paused;
	int handled;
	u64 entered;

	if (!cpu->taken)
		return NMI_DONE;

	entered = pmux_nmi_enter();
	if (running & cpu->moving)
		pmux_core_pause(cpu);

	if (hweight_long(running) > FEW_COUNTERS) {
		flagged = read_overflows(cpu);
		/* While it traces, the built-in driver clears our status bits too. */
		handled = service(cpu, flagged ?: running, regs);
	} else {
		handled = service(cpu, running, regs);
		if (!handled)
			flagged = read_overflows(cpu);
	}
	/* An idle counter has overflowed, or one whose event stopped before the NMI came. */
	handled += hweight_long(flagged & ~running);

	if (handled || flagged)
		wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, core_global_bits(cpu->usable));
	/* Even an interrupt that we had already dealt with has masked the next. */
	apic->write(APIC_LVTPC, APIC_DM_NMI);
	if (cpu->paused && !was_paused)
		resume(cpu);
	pmux_nmi_exit(entered);
	return handled ?: !!flagged;
}
