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

#include <linux/perf_event.h>

/* In hw.interrupts. The core has a meaning only for MAX_INTERRUPTS, one above. */
#define PMUX_HELD	(~1ULL)

void pmux_overflow_init(void);
void pmux_overflow_exit(void);

/* From event_init(): refuse what pmux_overflow() cannot do. */
int pmux_check_overflow(const struct perf_event *event);

/* Around the work of an NMI handler, so that the time that it takes can be limited. */
u64 pmux_nmi_enter(void);
void pmux_nmi_exit(u64 entered);

/*
 * NMI: stand-ins for perf_event_overflow() and, for an interrupt that gives no
 * sample, perf_event_account_interrupt(). Either may call pmu->stop(), so arm
 * the hardware afterwards, and only if the event is not stopped.
 */
void pmux_overflow(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs);
void pmux_account_interrupt(struct perf_event *event);

static inline bool pmux_is_held(const struct perf_event *event)
{
	return event->hw.interrupts == PMUX_HELD;
}

/* From pmu->del(), once the event is stopped. */
void pmux_forget_held(struct perf_event *event);

#endif /* PMUX_OVERFLOW_H */
