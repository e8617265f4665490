// SPDX-License-Identifier: GPL-2.0
/* What could falsify an uncore count: wraps, torn reads, stalls, hotplug, suspend, lost devices. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/uncore.h"

#define SECOND	1000000000ULL

/* A signal as fast as its box can be, for long enough to take the counter round. */
struct flood {
	const char *needs, *spec;
	struct sim_uncore_event signal;
	int boxes;
	unsigned int seconds;
};

static const struct flood floods[] = {
	{ "uncore_arb", "uncore/dram_read/", { "imc", .event = 1, .rate = 533000000 }, 1, 30 },
	{ "uncore_arb", "uncore_arb/event=0x80,umask=1/",
	  { "arb", .event = 0x80, .umask = 1, .per_cycle = 32, .rate = 3900000000 }, 1, 150 },
	{ "uncore_ha", "uncore/dram_read/",
	  { "imc", .event = 4, .umask = 1, .rate = 200000000 }, 4, 50 },
	{ "uncore_ha", "uncore_r3qpi_0/event=0x13,umask=1/",
	  { "r3qpi", .event = 0x13, .umask = 1, .per_cycle = 32, .rate = 3900000000 }, 1, 150 },
	{ "uncore_ha", "uncore_cbox_1/event=0x36,umask=8/",
	  { "cbox", .event = 0x36, .umask = 8, .per_cycle = 20, .rate = 3900000000 }, 1, 230 },
};

/* Nothing but the driver's timer reads the counters meanwhile. */
static void long_runs(void)
{
	unsigned int longest = 0;
	int fds[ARRAY_SIZE(floods)];

	for (size_t i = 0; i < ARRAY_SIZE(floods); i++) {
		struct sim_uncore_event signal = floods[i].signal;

		if (!has_pmu(floods[i].needs))
			continue;
		fds[i] = event_open(floods[i].spec, -1, 0, -1);
		signal.cycles = signal.rate * floods[i].seconds;
		announce_signal(signal);
		longest = floods[i].seconds > longest ? floods[i].seconds : longest;
	}
	sleep(longest + 1);
	for (const struct flood *each = floods; each < floods + ARRAY_SIZE(floods); each++) {
		if (has_pmu(each->needs))
			check_equal(each->signal.rate * each->seconds * each->boxes *
				    (each->signal.per_cycle ?: 1), event_count(fds[each - floods]),
				    "%s, flat out for %u s", each->spec, each->seconds);
	}
}

/* Every counter starts just short of 2^@bits, or of its own range. */
static void wrap_at(int bits)
{
	bool has_ubox = has_pmu("uncore_ubox"), has_arb = has_pmu("uncore_arb");
	uint64_t cycles = 5000;
	int dram, clock;

	model_set("uncore.clock", 0);
	model_set("uncore.preload", bits);
	dram = socket_event(0, "uncore/dram_read/");
	clock = socket_event(0, "uncore%s/event=0xff/", has_ubox ? "_ubox" : has_arb ? "_arb" : "");
	dram_traffic(0, 24000, 0);
	sim_call(SIM_UNCORE_CLOCK, &cycles);
	check_equal(24000, event_count(dram), "reads, across 2^%d", bits);
	check_equal(cycles, event_count(clock), "the fixed counter, across 2^%d", bits);
	close(dram);
	close(clock);
	model_set("uncore.preload", 0);
	model_set("uncore.clock", 1);
}

static void wraps(void)
{
	wrap_at(32);
	wrap_at(44);
	wrap_at(48);
	if (has_pmu("uncore_ubox")) {
		model_set("uncore.ubox_fixed_width", 44);
		wrap_at(44);
		model_set("uncore.ubox_fixed_width", 48);
	}
}

/* The low half carries after the first, second or third access of a read of both halves. */
static void carry(void)
{
	for (int skip = 0; skip < 3; skip++) {
		uint64_t carried, first;
		int fd;

		model_set("uncore.preload", 32);
		fd = socket_event(0, "uncore/event=1,umask=1/");
		usleep(300000);
		carried = model_get("uncore.carried");
		model_set("uncore.carry_skip", skip);
		model_set("uncore.carry", 2000);
		first = event_count(fd);
		event_count(fd);
		model_set("uncore.carry", 0);
		check(model_get("uncore.carried") - carried == 8000 && first <= 8000 &&
		      event_count(fd) == 8000, "a carry after access %d", skip + 1);
		close(fd);
	}
	model_set("uncore.carry_skip", 0);
	model_set("uncore.preload", 0);
}

/* The client's memory counters wrap in 8 s, and the timer reads them every 4. */
static void late_timer(void)
{
	int fd = socket_event(0, "uncore/dram_read/");
	struct reading before, after;

	announce("imc", .event = 1, .cycles = 10 * 533000000ULL, .rate = 533000000);
	usleep(3900000);
	model_set("uncore.stall", 7 * SECOND / 2);
	sleep(3);
	before = event_read(fd);
	check(before.count == 10 * 533000000ULL && before.running == before.enabled,
	      "a timer that is 3.5 s late loses nothing");

	announce("imc", .event = 1, .cycles = 9 * 533000000ULL, .rate = 533000000);
	model_set("uncore.stall", 9 * SECOND);
	usleep(1000);
	after = event_read(fd);
	check(after.count == before.count && after.running == before.running &&
	      after.enabled > before.enabled + 9 * SECOND && logged("may have wrapped"),
	      "one that is a whole wrap late gives no count, no running time, and a message");
	dram_traffic(0, 123, 0);
	check_equal(before.count + 123, event_count(fd), "and then counting goes on");
}

static int last_socket_cpu(void)
{
	return first_cpu_of(1) < 0 ? 0 : first_cpu_of(1);
}

static bool is_fronting(void)
{
	return !access("/sys/module/intel_uncore", F_OK);
}

/* The CPU that has the last socket's events; earlier cases may have moved them. */
static int host_cpu(void)
{
	return number(strpbrk(read_line("/sys/bus/event_source/devices/uncore/cpumask"), ",-") + 1);
}

static void move_events(int times)
{
	while (times--) {
		int cpu = host_cpu();

		set_cpu_online(cpu, false);
		set_cpu_online(cpu, true);
	}
}

static void hotplug(void)
{
	int cpu = first_cpu_of(1);
	int on = socket_event(cpu, "uncore/dram_read/");
	int off = socket_event(cpu, "uncore/dram_read,disabled/");
	int leader = socket_event(cpu, "uncore/dram_read,disabled/");
	int member = event_open("uncore/dram_write/", -1, cpu, leader);

	dram_traffic(cpu + 3, 100, 100);
	move_events(1);
	dram_traffic(cpu + 3, 2000, 2000);
	move_events(1);
	dram_traffic(cpu + 3, 30000, 30000);
	check_equal(32100, event_count(on), "an event survives its CPU, twice");
	check(!event_read(off).enabled && !event_count(off) && !event_count(member),
	      "a disabled event, and a disabled group, stay off");
	enable(off);
	enable(leader);
	dram_traffic(cpu + 3, 5, 6);
	check(event_count(off) == 5 && event_count(member) == 6, "until they are enabled");
}

/* @cpu is the first of its socket's four. */
static void set_socket_online(int cpu, bool online)
{
	for (int each = cpu; each < cpu + 4; each++)
		set_cpu_online(each, online);
}

static void seamless_move(void)
{
	int cpu = host_cpu();
	int sum = socket_event(cpu, "uncore/dram_read/");
	int slice = socket_event(cpu, "uncore_cbox_0/event=0x36,umask=8/");

	announce("imc", .event = 4, .umask = 1, .cycles = 400000000, .rate = 200000000);
	announce("cbox", .event = 0x36, .umask = 8, .per_cycle = 20, .cycles = 230 * 3900000000,
		 .rate = 3900000000);
	set_cpu_online(cpu, false);
	sleep(231);
	check_equal(1600000000, event_count(sum), "what happens during a move is counted");
	check_equal(20 * 230 * 3900000000, event_count(slice), "and the timer follows the events");
	set_cpu_online(cpu, true);
}

/* One read a microsecond on each channel, so that the count tells for how long it ran. */
static void honest_move(void)
{
	int cpu = first_cpu_of(1), sum;
	struct reading reading;

	announce("imc", .event = 4, .umask = 1, .cycles = 100000000, .rate = 1000000);
	sum = socket_event(cpu, "uncore/dram_read/");
	pin_to_cpu(0);
	move_events(2);
	sleep(10);
	reading = event_read(sum);
	model_set("uncore.steady_left", 0);
	check_between(reading.running / 1000 - 1000, reading.running / 1000 + 1000,
		      reading.count / 4, "what a move misses is not in the running time");
	check(percent_running(reading) >= 90, "and counting goes on after it");
}

/* While the sum is between two CPUs, the channel's rotation would take its counter. */
static void pinned_move(void)
{
	int cpu = first_cpu_of(1), sum = socket_event(cpu, "uncore/dram_read,pinned/");
	struct reading reading;

	for (int i = 0; i < 4; i++)
		socket_event(cpu, "uncore_imc_0/event=1,umask=%d/", i);
	move_events(4);
	dram_traffic(cpu, 4000, 0);
	check(read(sum, &reading, sizeof(reading)) > 0 && reading.count == 4000,
	      "a pinned sum keeps its place on a crowded channel as it moves");
}

/* Whatever the last ioctl said must hold, whenever it came. */
static void toggling(void)
{
	int cpu = first_cpu_of(1), fd = socket_event(cpu, "uncore_ha/event=1,umask=3/");
	int wrong = 0, rounds = 0;
	pid_t child = fork();

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		move_events(6);
		_exit(0);
	}
	for (pin_to_cpu(0); !waitpid(child, NULL, WNOHANG); rounds++) {
		uint64_t before;

		(rounds % 2 ? enable : disable)(fd);
		before = event_count(fd);
		announce("ha", .event = 1, .umask = 3, .cycles = 1);
		usleep(200 + rounds % 7 * 300);
		wrong += event_count(fd) - before != rounds % 2U;
	}
	check(rounds > 10, "the event is enabled and disabled many times while it moves");
	check_equal(0, wrong, "and none of that is undone");
}

static void departure(void)
{
	int cpu = first_cpu_of(1);
	int sum = socket_event(cpu, "uncore/dram_read/");
	int slice = socket_event(cpu, "uncore_cbox_0/event=0x37,umask=2/");

	dram_traffic(cpu, 4000, 0);
	announce("cbox", .event = 0x37, .umask = 2, .cycles = 50);
	pin_to_cpu(0);
	set_socket_online(cpu, false);
	shell("[ $(cat $pmus/uncore/cpumask) = 0 ]");
	check_equal(ENODEV, -event_try("uncore/dram_read/", -1, cpu, -1),
		    "a socket that has left takes no event");
	set_socket_online(cpu, true);
	dram_traffic(cpu, 300, 0);
	check(event_count(sum) == 4000 && event_count(slice) == 50,
	      "its events have stopped, with their counts intact");

	sum = socket_event(cpu, "uncore/dram_read/");
	slice = socket_event(cpu, "uncore_cbox_0/event=0x37,umask=2/");
	dram_traffic(cpu, 20, 0);
	announce("cbox", .event = 0x37, .umask = 2, .cycles = 1);
	check(event_count(sum) == 20 && event_count(slice) == 1, "new ones count on its return");
}

/* The last CPU's departure fails after our part of it and before perf's. */
static void called_off_departure(void)
{
	int cpu = first_cpu_of(1), slice = socket_event(cpu, "uncore_cbox_0/event=0x37,umask=2/");
	struct reading reading;

	pin_to_cpu(0);
	for (int other = cpu + 1; other < cpu + 4; other++)
		set_cpu_online(other, false);
	announce("cbox", .event = 0x37, .umask = 2, .cycles = 50);
	shell("cd /sys/devices/system/cpu; %s >cpu%d/hotplug/fail; ! set_cpu %d 0 2>/dev/null",
	      "sed -n 's/: perf:online$//p' hotplug/states | xargs", cpu, cpu);
	reading = event_read(slice);
	check(reading.count == 50 && reading.running < reading.enabled,
	      "a departure that is called off leaves a gap in the running time");
	announce("cbox", .event = 0x37, .umask = 2, .cycles = 7);
	check_equal(57, event_count(slice), "and counting goes on");
	set_socket_online(cpu, true);
}

/* A tracepoint reads the event from within the driver, which starts its timer or reads an MSR. */
static void traced(void)
{
	static const char *const points[] = { "timer/hrtimer_start", "msr/read_msr" };

	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_TRACEPOINT, .size = sizeof(attr), .disabled = 1,
			.config = number(read_line("/sys/kernel/tracing/events/%s/id", points[i])),
			.sample_period = 1, .sample_type = PERF_SAMPLE_READ,
			.read_format = PERF_FORMAT_GROUP,
		};
		int leader = event_open_attr(&attr, -1, 0, -1, 0);
		int member = event_open("uncore/dram_read/", -1, 0, leader);
		struct perf_event_mmap_page *ring = ring_map(leader, 1);

		enable(leader);
		dram_traffic(0, 400, 0);
		/* This starts a timer from outside the driver. */
		usleep(1000);
		check_equal(400, event_count(member), "a group led by %s counts", points[i]);
		disable(leader);
		close(member);
		munmap(ring, 2 * getpagesize());
		close(leader);
	}
}

static void suspend(void)
{
	bool fronting = is_fronting(), has_cbox = has_pmu("uncore_cbox_0");
	int far = last_socket_cpu(), slices[2] = {};
	int near_sum = socket_event(0, "uncore/dram_read/");
	int far_sum = socket_event(far, "uncore/dram_write/");
	int off = socket_event(far, "uncore/dram_total,disabled/");

	for (int i = 0; has_cbox && !fronting && i < 2; i++)
		slices[i] = socket_event(i ? far : 0, "uncore_cbox_0/event=0x22,umask=2/");
	for (int round = 0; round < 2; round++) {
		if (round)
			suspend_machine();
		dram_traffic(far, 0, 600);
		dram_traffic(0, 500, 0);
		if (has_cbox)
			announce("cbox", .event = 0x22, .umask = 2, .cycles = 40);
	}
	sleep(2);
	check_equal(1000, event_count(near_sum), "an event survives suspend");
	check_equal(0, event_read(off).enabled, "a disabled one stays off");
	if (slices[0])
		check_equal(80, event_count(slices[0]), "a CBo's survives too");
	check_equal(1200, event_count(far_sum), "and the last socket's memory traffic");
	if (far && slices[1]) {
		check_equal(80, event_count(slices[1]), "and its CBo's");
		check_equal(100, percent_running(event_read(slices[1])), "which never stopped");
	}
	enable(off);
	dram_traffic(far, 30, 4);
	check_equal(34, event_count(off), "the disabled one can be enabled");

	far_sum = socket_event(far, "uncore/dram_write/");
	dram_traffic(far, 0, 9);
	check_equal(9, event_count(far_sum), "new events count");
}

/* Let @fd count, make its box fail with @setting, and see that nothing is made up. */
static void check_failure(int fd, const char *setting, uint64_t broken, const char *name)
{
	uint64_t healthy = model_get(setting);
	struct reading before, after;

	dram_traffic(0, 1000, 0);
	before = event_read(fd);
	model_set(setting, broken);
	usleep(10000);
	event_count(fd);
	usleep(10000);
	disable(fd);
	after = event_read(fd);
	model_set(setting, healthy);
	check(before.count == 1000 && after.count == 1000 && after.running == before.running &&
	      after.enabled > before.enabled, "%s gives no count and no running time", name);
	check(logged("left out of time_running"), "and a message");
}

static void all_ones(void)
{
	int fd = socket_event(0, "uncore/dram_read/");
	struct reading before, after;

	dram_traffic(0, 1000, 0);
	before = event_read(fd);
	model_set("uncore.hide.imc2", 1);
	dram_traffic(0, 1000, 0);
	after = event_read(fd);
	check(after.count == 1000 && after.running == before.running &&
	      logged("left out of time_running"),
	      "a channel that reads all ones gives a message, no count and no running time");
	check_equal(ENODEV, -event_try("uncore/event=4,umask=1/", -1, 0, -1), "and no new sum");
	model_set("uncore.hide.imc2", 0);
}

static void msrs_fault(void)
{
	check_failure(socket_event(0, "uncore/dram_read/"), "uncore.absent", 1,
		      "an MSR that faults");
}

static void msrs_zero(void)
{
	check_failure(socket_event(0, "uncore/dram_read/"), "uncore.absent", 2,
		      "an MSR that reads as zero");
}

static void zero_from_the_start(void)
{
	struct reading reading;
	int fd;

	model_set("uncore.absent", 2);
	fd = socket_event(0, "uncore/dram_read/");
	dram_traffic(0, 1000, 0);
	reading = event_read(fd);
	model_set("uncore.absent", 0);
	check(reading.enabled && !reading.running && logged("left out of time_running"),
	      "an MSR that has never read as anything but zero gives no running time, and a message");
}

static void lost_member(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .size = sizeof(attr) };
	struct { uint64_t members, enabled, running, counts[2]; } group;
	int leader;

	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			   PERF_FORMAT_TOTAL_TIME_RUNNING;
	leader = event_open_attr(&attr, -1, 0, -1, 0);
	attr.type = event_attr("uncore_ha/event=1/").type;
	attr.config = 0x301;
	event_open_attr(&attr, -1, 0, leader, 0);
	model_set("uncore.hide.ha", 1);
	usleep(100000);
	check(read(leader, &group, sizeof(group)) == sizeof(group) &&
	      group.enabled - group.running >= SECOND / 10 && logged("left out of time_running"),
	      "the time that a member has lost is missing from its group's");
	model_set("uncore.hide.ha", 0);
}

static void bar_off(void)
{
	check_failure(socket_event(0, "uncore/dram_read/"), "uncore.bar_enabled", 0,
		      "a memory window that has closed");
}

static void pci_removal(void)
{
	int sum = socket_event(0, "uncore/dram_read/");
	int other = socket_event(0, "uncore_imc_0/cas_count_read/");
	struct reading before, after;

	dram_traffic(0, 400, 0);
	before = event_read(sum);
	shell("echo 1 >/sys/bus/pci/devices/0000:01:10.4/remove");
	dram_traffic(0, 400, 0);
	after = event_read(sum);
	check(after.count == 400 && after.running == before.running &&
	      logged(is_fronting() ? "no longer be read" : "has been removed"),
	      "a sum stops when a channel is removed, and says so");
	check_equal(200, event_count(other), "the other channels go on");
	check_equal(ENODEV, -event_try("uncore/dram_read/", -1, 0, -1), "a new sum is refused");

	/* The kernel's driver cannot use a device that comes back. */
	if (is_fronting())
		return;
	shell("echo 1 >/sys/bus/pci/rescan");
	event_count(sum);
	dram_traffic(0, 40, 0);
	check_equal(440, event_count(sum), "the old one counts again after a rescan");
}

/* Readers on every CPU, and the timer, all want the same counter. */
static void readers(void)
{
	int fd = socket_event(0, "uncore/dram_read/");
	pid_t children[4];

	announce("imc", .event = 1, .cycles = 5 * 500000000ULL, .rate = 500000000);
	for (int cpu = 0; cpu < 4; cpu++) {
		children[cpu] = fork();
		if (children[cpu])
			continue;
		pin_to_cpu(cpu);
		for (uint64_t last = 0, now; model_get("uncore.steady_left"); last = now) {
			now = event_count(fd);
			if (now < last)
				_exit(1);
			usleep(20000);
		}
		_exit(0);
	}
	for (int cpu = 0; cpu < 4; cpu++)
		reap(children[cpu]);
	check_equal(5 * 500000000ULL, event_count(fd), "four readers and the timer agree");
}

static const struct test_case cases[] = {
	CASE(long_runs),
	CASE(wraps),
	CASE(carry),
	CASE(late_timer),
	CASE(hotplug),
	CASE(seamless_move),
	TIMED(honest_move),
	CASE(pinned_move),
	CASE(toggling),
	CASE(departure),
	CASE(called_off_departure),
	CASE(traced),
	CASE(suspend),
	CASE(all_ones),
	CASE(msrs_fault),
	CASE(msrs_zero),
	CASE(zero_from_the_start),
	CASE(lost_member),
	CASE(bar_off),
	CASE(pci_removal),
	CASE(readers),
};

int main(int argc, char **argv)
{
	return argc && run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
