// SPDX-License-Identifier: GPL-2.0
/* Making up events: valid ones, garbled ones, and those that must be refused. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stress.h"

/* perf moves a software leader into the context of the hardware events that join it. */
static const struct kind software_leader = {
	.spec = "software/dummy/",
	.flags = UNKNOWN,
	.attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(struct perf_event_attr),
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	},
};

uint64_t random_period(const struct event *event)
{
	if (event->attr.freq)
		return 100 + below(900);
	/* Cycles and instructions, which the kernel's own work advances. */
	if (event->kind->flags & UNKNOWN)
		return 200000 + below(2000000);
	return 16 * (32 + below(one_in(2) ? 128 : 2048));
}

static void make_sampling(struct event *event)
{
	static const uint64_t extras[] = {
		0, 0, PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_READ,
		PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
	};
	struct perf_event_attr *attr = &event->attr;

	attr->freq = one_in(5);
	attr->sample_period = random_period(event);
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
			    extras[below(ARRAY_SIZE(extras))];
	if (attr->inherit)
		attr->sample_type &= ~PERF_SAMPLE_READ;
	/* The kernel's own driver shows raw samples to the privileged alone. */
	if (getuid() && !event->kind->ours)
		attr->sample_type &= ~PERF_SAMPLE_RAW;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	attr->wakeup_events = 1 + below(4);
}

/* If this opens, nothing is known of its count; but the model still checks each write. */
static void garble(struct event *event)
{
	__u64 *words[] = { &event->attr.config, &event->attr.config1, &event->attr.config2 };

	for (int flips = 1 + below(2); flips; flips--)
		*words[one_in(2) ? 0 : below(3)] ^= 1ULL << below(one_in(2) ? 32 : 64);
	event->attr.exclusive = one_in(8);
	event->unknown = true;
}

static void make_event(struct event *event, const struct kind *kind, bool inherit)
{
	struct perf_event_attr *attr = &event->attr;

	*event = (struct event){ .kind = kind, .attr = kind->attr, .signals = kind->signals };
	event->unknown = kind->flags & UNKNOWN;
	event->enabled = !one_in(4);
	attr->disabled = !event->enabled;
	attr->inherit = inherit;
	if (kind == &software_leader || kind->family == UNCORE) {
		attr->exclude_kernel = !!getuid();
		return;
	}

	attr->exclude_kernel = getuid() || one_in(kind->family == IBS ? 6 : 2);
	attr->exclude_user = !attr->exclude_kernel && one_in(10);
	if (attr->exclude_user && kind->family == CORE)
		event->signals = 0;
	if (kind->family == IBS || one_in(3))
		make_sampling(event);
}

static void choose_target(struct group *group, enum family family, bool *inherit)
{
	int cpu = below(setup.cpus), actor = getuid() || !one_in(4) ? me : (int)below(ACTORS);
	int socket = setup.socket_of[cpu];

	*group = (struct group){ .pid = -1, .cpu = cpu, .scope = { EVERYONE, cpu } };
	if (family == UNCORE) {
		group->scope.where = socket;
		group->life = &world->socket_epoch[socket];
	} else if (!getuid() && one_in(2)) {
		group->life = &world->cpu_epoch[cpu];
	} else {
		if (!LOAD(world->pids[actor]))
			actor = me;
		group->pid = LOAD(world->pids[actor]);
		group->cpu = one_in(6) ? cpu : -1;
		group->scope.where = group->cpu < 0 ? ANYWHERE : cpu;
		group->scope.who = *inherit && actor == me ? WITH_CHILDREN(me) : actor;
	}
	*inherit = group->scope.who == WITH_CHILDREN(me);
	group->born = group->life ? LOAD(*group->life) : 0;
	group->sleeps = LOAD(world->sleep_epoch);
}

/* May a valid event be refused so? @epoch is that of its CPU before the attempt. */
static bool is_excusable(const struct group *group, const struct event *event, int error,
			 unsigned int epoch)
{
	enum family family = event->kind->family;
	bool leads = event == group->members;

	if (group->cpu >= 0 && (epoch & 1 || LOAD(world->cpu_epoch[group->cpu]) != epoch) &&
	    error == ENODEV)
		return true;
	switch (error) {
	case ESRCH:
		return group->pid != getpid();
	case ENODEV:
		/* Its leader has ended with another actor. */
		return !leads && group->pid > 0 && group->pid != getpid();
	case EBUSY:
		return family == CORE ? setup.mode == TAKEOVER : setup.mode == FRONT;
	case EINVAL:
		/* A group may not fit, and before 6.14 the kernel's IBS driver can do less. */
		return !leads || (family == IBS && setup.mode == FRONT &&
				  (group->pid > 0 || event->attr.exclude_user ||
				   event->attr.exclude_kernel));
	}
	return false;
}

/* perf has no buffer for the children of an event that follows them to any CPU. */
void map_ring(const struct group *group, struct event *event)
{
	if (!event->attr.inherit || group->cpu >= 0)
		event->ring = ring_map(event->fd, 1);
}

void unmap_ring(struct event *event)
{
	if (event->ring)
		munmap(event->ring, event->ring->data_offset + event->ring->data_size);
	event->ring = NULL;
}

/* On the debug kernel: make the @nth allocation from now fail, or none. */
static bool fail_allocation(unsigned int nth)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", nth);
	return write_line(text, "/proc/self/fail-nth");
}

static void open_member(struct group *group, struct event *event, bool valid)
{
	unsigned int epoch = group->cpu < 0 ? 0 : LOAD(world->cpu_epoch[group->cpu]);
	bool starved = one_in(16) && fail_allocation(1 + below(12));

	group->size++;
	begin_change(group);
	event->fd = event_open_attr(&event->attr, group->pid, group->cpu,
				    event == group->members ? -1 : group->members->fd, 0);
	end_change(group);
	if (starved)
		fail_allocation(0);

	if (event->fd < 0) {
		if (valid && !starved && !is_excusable(group, event, -event->fd, epoch))
			complain(group, event, "refused: %s", strerror(-event->fd));
		group->size--;
		TALLY(refused);
		return;
	}
	TALLY(opened);
	if (event->attr.sample_period && one_in(2))
		map_ring(group, event);
	if (event->attr.sample_period && one_in(4)) {
		fcntl(event->fd, F_SETOWN, getpid());
		fcntl(event->fd, F_SETFL, O_ASYNC);
	}
}

void open_group(struct group *group, bool may_inherit)
{
	int size = one_in(2) ? 1 : 1 + below(MAX_MEMBERS);
	bool inherit = may_inherit && one_in(3);
	enum family family = random_family();

	if (family == UNCORE && getuid())
		return;
	choose_target(group, family, &inherit);

	for (int i = 0; i < size && (!i || group->size); i++) {
		struct event *event = &group->members[group->size];
		bool software = !i && size > 1 && one_in(8), valid = true;

		make_event(event, software ? &software_leader : random_kind(family), inherit);
		/* A pinned event's failure shows neither in its members nor in its parent. */
		event->attr.pinned = size == 1 && !inherit && one_in(8);
		/* Nor does it once the event's task has ended. */
		event->unreliable = event->attr.pinned && group->pid > 0 && group->pid != getpid();
		/* The types below that are the kernel's generic ones. */
		if (event->attr.type >= PERF_TYPE_MAX && one_in(10) &&
		    !(family == CORE && constraints_are_unsafe())) {
			garble(event);
			valid = false;
		}
		open_member(group, event, valid);
	}
}

/* From either end: the leader's going first makes groups of the others. */
void close_group(struct group *group)
{
	bool backwards = one_in(2);

	for (int i = 0; i < group->size; i++) {
		struct event *event = &group->members[backwards ? group->size - 1 - i : i];

		close(event->fd);
		unmap_ring(event);
	}
	group->size = 0;
}

/* Root asks for what is invalid. Other users ask for more than is theirs. */
void open_forbidden(void)
{
	struct group group = { .size = 1, .pid = -1 };
	struct event *event = group.members;

	if (!getuid()) {
		event->kind = random_invalid_kind();
		event->attr = event->kind->attr;
	} else {
		make_event(event, random_kind(random_family()), false);
		group.pid = one_in(3) ? -1 : 0;
		if (!group.pid && event->kind->family == CORE && one_in(2) &&
		    event->attr.type >= PERF_TYPE_MAX)
			event->attr.config |= 1 << 21;	/* AnyThread */
		else if (!group.pid)
			event->attr.exclude_kernel = 0;
	}
	if (event_open_attr(&event->attr, group.pid, 0, -1, 0) >= 0)
		complain(&group, event, "opened for user %d", getuid());
	TALLY(refused);
}
