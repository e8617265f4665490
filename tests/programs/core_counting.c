// SPDX-License-Identifier: GPL-2.0
/* Counting on one thread, when we drive. */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

#include "core_test.h"

#define CYCLES		"offcore/event=0x3c/"
#define INSTRUCTIONS	"offcore/event=0xc0/"
#define UOPS		"offcore/event=0x0e,umask=1"

static void equal_masks(void)
{
	int leader = open_mask(0, "", -1), last = -1;

	for (int i = 0; i < 3; i++)
		last = open_mask(0, i ? "event=0xbb,umask=1" : "", leader);
	traffic_of_every_kind();
	check(event_count(leader) == lines_of(0) && event_count(last) == lines_of(0),
	      "four events with one mask share a register");
}

/* Masks A, A and B, in each order and with each choice of event codes. */
static void group_orders(void)
{
	int right = 0, refused = 0;

	for (int odd = 0; odd < 3; odd++) {
		for (int codes = 0; codes < 8; codes++) {
			int fds[3], n;

			for (n = 0; n < 3; n++) {
				fds[n] = event_try(mask_spec(n == odd, codes >> n & 1 ?
							     "event=0xbb,umask=1" :
							     "event=0xb7,umask=1"),
						   0, -1, n ? fds[0] : -1);
				if (fds[n] < 0)
					break;
			}
			refused += n < 3 && fds[n] == -EINVAL;
			traffic_of_every_kind();
			for (int i = 0; i < n; i++)
				right += n == 3 && event_count(fds[i]) == lines_of(i == odd);
			while (n--)
				close(fds[n]);
		}
	}
	if (offcore_registers() == 2)
		check_equal(24 * 3, right, "two masks fit two registers in any order");
	else
		check_equal(24, refused, "two masks in a group are refused with one register");
}

static void multiplexing(void)
{
	int share = 100 * offcore_registers() / MASKS;
	uint64_t rounds = 0;
	int fds[MASKS];

	for (int i = 0; i < MASKS; i++)
		fds[i] = event_open(mask_spec(i, ""), -1, 0, -1);
	/* Four rounds a millisecond by the clock, however long a sleep turns out. */
	for (uint64_t start = now_ms(); rounds < 4 * 800; usleep(250)) {
		for (uint64_t due = 4 * (now_ms() - start); rounds < due; rounds++)
			traffic_of_every_kind();
	}
	for (int i = 0; i < MASKS; i++) {
		struct reading reading = event_read(fds[i]);

		check_between(share - 3, share + 3, percent_running(reading),
			      "multiplexed mask %d gets its share", i);
		check_equal(0, reading.count % lines_of(i), "and counts its own traffic alone");
		check_between(93, 107, percent_scaled(reading, rounds * lines_of(i)),
			      "and scales to the truth");
	}
}

static void pinned(void)
{
	int fds[3], flexible = open_mask(3, "", -1), fit = offcore_registers();
	struct reading reading;

	for (int i = 0; i <= fit; i++)
		fds[i] = open_mask(i, "pinned", -1);
	for (int i = 0; i < 20; i++) {
		traffic_of_every_kind();
		spin(500000);
	}
	check_equal(20 * lines_of(0), event_count(fds[0]), "a pinned event never gives way");
	check_equal(0, event_count(flexible), "a flexible one does");
	check_equal(0, read(fds[fit], &reading, sizeof(reading)),
		    "a pinned event that does not fit reads as an error");
}

/* On Sandy Bridge with SMT, the kernel's driver lets the stayer go where the newcomer may. */
static void newcomer(void)
{
	int leaver, stayer;

	event_open("offcore/event=0x24,umask=1,pinned/", 0, -1, -1);
	leaver = event_open("offcore/event=0x24,umask=2,pinned/", 0, -1, -1);
	stayer = event_open("offcore/event=0xc4,pinned/", 0, -1, -1);
	close(leaver);
	event_open("offcore/event=0xc0/", 0, -1, -1);
	occur(0xc4, 0, 1, 500);
	check_equal(500, event_count(stayer), "an event keeps its own constraint as others change");
}

static void thresholds(void)
{
	static const struct {
		const char *spec;
		uint64_t expected;
	} cases[] = {
		{ UOPS "/",			2 * (10 * 3 + 30 * 1) },
		{ UOPS ",cmask=1/",		2 * (10 + 30) },
		{ UOPS ",cmask=2/",		2 * 10 },
		{ UOPS ",cmask=1,inv/",		2 * 200 },
		{ UOPS ",cmask=3,edge/",	2 },
		{ UOPS ",cmask=1,inv,edge/",	2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int fd = event_open(cases[i].spec, 0, -1, -1);

		for (int round = 0; round < 2; round++) {
			occur(0x0e, 1, 3, 10);
			occur(0x0e, 1, 0, 200);
			occur(0x0e, 1, 1, 30);
		}
		check_equal(cases[i].expected, event_count(fd), "%s", cases[i].spec);
		close(fd);
	}
}

static noinline uint64_t count_spin(int fd, uint64_t rounds)
{
	uint64_t before = event_count(fd);

	spin(rounds);
	return event_count(fd) - before;
}

static void rings(void)
{
	int both = event_open("offcore/event=0xc0,disabled/", 0, -1, -1);
	int user = event_open(INSTRUCTIONS "u", 0, -1, both);
	int kernel = event_open(INSTRUCTIONS "k", 0, -1, both);
	int by_config = event_open("offcore/config=0x5100c0/", 0, -1, both);
	int overruled = event_open("offcore/config=0x5300c0/u", 0, -1, both);

	event_ioctl(both, PERF_EVENT_IOC_ENABLE, 0);
	check_equal(2 * 9000000, count_spin(user, 10000000) - count_spin(user, 1000000),
		    "user mode counts a loop's instructions and no tick's");
	usleep(1000);
	event_ioctl(both, PERF_EVENT_IOC_DISABLE, 0);
	check(event_count(kernel), "kernel mode counts too");
	check_equal(event_count(both), event_count(user) + event_count(kernel),
		    "the two add up, so a group starts and stops as one");
	check_equal(event_count(user), event_count(by_config), "a whole selector's ring bits hold");
	check_equal(event_count(user), event_count(overruled), "but add no ring to the modifiers");
}

static void fixed_counters(void)
{
	static const char *const specs[] = {
		CYCLES "u", CYCLES "u", INSTRUCTIONS "u", CYCLES "u", INSTRUCTIONS "u",
		"offcore/event=0,umask=3/u",
	};
	int leader = event_open("offcore/event=0x3c,disabled/u", 0, -1, -1);
	int fds[ARRAY_SIZE(specs)], same = 0;

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		fds[i] = event_open(specs[i], 0, -1, leader);
	event_ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	spin(100000);
	event_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);

	/* The model retires one instruction in every cycle of every clock. */
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		same += event_count(fds[i]) == event_count(leader);
	check(event_count(leader) > 200000 && same == ARRAY_SIZE(specs),
	      "four general and three fixed counters count at once");
	check_equal(-EINVAL, event_try(CYCLES, 0, -1, leader), "an eighth event is refused");
}

/* Events that may sit anywhere are in the way of one that may not. */
static void constraints(void)
{
	const char *spec = is_sandy_bridge() ? "offcore/event=0x48,umask=1/" :
					       "offcore/event=0x51,umask=1/";
	int code = is_sandy_bridge() ? 0x48 : 0x51, places = is_sandy_bridge() ? 1 : 2;
	int fds[3], fussy, exact = 0;

	for (int i = 0; i < 3; i++)
		fds[i] = event_open(UOPS "/", -1, 0, -1);
	occur(0x0e, 1, 1, 100);
	fussy = event_open(spec, 0, -1, -1);
	occur(0x0e, 1, 1, 11);
	occur(code, 1, 1, 7);

	check_equal(7, event_count(fussy), "a constrained event gets its counter");
	for (int i = 0; i < 3; i++)
		exact += event_count(fds[i]) == 111;
	check_equal(3, exact, "and the running event that moved for it loses nothing");

	while (--places)
		event_open(spec, 0, -1, fussy);
	check_equal(-EINVAL, event_try(spec, 0, -1, fussy), "one too many of them is refused");
}

static void wide_counts(void)
{
	int fd = event_open(UOPS "/", 0, -1, -1);

	for (int i = 0; i < 16; i++)
		occur(0x0e, 1, 1, (1ULL << 46) + 1);
	check_equal((1ULL << 50) + 16, event_count(fd), "a count goes past 48 bits unread");
}

static void enable_and_disable(void)
{
	int fd = open_mask(0, "disabled", -1);
	struct perf_event_mmap_page *page = ring_map(fd, 0);

	traffic(0, 1);
	event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	traffic(0, 20);
	event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	traffic(0, 300);
	check(page->offset == 20 && !page->index && !page->cap_user_rdpmc,
	      "the mapped page has the count, and offers no rdpmc");
	event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	traffic(0, 4000);
	check_equal(4020, event_count(fd), "a disabled event counts nothing");
	event_ioctl(fd, PERF_EVENT_IOC_RESET, 0);
	traffic(0, 5);
	check_equal(5, event_count(fd), "reset starts again from zero");
}

/* Three tasks take turns on one CPU: two measured with different masks, and one not. */
static void task_switches(void)
{
	pid_t children[3];

	for (int task = 0; task < 3; task++) {
		int fd;

		children[task] = fork();
		if (children[task])
			continue;
		fd = task < 2 ? open_mask(task, "", -1) : -1;
		for (int i = 0; i < 50; i++) {
			traffic_of_every_kind();
			usleep(10);
		}
		if (fd >= 0)
			check_equal(50 * lines_of(task), event_count(fd),
				    "task %d counts its own traffic across switches", task);
		exit(0);
	}
	for (int task = 0; task < 3; task++)
		reap(children[task]);
}

static void child_traffic(int cpu, uint64_t lines)
{
	pid_t child = fork();

	if (!child) {
		pin_to_cpu(cpu);
		traffic(0, lines);
		exit(0);
	}
	reap(child);
}

static void scopes(void)
{
	int task = open_mask(0, "", -1), family = open_mask(0, "inherit", -1);
	int cpu = event_open(mask_spec(0, ""), -1, OTHER_CORE, -1);
	int core = event_open(mask_spec(0, "any"), -1, 0, -1);

	traffic(0, 1);
	child_traffic(SIBLING, 20);
	child_traffic(OTHER_CORE, 300);
	check_equal(1, event_count(task), "a task's event counts that task");
	check_equal(321, event_count(family), "an inherited event counts its children");
	check_equal(300, event_count(cpu), "a CPU's event counts that CPU");
	check_equal(21, event_count(core), "'any' counts both threads of the core");
}

static void cgroup(void)
{
	struct perf_event_attr attr = event_attr(mask_spec(0, ""));
	int fd;

	/* The implicit perf controller reaches children only once another is enabled. */
	write_line("+pids", "/sys/fs/cgroup/cgroup.subtree_control");
	mkdir("/sys/fs/cgroup/measured", 0755);
	fd = event_open_attr(&attr, open("/sys/fs/cgroup/measured", O_RDONLY), 0, -1,
			     PERF_FLAG_PID_CGROUP);
	if (fd < 0)
		err(1, "cannot open a cgroup's event");
	traffic(0, 1);
	write_line("0", "/sys/fs/cgroup/measured/cgroup.procs");
	traffic(0, 20);
	child_traffic(0, 300);
	write_line("0", "/sys/fs/cgroup/cgroup.procs");
	traffic(0, 4000);
	check_equal(320, event_count(fd), "a cgroup's event counts its members");
}

static const struct test_case cases[] = {
	CASE(equal_masks),
	CASE(group_orders),
	TIMED(multiplexing),
	CASE(pinned),
	CASE(newcomer),
	CASE(thresholds),
	TIMED(rings),
	TIMED(fixed_counters),
	CASE(constraints),
	CASE(wide_counts),
	CASE(enable_and_disable),
	CASE(task_switches),
	CASE(scopes),
	CASE(cgroup),
};

int main(int argc, char **argv)
{
	pin_to_cpu(0);
	return run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
