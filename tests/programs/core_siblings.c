// SPDX-License-Identifier: GPL-2.0
/* Two threads of one core, when we drive: sharing, turns, hotplug and suspend. */
#include "core_test.h"

#define LOADS	"offcore/event=0xd0,umask=0x81/"
#define UOPS	"offcore/event=0x0e,umask=1/"

static int open_on(int cpu, int request, const char *terms, int group)
{
	return event_open(mask_spec(request, terms), -1, cpu, group);
}

static void close_all(const int *fds, int count)
{
	while (count--)
		close(fds[count]);
}

/* The same traffic on both threads, evenly over @ms. Returns the number of rounds. */
static uint64_t work_both(uint64_t ms)
{
	uint64_t rounds = ms / 2;
	pid_t child = fork();

	pin_to_cpu(child ? 0 : SIBLING);
	for (uint64_t i = 0; i < rounds; i++) {
		traffic_of_every_kind();
		occur(0x0e, 1, 1, 1031);
		usleep(1950);
	}
	if (!child)
		exit(0);
	reap(child);
	return rounds;
}

static void check_share(int fd, uint64_t step, uint64_t rounds, int least, const char *name)
{
	struct reading reading = event_read(fd);
	uint64_t scaled = percent_scaled(reading, rounds * step);

	if (!timed("a share of the time"))
		check(reading.count && !(reading.count % step), "%s, counting its own alone", name);
	else if (reading.count % step || scaled < 85 || scaled > 115)
		check(false, "%s: count %lu scales to %lu %%", name, reading.count, scaled);
	else
		check_between(least, 100, percent_running(reading), "%s", name);
}

static void same_mask(void)
{
	int first = open_on(0, 0, "", -1), second = open_on(SIBLING, 0, "", -1);
	uint64_t rounds = work_both(20);

	check(event_count(first) == rounds * lines_of(0) &&
	      event_count(second) == rounds * lines_of(0), "siblings share one mask all the time");
}

static void contend(int masks_each, bool grouped, int least, const char *name)
{
	int fds[MASKS], count = 2 * masks_each;
	uint64_t rounds;

	for (int i = 0; i < count; i++)
		fds[i] = open_on(i / masks_each, i, "",
				 grouped && i % masks_each ? fds[i - 1] : -1);
	rounds = work_both(1500);
	for (int i = 0; i < count; i++)
		check_share(fds[i], lines_of(i), rounds, least, name);
	close_all(fds, count);
}

static void turns(void)
{
	if (is_sandy_bridge()) {
		contend(2, false, 99, "each thread has its own two registers");
	} else if (offcore_registers() == 2) {
		contend(1, false, 99, "one mask each needs no turns");
		contend(2, false, 45, "two masks each run in turn");
		contend(2, true, 45, "groups that need both registers run in turn");
	} else {
		contend(1, false, 45, "one mask each runs in turn");
		contend(2, false, 18, "two masks each run in turn and in rotation");
	}
}

static void busy_tasks(void)
{
	pid_t child = fork();
	int first = child ? 0 : 2, fds[2];

	pin_to_cpu(child ? 0 : SIBLING);
	for (int i = 0; i < offcore_registers(); i++)
		fds[i] = open_mask(first + i, "", -1);
	for (uint64_t end = now_ms() + 800; now_ms() < end;)
		spin(500000);
	for (int i = 0; i < offcore_registers(); i++)
		check_between(45, 100, percent_running(event_read(fds[i])),
			      "a busy task's mask %d gets its turns", first + i);
	if (!child)
		exit(0);
	reap(child);
}

static void turns_end(void)
{
	int fds[MASKS], fit = offcore_registers();
	struct reading before, after;

	for (int i = 0; i < 2 * fit; i++)
		fds[i] = open_on(i / fit, i, "", -1);
	work_both(100);
	close_all(fds + fit, fit);
	work_both(100);
	before = event_read(fds[0]);
	work_both(100);
	after = event_read(fds[0]);
	check_equal(50 * lines_of(0), after.count - before.count, "turns end with the conflict");
}

static void pinned_holder(void)
{
	int holder = open_on(0, 0, "pinned", -1), flexible = open_on(0, 1, "", -1);
	int other = open_on(SIBLING, 2, "", -1);
	uint64_t rounds = work_both(1000);

	check_equal(rounds * lines_of(0), event_count(holder), "a pinned event sits out the turns");
	if (offcore_registers() == 2) {
		check_share(flexible, lines_of(1), rounds, 40, "its neighbour shares what is left");
		check_share(other, lines_of(2), rounds, 40, "with the sibling");
	}
}

/* Errata BJ122 and BV98. */
static void leaks(void)
{
	int loads = event_open(LOADS, -1, 0, -1), fds[4];
	uint64_t rounds;

	for (int i = 0; i < 3; i++)
		fds[i] = event_open(UOPS, -1, SIBLING, i ? fds[0] : -1);
	rounds = work_both(20);
	check(event_count(loads) == rounds * lines_of(0) && event_count(fds[0]) == rounds * 1031 &&
	      event_count(fds[1]) == rounds * 1031 && event_count(fds[2]) == rounds * 1031,
	      "a leaking event corrupts none of the sibling's three");
	close_all(fds, 3);
	close(loads);

	for (int i = 0; i < 4; i++)
		fds[i] = event_open(UOPS, -1, SIBLING, i ? fds[0] : -1);
	loads = event_open(LOADS, -1, 0, -1);
	rounds = work_both(1500);
	check_share(loads, lines_of(0), rounds, 45, "it takes turns if the sibling wants all four");
	for (int i = 0; i < 4; i++)
		check_share(fds[i], 1031, rounds, 45, "whose counts stay right");
}

static void traffic_on(int cpu)
{
	pin_to_cpu(cpu);
	traffic_of_every_kind();
	pin_to_cpu(0);
}

/* The second core's threads go and come back, in each order, with events open. */
static void hotplug(void)
{
	for (int order = 0; order < 4; order++) {
		int first_out = OTHER_CORE + (order & 1), first_in = OTHER_CORE + (order >> 1);
		int fds[4];

		fds[0] = open_on(first_out, 0, "", -1);
		fds[1] = open_on(first_out ^ 1, 0, "", -1);
		traffic_on(first_out);
		set_cpu_online(first_out, false);
		traffic_on(first_out ^ 1);
		check(event_count(fds[0]) == lines_of(0) && event_count(fds[1]) == lines_of(0),
		      "CPU %d leaves, and its sibling counts on", first_out);

		set_cpu_online(first_out ^ 1, false);
		set_cpu_online(first_in, true);
		fds[2] = open_on(first_in, 1, "", -1);
		set_cpu_online(first_in ^ 1, true);
		fds[3] = open_on(first_in ^ 1, 2, "", -1);
		for (int round = 0; round < 20; round++) {
			traffic_on(OTHER_CORE);
			traffic_on(OTHER_CORE + 1);
			usleep(5000);
		}
		check(event_count(fds[2]) && event_count(fds[2]) % lines_of(1) == 0 &&
		      event_count(fds[3]) && event_count(fds[3]) % lines_of(2) == 0,
		      "CPU %d returns first, and the two share again", first_in);
		close_all(fds, ARRAY_SIZE(fds));
	}
}

static void suspend(void)
{
	int task = open_mask(0, "", -1), cpu = open_on(0, 0, "", -1);
	int sampler = open_mask(0, "period=1009", -1), samples = 0;
	struct perf_event_mmap_page *ring = ring_map(sampler, 1);

	traffic_of_every_kind();
	suspend_machine();
	traffic_on(0);
	check_equal(2 * lines_of(0), event_count(cpu), "the boot CPU's event counts on");
	traffic_on(OTHER_CORE);
	check_equal(3 * lines_of(0), event_count(task), "and so does a task's, on any CPU");
	while (ring_next_sample(ring))
		samples++;
	check_equal(3, samples, "and sampling goes on");
}

static const struct test_case cases[] = {
	CASE(same_mask),
	CASE(turns),
	TIMED(busy_tasks),
	TIMED(turns_end),
	CASE(pinned_holder),
	CASE(leaks),
	CASE(hotplug),
	CASE(suspend),
};

int main(int argc, char **argv)
{
	pin_to_cpu(0);
	return run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
