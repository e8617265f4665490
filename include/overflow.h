/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sample delivery for a module, to which the kernel does not export its own.
 *
 * An event that interrupts too often is held: pmux_period_to_arm() gives it the
 * longest period, so that it goes on counting in silence. One tick later a timer
 * stops and starts it, and its next sample reports all that was skipped.
 */
#ifndef PMUX_OVERFLOW_H
#define PMUX_OVERFLOW_H

#include <linux/irq_work.h>
#include <linux/perf_event.h>

#include "counters.h"

/* In hw.interrupts. The core has a meaning only for MAX_INTERRUPTS, one above. */
#define PMUX_HELD	(~1ULL)

/* NMI fills @held; code with IRQs off on the same CPU empties it. Times are in TSC cycles. */
struct pmux_throttle {
	u64 window_end;
	/* What is left of the time that our handlers may take in this window. */
	s64 allowance;
	struct perf_event *held[PMUX_MAX_COUNTERS];
	struct irq_work start_timer;
	struct hrtimer timer;
};

DECLARE_PER_CPU(struct pmux_throttle, pmux_throttle);
extern unsigned int pmux_max_sample_rate;
extern u64 pmux_window_length;

void pmux_overflow_init(void);
void pmux_overflow_exit(void);

/* From event_init(): refuse what pmux_overflow() cannot do. */
int pmux_check_overflow(const struct perf_event *event);

/* From pmu->del(), once the event is stopped. */
void pmux_forget_held(struct perf_event *event);

/* The rare paths of what follows. */
void pmux_new_window(u64 now);
void pmux_hold(struct perf_event *event);
void pmux_overflow_in_full(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs);

static inline bool pmux_is_held(const struct perf_event *event)
{
	return event->hw.interrupts == PMUX_HELD;
}

/* Around the work of an NMI handler, so that the time that it takes can be limited. */
static __always_inline u64 pmux_nmi_enter(void)
{
	u64 now = rdtsc();

	/* Also true if the TSC has gone back, as it may over a suspend. */
	if (unlikely(__this_cpu_read(pmux_throttle.window_end) - now > pmux_window_length))
		pmux_new_window(now);
	return now;
}

static __always_inline void pmux_nmi_exit(u64 entered)
{
	__this_cpu_sub(pmux_throttle.allowance, rdtsc() - entered);
}

/* hw.interrupts counts down what the event may still send in this window. */
static __always_inline void pmux_limit_rate(struct perf_event *event)
{
	u64 window = __this_cpu_read(pmux_throttle.window_end);
	struct hw_perf_event *hw = &event->hw;

	if (unlikely(pmux_is_held(event)))
		return;
	if (unlikely(hw->interrupts_seq != window || !hw->interrupts)) {
		hw->interrupts_seq = window;
		hw->interrupts = READ_ONCE(pmux_max_sample_rate) / HZ + 1;
	}
	if (unlikely(!--hw->interrupts || __this_cpu_read(pmux_throttle.allowance) < 0))
		pmux_hold(event);
}

/*
 * NMI: stand-ins for perf_event_account_interrupt(), for an interrupt that gives
 * no sample, and for perf_event_overflow(). Either may call pmu->stop(), so arm
 * the hardware afterwards, and only if the event is not stopped.
 */
void pmux_account_interrupt(struct perf_event *event);

static __always_inline void pmux_overflow(struct perf_event *event, struct perf_sample_data *data,
					  struct pt_regs *regs)
{
	perf_overflow_handler_t handler = READ_ONCE(event->overflow_handler);

	pmux_limit_rate(event);
	if (unlikely(event->attr.freq || atomic_read(&event->event_limit) ||
		     pmux_bypasses_bpf(event) || (event->parent ?: event)->fasync))
		pmux_overflow_in_full(event, data, regs);
	else
		handler(event, data, regs);
}

#endif /* PMUX_OVERFLOW_H */
