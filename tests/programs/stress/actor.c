// SPDX-License-Identifier: GPL-2.0
/* One user of perf, who does things at random and checks what comes of them. */
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define MAX_GROUPS	8

static struct group groups[MAX_GROUPS];
static pid_t child;

static struct event *any_member(struct group *group)
{
	return &group->members[below(group->size)];
}

static void control(struct group *group, struct event *event, unsigned long request,
		    uintptr_t argument)
{
	if (ioctl(event->fd, request, argument))
		complain(group, event, "ioctl %#lx failed with errno %d", request, errno);
}

static void read_one(struct group *group)
{
	audit_count(group, any_member(group));
}

static void toggle(struct group *group)
{
	struct event *event = any_member(group);
	bool on = !one_in(3), all = one_in(4);

	/* Enabling hides that a pinned event had failed. So does disabling, to some kernels. */
	event->lapsed |= event->attr.pinned;
	begin_change(group);
	control(group, event, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
		all ? PERF_IOC_FLAG_GROUP : 0);
	for (struct event *member = group->members; member < end_of(group); member++) {
		if (all || member == event)
			member->enabled = on;
	}
	end_change(group);
}

/* perf does not reset what children have counted. */
static void reset(struct group *group)
{
	struct event *event = any_member(group);

	if (event->attr.inherit)
		return;
	begin_change(group);
	control(group, event, PERF_EVENT_IOC_RESET, 0);
	end_change(group);
	event->last.count = 0;
	event->low = 0;
	event->high = 0;
}

static void change_period(struct group *group)
{
	struct event *event = any_member(group);
	uint64_t period = random_period(event);

	if (event->attr.sample_period && !event->unknown)
		control(group, event, PERF_EVENT_IOC_PERIOD, (uintptr_t)&period);
}

/* Enable it for a few samples. A leader that stops takes its group along. */
static void refresh(struct group *group)
{
	struct event *event = any_member(group);

	if (!event->attr.sample_period || event->attr.inherit)
		return;
	begin_change(group);
	control(group, event, PERF_EVENT_IOC_REFRESH, 1 + below(3));
	event->enabled = true;
	end_change(group);
	for (struct event *member = group->members; member < end_of(group); member++)
		member->unreliable |= member == event || event == group->members;
}

static void use_ring(struct group *group)
{
	struct event *event = any_member(group);

	if (!event->ring) {
		map_ring(group, event);
		return;
	}
	audit_samples(group, event);
	if (one_in(16))
		unmap_ring(event);
}

static void audit_group(struct group *group)
{
	for (struct event *event = group->members; event < end_of(group); event++) {
		audit_count(group, event);
		if (event->ring)
			audit_samples(group, event);
	}
}

static void finish(struct group *group)
{
	audit_group(group);
	close_group(group);
}

static void reap_child(int flags)
{
	int status;

	if (!child || waitpid(child, &status, flags) != child)
		return;
	if (status && status != SIGKILL)
		errx(1, "a child ended with status %#x", status);
	child = 0;
}

/* Linux 7.3 forgets the time that an ending child's event has waited since it was last read. */
static void update_times(void)
{
	for (struct group *group = groups; group < groups + MAX_GROUPS; group++) {
		for (struct event *event = group->members; event < end_of(group); event++) {
			if (event->attr.inherit)
				event_read(event->fd);
		}
	}
}

/* The child has our events, inherited or only open, and works beside us until it ends. */
static void start_child(struct group *unused)
{
	uint64_t seed = next_random(&random_state);

	(void)unused;
	reap_child(0);
	child = fork();
	/* The kernel's driver lets a group outgrow the counters by members that start disabled. */
	if (child < 0 && errno == EINVAL && setup.mode == FRONT && setup.machine != AMD) {
		child = 0;
		return;
	}
	if (child < 0)
		err(1, "cannot fork");
	if (child)
		return;

	TALLY(forks);
	random_state = seed;
	for (int steps = below(40); steps; steps--) {
		if (one_in(8))
			move_somewhere();
		announce(true);
	}
	update_times();
	if (one_in(2))
		raise(SIGKILL);
	_exit(0);
}

static void work(struct group *unused)
{
	(void)unused;
	announce(false);
}

static void wander(struct group *unused)
{
	pid_t other = LOAD(world->pids[below(ACTORS)]);

	(void)unused;
	switch (below(8)) {
	case 0:
		usleep(below(3000));
		break;
	case 1:
		if (other)
			kill(other, SIGUSR1);
		break;
	case 2 ... 4:
		move_somewhere();
		break;
	default:
		sched_yield();
	}
}

static void trespass(struct group *unused)
{
	(void)unused;
	open_forbidden();
}

static const struct {
	unsigned int per_thousand;
	void (*run)(struct group *group);
} operations[] = {
	{ 350, work }, { 300, read_one }, { 120, toggle }, { 70, wander }, { 50, use_ring },
	{ 30, finish }, { 25, trespass }, { 24, change_period }, { 20, reset }, { 8, refresh },
	{ 3, start_child },
};

static void operate(void)
{
	struct group *group = &groups[below(this_round.groups)];
	unsigned int lot = below(1000);
	size_t i;

	TALLY(operations);
	if (!group->size) {
		/* A child that was there before an event does not inherit it. */
		reap_child(WNOHANG);
		open_group(group, !child);
		if (!group->size)
			announce(false);
		return;
	}
	for (i = 0; lot >= operations[i].per_thousand; i++)
		lot -= operations[i].per_thousand;
	operations[i].run(group);
}

static void count_signal(int number)
{
	(void)number;
	TALLY(signals);
}

/* Ends with events open, for exit to deal with. */
void act(void)
{
	signal(SIGIO, count_signal);
	signal(SIGUSR1, count_signal);
	if (me == ACTORS - 1 && this_round.families != 1 << UNCORE)
		drop_privileges();
	move_somewhere();
	ADD(world->pids[me], getpid());

	for (uint64_t done = me; done < this_round.operations; done += ACTORS)
		operate();
	for (struct group *group = groups; group < groups + this_round.groups; group++)
		audit_group(group);
	reap_child(0);
}
