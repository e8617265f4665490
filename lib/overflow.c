// SPDX-License-Identifier: GPL-2.0
/* Sample delivery and throttling; see overflow.h. */
#include <linux/math64.h>
#include <linux/moduleparam.h>
#include <linux/ratelimit.h>
#include <linux/sched/clock.h>
#include <asm/tsc.h>

#include "overflow.h"
#include "pmux.h"

/* These two stand in for the sysctls of the same names, which a module cannot read. */
unsigned int pmux_max_sample_rate = 100000;
static unsigned int cpu_time_max_percent = 25;

static int set_sample_rate(const char *text, const struct kernel_param *param)
{
	return param_set_uint_minmax(text, param, 1000, 10000000);
}

static const struct kernel_param_ops sample_rate_ops = {
	.set = set_sample_rate,
	.get = param_get_uint,
};
module_param_cb(max_sample_rate, &sample_rate_ops, &pmux_max_sample_rate, 0644);
MODULE_PARM_DESC(max_sample_rate, "Most interrupts a second from one event, 1000 to 10000000 (100000)");

static int set_percent(const char *text, const struct kernel_param *param)
{
	return param_set_uint_minmax(text, param, 0, 100);
}

static const struct kernel_param_ops percent_ops = {
	.set = set_percent,
	.get = param_get_uint,
};
module_param_cb(cpu_time_max_percent, &percent_ops, &cpu_time_max_percent, 0644);
MODULE_PARM_DESC(cpu_time_max_percent, "Most of a CPU's time that sampling may take; 0 or 100 for no limit (25)");

DEFINE_PER_CPU(struct pmux_throttle, pmux_throttle);
u64 pmux_window_length __read_mostly;

/* Unprivileged users can cause these messages. */
static DEFINE_RATELIMIT_STATE(held_limit, 60 * HZ, 1);
static DEFINE_RATELIMIT_STATE(bpf_limit, 60 * HZ, 10);

void pmux_new_window(u64 now)
{
	unsigned int percent = READ_ONCE(cpu_time_max_percent);
	bool limited = percent && percent < 100;

	__this_cpu_write(pmux_throttle.window_end, now + pmux_window_length);
	__this_cpu_write(pmux_throttle.allowance,
			 limited ? pmux_window_length * percent / 100 : S64_MAX);
}

void pmux_hold(struct perf_event *event)
{
	struct pmux_throttle *throttle = this_cpu_ptr(&pmux_throttle);
	int slot = 0;

	/* There is a slot for every event that can be on one CPU's hardware. */
	while (throttle->held[slot]) {
		if (WARN_ON_ONCE(++slot == ARRAY_SIZE(throttle->held)))
			return;
	}
	throttle->held[slot] = event;
	event->hw.interrupts = PMUX_HELD;
	irq_work_queue(&throttle->start_timer);
}

static void let_go(struct perf_event **slot)
{
	struct perf_event *event = *slot;

	WRITE_ONCE(*slot, NULL);
	/* The core may have throttled it since, with its group. */
	if (pmux_is_held(event))
		WRITE_ONCE(event->hw.interrupts, 0);
}

void pmux_forget_held(struct perf_event *event)
{
	struct pmux_throttle *throttle = this_cpu_ptr(&pmux_throttle);
	int slot;

	if (!hrtimer_active(&throttle->timer) && !irq_work_is_busy(&throttle->start_timer))
		return;
	for (slot = 0; slot < ARRAY_SIZE(throttle->held); slot++) {
		if (throttle->held[slot] == event)
			let_go(&throttle->held[slot]);
	}
}

static enum hrtimer_restart resume_held(struct hrtimer *timer)
{
	/* Not the timer's own: it migrates from a CPU that goes off line, its events gone. */
	struct pmux_throttle *throttle = this_cpu_ptr(&pmux_throttle);
	int slot;

	for (slot = 0; slot < ARRAY_SIZE(throttle->held); slot++) {
		struct perf_event *event = READ_ONCE(throttle->held[slot]);
		bool running;

		if (!event)
			continue;
		running = !(event->hw.state & PERF_HES_STOPPED);
		if (running)
			event->pmu->stop(event, PERF_EF_UPDATE);
		let_go(&throttle->held[slot]);
		if (running)
			event->pmu->start(event, PERF_EF_RELOAD);
	}
	return HRTIMER_NORESTART;
}

static void start_timer(struct irq_work *work)
{
	struct pmux_throttle *throttle = container_of(work, struct pmux_throttle, start_timer);

	if (!hrtimer_is_queued(&throttle->timer))
		hrtimer_start(&throttle->timer, TICK_NSEC, HRTIMER_MODE_REL_PINNED_HARD);
	if (__ratelimit(&held_limit))
		pr_notice("an event samples too fast: its count is right, but samples are merged; use a longer period, or raise max_sample_rate (%u) and cpu_time_max_percent (%u)\n",
			  pmux_max_sample_rate, cpu_time_max_percent);
}

/*
 * The core steers a frequency event's period at each tick. Without steering in
 * between, it would spend its first tick at period 1, and a short task its life.
 */
static void steer_period(struct perf_event *event, u64 period)
{
	struct hw_perf_event *hw = &event->hw;
	u64 now = sched_clock();
	u64 elapsed = now - hw->freq_time_stamp;
	u64 ideal;

	hw->freq_time_stamp = now;
	/* After a long gap the event was probably not running, and the rate is unknown. */
	if (!elapsed || elapsed > 2 * TICK_NSEC)
		return;

	ideal = div64_u64(min_t(u64, period, U32_MAX) * NSEC_PER_SEC,
			  elapsed * event->attr.sample_freq);
	hw->sample_period = DIV_ROUND_UP_ULL(7 * hw->sample_period + ideal, 8);
}

void pmux_account_interrupt(struct perf_event *event)
{
	pmux_limit_rate(event);
	if (event->attr.freq)
		steer_period(event, event->hw.last_period);
}

/* The core's own deferred work disables the event, and tells its owner with @signal. */
static noinline void disable_from_nmi(struct perf_event *event, int signal)
{
	event->pending_kill = signal;
	event->pending_disable = 1;
	irq_work_queue(&event->pending_disable_irq);
	event->pmu->stop(event, 0);
}

void pmux_overflow_in_full(struct perf_event *event, struct perf_sample_data *data,
			   struct pt_regs *regs)
{
	perf_overflow_handler_t handler = READ_ONCE(event->overflow_handler);

	if (event->attr.freq)
		steer_period(event, data->period);

	if (unlikely(pmux_bypasses_bpf(event))) {
		disable_from_nmi(event, POLL_ERR);
		if (__ratelimit(&bpf_limit))
			pr_err("%s: cannot run an attached BPF program, so the event is disabled; use the kernel's own driver\n",
			       event->pmu->name);
	} else {
		event->pending_kill = POLL_IN;
		if (unlikely(atomic_read(&event->event_limit)) &&
		    atomic_dec_and_test(&event->event_limit))
			disable_from_nmi(event, POLL_HUP);
		handler(event, data, regs);
	}

	if (unlikely((event->parent ?: event)->fasync)) {
		event->pending_wakeup = 1;
		irq_work_queue(&event->pending_irq);
	}
}

int pmux_check_overflow(const struct perf_event *event)
{
	if (event->attr.sigtrap)
		return pmux_refuse(event, -EOPNOTSUPP,
				   "a module cannot send sigtrap; use O_ASYNC, or the kernel's own driver");
	if (pmux_has_aux_action(event))
		return pmux_refuse(event, -EOPNOTSUPP,
				   "a module cannot pause or resume a trace; use the kernel's own driver");
	return 0;
}

void __init pmux_overflow_init(void)
{
	int cpu;

	pmux_window_length = (u64)tsc_khz * MSEC_PER_SEC / HZ;
	ratelimit_set_flags(&held_limit, RATELIMIT_MSG_ON_RELEASE);
	for_each_possible_cpu(cpu) {
		struct pmux_throttle *throttle = per_cpu_ptr(&pmux_throttle, cpu);

		throttle->start_timer = IRQ_WORK_INIT_HARD(start_timer);
		hrtimer_setup(&throttle->timer, resume_held, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
}

void pmux_overflow_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		irq_work_sync(per_cpu_ptr(&pmux_throttle.start_timer, cpu));
		hrtimer_cancel(per_cpu_ptr(&pmux_throttle.timer, cpu));
	}
}
