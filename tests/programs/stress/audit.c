// SPDX-License-Identifier: GPL-2.0
/*
 * Comparing events with the ledger. Between two readings an event never counts more
 * than happened while it was enabled, and if its times say that it ran throughout,
 * never less.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "stress.h"

/* An upper bound on a rough count is twice the truth, and this. */
#define ROUGH_SLACK	(1 << 18)

void complain(const struct group *group, const struct event *event, const char *why, ...)
{
	const struct perf_event_attr *attr = &event->attr;
	va_list arguments;

	printf("# round %" PRIu64 ", actor %d: ", this_round.number, me);
	va_start(arguments, why);
	vprintf(why, arguments);
	va_end(arguments);
	printf("\n# %s, member %td of %d, pid %d, CPU %d, ",
	       event->kind->spec, event - group->members, group->size, group->pid, group->cpu);
	printf("%s %llu, config %#llx %#llx %#llx%s%s%s%s\n",
	       attr->freq ? "frequency" : "period", attr->sample_period, attr->config,
	       attr->config1, attr->config2, attr->inherit ? ", inherited" : "",
	       attr->pinned ? ", pinned" : "", attr->exclude_user ? ", no user" : "",
	       attr->exclude_kernel ? ", no kernel" : "");
	exit(1);
}

/* Around any system call that reads, starts or stops members of @group. */
void begin_change(struct group *group)
{
	for (struct event *event = group->members; event < end_of(group); event++)
		event->done_before = ledger_sum(group->scope, event->signals, DONE);
}

void end_change(struct group *group)
{
	for (struct event *event = group->members; event < end_of(group); event++) {
		uint64_t begun = ledger_sum(group->scope, event->signals, BEGUN);
		uint64_t done = event->done_before;

		if (event->counting) {
			event->low += done > event->marks[BEGUN] ? done - event->marks[BEGUN] : 0;
			event->high += begun - event->marks[DONE];
			event->total_high += begun - event->marks[DONE];
		}
		event->marks[BEGUN] = begun;
		event->marks[DONE] = done;
		event->counting = event->enabled && group->members->enabled;
	}
}

static bool is_rough(const struct event *event)
{
	return event->kind->flags & ROUGH ||
	       (event->kind->family == IBS &&
		(event->attr.exclude_user || event->attr.exclude_kernel));
}

/* The kernel's drivers do not restore their registers after a suspend. */
static bool is_unknown(const struct group *group, const struct event *event)
{
	return event->unknown || (!event->kind->ours && event->kind->family != UNCORE &&
				  (group->sleeps & 1 || LOAD(world->sleep_epoch) != group->sleeps));
}

static bool may_have_died(const struct group *group)
{
	return group->life && (group->born & 1 || LOAD(*group->life) != group->born);
}

static void compare(const struct group *group, const struct event *event, struct reading now)
{
	struct reading gain = {
		now.count - event->last.count,
		now.enabled - event->last.enabled,
		now.running - event->last.running,
	};
	bool throughout = gain.running == gain.enabled && !event->lapsed && !event->unreliable &&
			  !may_have_died(group);
	uint64_t low = throughout ? event->low : 0, high = event->high;

	if (is_rough(event)) {
		low = 0;
		/* At a random phase, one sample stands for a period: a frequency's is any. */
		high = event->attr.freq && event->kind->flags & ROUGH ? INT64_MAX :
		       2 * event->total_high + ROUGH_SLACK;
	}
	if (gain.count < low || gain.count > high)
		complain(group, event, "counted %" PRId64 ", not %" PRIu64 " to %" PRIu64
			 ", running for %" PRIu64 " of %" PRIu64 " ns",
			 gain.count, low, high, gain.running, gain.enabled);
	TALLY(checked);
	if (low && low == high && (event->kind->ours || setup.mode == FRONT))
		TALLY(exact[event->kind->family]);
}

void audit_count(struct group *group, struct event *event)
{
	struct reading now;
	ssize_t size;

	begin_change(group);
	size = read(event->fd, &now, sizeof(now));
	end_change(group);

	/* That is how perf says that a pinned event did not fit. */
	if (!size && event->attr.pinned) {
		event->lapsed = true;
		return;
	}
	if (size != sizeof(now))
		complain(group, event, "read gave %zd, errno %d", size, errno);

	if (!is_unknown(group, event))
		compare(group, event, now);
	event->last = now;
	event->low = 0;
	event->high = 0;
	event->lapsed = false;
}

/* The first words of every sample that we ask for. */
struct sample {
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t period;
};

void audit_samples(struct group *group, struct event *event)
{
	const struct sample *sample;

	while ((sample = (const struct sample *)ring_next_sample(event->ring))) {
		TALLY(samples);
		event->reported += sample->period;
		if (is_unknown(group, event) || !event->kind->ours)
			continue;
		if (group->pid > 0 && !event->attr.inherit && (pid_t)sample->pid != group->pid)
			complain(group, event, "a sample is from process %u", sample->pid);
		if (event->kind->family == IBS &&
		    (event->attr.exclude_user || !is_announced_op(sample->ip)))
			complain(group, event, "a sample is at %#" PRIx64, sample->ip);
	}

	begin_change(group);
	end_change(group);
	if (event->kind->family == CORE && event->kind->ours && !is_unknown(group, event) &&
	    event->reported > event->total_high)
		complain(group, event, "samples stand for %" PRIu64 " events of at most %" PRIu64,
			 event->reported, event->total_high);
}
