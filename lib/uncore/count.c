// SPDX-License-Identifier: GPL-2.0
/*
 * From counters of 32 to 48 bits, which wrap in silence, to 64-bit counts.
 *
 * A counter of W bits that gains at most S a cycle at F cycles a second cannot go
 * round in less than 2^W / (S * F) seconds. A timer reads it twice in that time:
 *
 *   box                  W    S   F (GHz)   wraps in   low 32 bits wrap in
 *   client IMC           32   1   0.533     8 s
 *   client ARB, R3QPI    44   32  3.9       141 s      34 ms
 *   Xeon CBo             44   20  3.9       225 s
 *   Nehalem              48   64  3.2       23 min
 *   Xeon IMC             48   32  0.8       3 h        168 ms
 *   Xeon IMC, CAS        48   1/4 0.8       16 days    21 s
 *
 * Time comes from the TSC, which is invariant on all these CPUs, goes on through
 * an SMI, and costs next to nothing whatever the clock source is.
 *
 * Where a count cannot be known, because a box has stopped answering or the timer
 * came a whole wrap late, none is made up. The time since perf last heard from the
 * event is taken out of its time_running, as if it had been multiplexed out.
 */
#include <linux/math64.h>
#include <asm/tsc.h>

#include "uncore.h"

/* How long @bits last at @rate, in units of which there are @per_second. */
static u64 wrap_time(int bits, u64 rate, u64 per_second)
{
	return mul_u64_u64_div_u64(BIT_ULL(bits), per_second, rate);
}

static u64 fastest_rate(const struct uncore_type *type, u64 config)
{
	const struct uncore_constraint *constraint = pmux_uncore_constraint(type, config);

	/* With a threshold, an event counts cycles. */
	if (config == UNCORE_CLOCKTICKS || (config & UNCORE_THRESHOLD5))
		return type->max_clock;
	if (constraint && constraint->cycles_apart && !(config & UNCORE_THRESHOLD8))
		return type->max_clock / constraint->cycles_apart;
	return type->max_clock * type->max_step;
}

/* An event's taps are all of one kind. */
void pmux_uncore_set_limits(struct uncore_event *ue)
{
	const struct uncore_type *type = ue->bank->unit->type;
	u64 config = ue->taps[0].config;
	int width = config == UNCORE_CLOCKTICKS ? type->clock_width : type->width;
	u64 rate = fastest_rate(type, config);

	ue->counter_mask = GENMASK_ULL(width - 1, 0);
	ue->wraps_in = wrap_time(width, rate, tsc_khz * KILO);
	/* A wrap of the low half would go unnoticed, so allow for clocks a third too fast. */
	ue->near_for = wrap_time(32, rate, tsc_khz * KILO) / 4 * 3;
}

static void report_trouble(struct irq_work *work)
{
	struct uncore_bank *bank = container_of(work, struct uncore_bank, report);

	pr_warn_ratelimited("%s: socket %u: %s; time that was not counted is left out of time_running\n",
			    bank->unit->name, bank->socket, READ_ONCE(bank->trouble));
}

/* @why is NULL if the log has been told, or need not be. */
void pmux_uncore_lose(struct uncore_event *ue, const char *why)
{
	ue->counting = false;
	ue->resumes_in = 0;
	ue->lost = true;
	if (why) {
		WRITE_ONCE(ue->bank->trouble, why);
		irq_work_queue(&ue->bank->report);
	}
}

static noinline void tap_failed(struct uncore_event *ue, struct uncore_tap *tap, int err)
{
	const char *why = ue->lost || err == -EAGAIN ? NULL : "a counter can no longer be read";

	if (err == -ENODEV) {
		why = tap->box->alive ? "a box has stopped answering" : NULL;
		tap->box->alive = false;
	}
	pmux_uncore_lose(ue, why);
}

static int counter_of(const struct uncore_event *ue, int tap)
{
	return ue->taps[tap].allowed ? ue->claim.counter[tap] : -1;
}

static bool ran_on(const struct uncore_event *ue)
{
	int i;

	for (i = 0; i < ue->nr_taps; i++) {
		const struct uncore_tap *tap = &ue->taps[i];

		if (!pmux_uncore_tap_ran_on(tap, counter_of(ue, i),
					    pmux_uncore_filtered_config(ue, tap)))
			return false;
	}
	return true;
}

/* Count from now or, if @may_resume and nothing has changed, from the last read. */
void pmux_uncore_start(struct uncore_event *ue, bool may_resume)
{
	int rewritten, err, i;

	lockdep_assert_held(&ue->bank->lock);
	ue->resumes_in = 0;
	rewritten = ue->claim.nr_filters ? pmux_uncore_write_filters(ue) : 0;
	if (rewritten < 0)
		return tap_failed(ue, ue->taps, rewritten);

	ue->counting = true;
	if (may_resume && !rewritten && ran_on(ue))
		return;

	ue->read_at = rdtsc_ordered();
	for (i = 0; i < ue->nr_taps; i++) {
		struct uncore_tap *tap = &ue->taps[i];

		err = !tap->box->alive ? -ENODEV :
		      pmux_uncore_start_tap(tap, counter_of(ue, i),
					    pmux_uncore_filtered_config(ue, tap));
		if (err)
			return tap_failed(ue, tap, err);
		tap->near_until = ue->read_at + ue->near_for;
	}
}

/* Read the hardware. */
void pmux_uncore_collect(struct uncore_event *ue)
{
	struct uncore_tap *tap = ue->taps, *end = tap + ue->nr_taps;
	u64 now;
	int err;

	lockdep_assert_held(&ue->bank->lock);
	if (!ue->counting)
		return;

	now = rdtsc_ordered();
	for (; tap < end; tap++) {
		const struct uncore_box *box = tap->box;
		u64 before = tap->last;

		err = likely(box->alive) ? box->type->access->count(tap, false) : -ENODEV;
		if (unlikely(err))
			return tap_failed(ue, tap, err);
		ue->pending += (tap->last - before) & ue->counter_mask;
		tap->near_until = now + ue->near_for;
	}

	if (unlikely((s64)(rdtsc_ordered() - ue->read_at) >= (s64)ue->wraps_in))
		pmux_uncore_lose(ue, "a read came so late that a counter may have wrapped");
	ue->read_at = now;
}

/* A read of the whole group gives only its leader's times, so those must show a gap too. */
static void tell_leader(struct perf_event *event)
{
	u64 gap = event->total_time_enabled - event->total_time_running;
	struct perf_event *leader = event->group_leader;

	leader->total_time_running = min(leader->total_time_running,
					 leader->total_time_enabled - gap);
}

/* From perf's calls alone, when it has the event's times in hand. */
void pmux_uncore_publish(struct uncore_event *ue)
{
	struct perf_event *event = ue->event;

	lockdep_assert_held(&ue->bank->lock);
	if (unlikely(ue->lost)) {
		event->total_time_running = ue->vouched;
		if (event->attr.read_format & PERF_FORMAT_GROUP)
			tell_leader(event);
	} else {
		local64_add(ue->pending, &event->count);
		ue->vouched = event->total_time_running;
	}
	ue->pending = 0;
}

static void start_poll(struct uncore_bank *bank)
{
	bank->poll_cpu = smp_processor_id();
	hrtimer_start(&bank->poll, bank->unit->poll_ns, HRTIMER_MODE_REL_PINNED_HARD);
}

static void poll_now(struct uncore_bank *bank)
{
	struct uncore_event *ue;

	scoped_guard(bank, bank) {
		list_for_each_entry(ue, &bank->started, node)
			pmux_uncore_collect(ue);
	}
	start_poll(bank);
}

static enum hrtimer_restart poll_counters(struct hrtimer *timer)
{
	struct uncore_bank *bank = container_of(timer, struct uncore_bank, poll);

	guard(raw_spinlock)(&bank->poll_lock);
	/* Another CPU may have stopped the timer, or taken it over, while we waited. */
	if (bank->poll_cpu >= 0 && !hrtimer_is_queued(timer))
		poll_now(bank);
	return HRTIMER_NORESTART;
}

/*
 * Run the timer while events are on the hardware, and on a CPU that is staying.
 * After a commit or a sleep, without the bank's lock.
 */
void pmux_uncore_keep_polling(struct uncore_bank *bank)
{
	guard(raw_spinlock_irqsave)(&bank->poll_lock);
	if (list_empty(&bank->started)) {
		if (bank->poll_cpu >= 0)
			hrtimer_try_to_cancel(&bank->poll);
		bank->poll_cpu = -1;
	} else if (bank->poll_cpu < 0) {
		start_poll(bank);
	} else if (unlikely(!cpumask_test_cpu(bank->poll_cpu, &pmux_uncore.cpus))) {
		poll_now(bank);
	}
}

void pmux_uncore_init_counting(struct uncore_bank *bank)
{
	const struct uncore_type *type = bank->unit->type;

	/* No fixed counter wraps sooner than its box's general ones. */
	bank->unit->poll_ns = wrap_time(type->width, type->max_clock * type->max_step,
					NSEC_PER_SEC) / 2;
	bank->poll_cpu = -1;
	raw_spin_lock_init(&bank->poll_lock);
	hrtimer_setup(&bank->poll, poll_counters, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	init_irq_work(&bank->report, report_trouble);
}
