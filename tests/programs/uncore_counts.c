// SPDX-License-Identifier: GPL-2.0
/* What the uncore's boxes count: sums, groups, constraints, filters and turns. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/uncore.h"

#define GROUP_READ	"read_format=8"

static void traffic(void)
{
	for (int socket = 0, cpu; (cpu = first_cpu_of(socket)) >= 0; socket++) {
		int reads = socket_event(cpu, "uncore/CAS_COUNT_READ/");
		int writes = socket_event(cpu, "uncore/dram_write/");
		int total = socket_event(cpu, "uncore/dram_total/");

		for (int other = 0; first_cpu_of(other) >= 0; other++)
			dram_traffic(first_cpu_of(other), 1001 * (other + 1), 503 * (other + 1));
		check_equal(1001 * (socket + 1), event_count(reads), "socket %d: reads", socket);
		check_equal(503 * (socket + 1), event_count(writes), "socket %d: writes", socket);
		check_equal(1504 * (socket + 1), event_count(total), "socket %d: both", socket);
	}
}

static void switching(void)
{
	int leader = socket_event(0, "uncore/dram_read,disabled," GROUP_READ "/");
	uint64_t group[3];

	event_open("uncore/dram_write/", -1, 0, leader);
	dram_traffic(0, 1, 1);
	enable(leader);
	dram_traffic(0, 20, 30);
	disable(leader);
	dram_traffic(0, 400, 400);
	enable(leader);
	dram_traffic(0, 5000, 6000);
	check(read(leader, group, sizeof(group)) == sizeof(group) && group[1] == 5020 &&
	      group[2] == 6030, "a group counts while it is enabled, and only then");
	event_ioctl(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	dram_traffic(0, 7, 8);
	check(read(leader, group, sizeof(group)) == sizeof(group) && group[1] == 7 && group[2] == 8,
	      "and can be reset");
}

/* perf takes every event of a PMU off and on again whenever another comes. */
static void neighbours(void)
{
	int fd = socket_event(0, "uncore/event=4,umask=3/");

	announce("imc", .event = 4, .umask = 1, .cycles = 200000000, .rate = 200000000);
	for (int i = 0; i < 50; i++)
		close(socket_event(0, "uncore_imc_1/event=1,umask=%d/", i));
	sleep(2);
	check_equal(800000000, event_count(fd), "others' events cost a running one nothing");
}

static void channels(void)
{
	int sum = socket_event(0, "uncore/config=0x0304/"), fds[4];

	model_set("uncore.channels", 0x5);
	for (int i = 0; i < 4; i++)
		fds[i] = socket_event(0, "uncore_imc_%d/cas_count_read/", i);
	dram_traffic(0, 1000, 0);
	model_set("uncore.channels", 0xf);
	check_equal(1000, event_count(sum), "empty channels leave the sum right");
	for (int i = 0; i < 4; i++)
		check_equal(i % 2 ? 0 : 500, event_count(fds[i]), "channel %d has its share", i);
}

/* The events' shares of the time, and their counts of a steady signal once they are scaled. */
static void check_turns(const char *name, const int *fds, const int *rates, int count, int percent)
{
	bool fair = true, right = true;

	sleep(1);
	for (int i = 0; i < count; i++) {
		struct reading reading = event_read(fds[i]);
		uint64_t share = reading.running * 100 / reading.enabled;
		/* Rates are by the microsecond. */
		uint64_t expected = reading.running / 1000 * rates[i];

		fair &= abs((int)share - percent) <= 5;
		right &= labs((long)(reading.count - expected)) <= (long)expected / 50;
	}
	model_set("uncore.steady_left", 0);
	check(fair, "%s each run %d %% of the time", name, percent);
	check(right, "and count what happened in that time");
}

static void fairness(void)
{
	static const int rates[] = { 1, 1, 1, 1, 4, 4, 4, 4 };
	int fds[8];

	announce("imc", .event = 4, .umask = 1, .cycles = 100000000, .rate = 1000000);
	for (int i = 0; i < 8; i++)
		fds[i] = socket_event(0, "%s/cas_count_read/", i < 4 ? "uncore_imc_2" : "uncore");
	check_turns("four sums and four events of one channel", fds, rates, 8, 50);
}

/* Neither fits beside the other, so each side must give up all its counters at once. */
static void group_turns(void)
{
	static const int rates[] = { 1, 1, 1, 4, 4, 4 };
	int fds[6];

	announce("imc", .event = 4, .umask = 1, .cycles = 100000000, .rate = 1000000);
	for (int i = 0; i < 6; i++)
		fds[i] = event_open(i < 3 ? "uncore_imc_2/event=4,umask=3/" :
					    "uncore/cas_count_read/",
				    -1, 0, i % 3 ? fds[i - i % 3] : -1);
	check_turns("a group of three sums and one of three channel events", fds, rates, 6, 50);
}

static void crowded_channel(void)
{
	int far = first_cpu_of(1), neighbour = socket_event(0, "uncore_imc_1/cas_count_read/");
	int far_sum = socket_event(far, "uncore/cas_count_read/"), crowded = -1;

	for (int i = 0; i < 8; i++)
		crowded = socket_event(0, "uncore_imc_0/event=1,umask=%d/", i);
	sleep(1);
	check_between(45, 55, percent_running(event_read(crowded)), "eight events share a channel");
	check(percent_running(event_read(neighbour)) == 100 &&
	      percent_running(event_read(far_sum)) == 100,
	      "which costs other channels and sockets nothing");
	check_equal(EINVAL, -event_try("uncore/cas_count_read/", -1, 0, far_sum),
		    "a group cannot span sockets");
}

static void filter_turns(void)
{
	static const int rates[] = { 1, 2 };
	int fds[2];

	for (int i = 0; i < 2; i++) {
		announce("cbox", .event = 0x35, .umask = 1, .opcode = 0x180 + i, .per_cycle = 1 + i,
			 .cycles = 100000000, .rate = 1000000);
		fds[i] = socket_event(0, "uncore_cbox_1/event=0x35,umask=1,filter_opc=%d/",
				      0x180 + i);
	}
	check_turns("two events that want different opcodes", fds, rates, 2, 50);
}

/* The model fails the run if an event is enabled on a counter that cannot count it. */
static void constraints(void)
{
	bool server = has_pmu("uncore_ha");
	const char *box = server ? "cbox" : "arb", *pmu = server ? "uncore_cbox_0" : "uncore_arb";
	int occupancy = server ? 0x36 : 0x80;
	int anywhere = socket_event(0, "%s/event=0x81,umask=1/", pmu), first;
	char spec[64];

	announce(box, .event = 0x81, .umask = 1, .cycles = 30);
	first = socket_event(0, "%s/event=%d,umask=8/", pmu, occupancy);
	announce(box, .event = 0x81, .umask = 1, .cycles = 400);
	announce(box, .event = occupancy, .umask = 8, .cycles = 5, .per_cycle = 12);
	check_equal(60, event_count(first), "an event that needs counter 0 gets it");
	check_equal(430, event_count(anywhere), "and the one that was there loses nothing");

	snprintf(spec, sizeof(spec), "%s/event=%d,umask=4/", pmu, occupancy);
	check_equal(EINVAL, -event_try(spec, -1, 0, first), "a group cannot have two such");
}

static void clocks(void)
{
	static const char *const specs[] = {
		"uncore_cbox_0/clockticks/", "uncore_cbox_1/clockticks/", "uncore_arb/event=0xff/"
	};
	int fds[ARRAY_SIZE(specs)];
	uint64_t cycles = 5000;

	model_set("uncore.clock", 0);
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		fds[i] = event_open(specs[i], -1, 0, -1);
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		sim_call(SIM_UNCORE_CLOCK, &cycles);
		check_equal(cycles * (i + 1), event_count(fds[i]), "%s counts", specs[i]);
		close(fds[i]);
	}
	model_set("uncore.clock", 1);
}

/* An event, a signal that it must count, and one that differs in what the event selects. */
struct selection {
	const char *spec;
	struct sim_uncore_event hit, miss;
};

#define ADDRESS	0x123456780ULL

static const struct selection server_selections[] = {
	{ "uncore_cbox_1/event=0x34,umask=3,filter_state=8/",
	  { "cbox", .event = 0x34, .umask = 3, .state = 8 }, { .state = 4 } },
	{ "uncore_cbox_0/event=0x34,umask=3/",
	  { "cbox", .event = 0x34, .umask = 3, .state = 0x10 }, { .event = 0x33 } },
	{ "uncore_cbox_0/event=0x35,umask=0x41,filter_nid=2,filter_opc=0x182/",
	  { "cbox", .event = 0x35, .umask = 0x41, .node = 1, .opcode = 0x182 }, { .node = 2 } },
	{ "uncore_cbox_0/event=0x35,umask=1,filter_opc=0x182/",
	  { "cbox", .event = 0x35, .umask = 1, .opcode = 0x182 }, { .opcode = 0x180 } },
	{ "uncore_cbox_0/event=0x37,umask=1,tid_en,filter_tid=3/",
	  { "cbox", .event = 0x37, .umask = 1, .thread = 3 }, { .thread = 2 } },
	{ "uncore_pcu/event=0xc,filter_band1=20/",
	  { "pcu", .event = 0xc, .frequency = 20 }, { .frequency = 19 } },
	{ "uncore_pcu/event=0x103/", { "pcu", .event = 0x103 }, { .event = 3 } },
	{ "uncore_ubox/event=0x145,umask=1/",
	  { "ubox", .event = 0x145, .umask = 1 }, { .event = 0x45 } },
	{ "uncore_qpi_1/drs_data/", { "qpi", .event = 0x102, .umask = 8 }, { .event = 2 } },
	{ "uncore_qpi_1/event=0x138,match_mc=0xe,mask_mc=0xf,match_rds=4,mask_rds=0xf/",
	  { "qpi", .event = 0x138, .packet = 4ULL << 48 | 0xe << 9 },
	  { .packet = 8ULL << 48 | 0xe << 9 } },
	{ "uncore_ha/event=0x20,umask=3,filter_addr=0x123456780,filter_opc=5/",
	  { "ha", .event = 0x20, .umask = 3, .address = ADDRESS, .opcode = 5 },
	  { .address = (uint32_t)ADDRESS } },
	{ "uncore_r2pcie/event=0x23,umask=1/",
	  { "r2pcie", .event = 0x23, .umask = 1 }, { .umask = 2 } },
	{ "uncore_r3qpi_1/event=0x13,umask=1,thresh=3/",
	  { "r3qpi", .event = 0x13, .umask = 1, .per_cycle = 3 }, { .per_cycle = 2 } },
	{}
};

static const struct selection nehalem_selections[] = {
	{ "uncore/event=0x35,umask=1,filter_addr=0x123456780,filter_mode=4/",
	  { "uncore", .event = 0x35, .umask = 1, .address = ADDRESS }, { .address = 64 } },
	{ "uncore/event=0x35,umask=1,filter_opc=0x4a,filter_mode=2/",
	  { "uncore", .event = 0x35, .umask = 1, .opcode = 0x4a }, { .opcode = 0x4b } },
	{ "uncore/qmc_writes_full_any/", { "uncore", .event = 0x2f, .umask = 4 }, { .umask = 8 } },
	{ "uncore/config=0x0101/", { "uncore", .event = 1, .umask = 1 }, { .event = 2 } },
	{}
};

/* @base, with the fields that @changes sets. */
static struct sim_uncore_event changed(struct sim_uncore_event base,
				       const struct sim_uncore_event *changes)
{
	uint64_t words[2][sizeof(base) / sizeof(uint64_t)];

	memcpy(words[0], &base, sizeof(base));
	memcpy(words[1], changes, sizeof(base));
	for (size_t i = 0; i < ARRAY_SIZE(words[0]); i++)
		words[0][i] = words[1][i] ?: words[0][i];
	memcpy(&base, words[0], sizeof(base));
	return base;
}

static void selections(void)
{
	const struct selection *each = nehalem_selections;

	if (has_pmu("uncore_ha"))
		each = server_selections;
	for (; each->spec; each++) {
		struct sim_uncore_event hit = each->hit, miss = changed(hit, &each->miss);
		int fd = event_open(each->spec, -1, 0, -1);

		hit.cycles = 70;
		miss.cycles = 900;
		announce_signal(hit);
		announce_signal(miss);
		check_equal(70, event_count(fd), "%s", each->spec);
		close(fd);
	}
}

static void shared_filters(void)
{
	int lookups = socket_event(0, "uncore_cbox_0/event=0x34,umask=3,filter_state=8/");
	int inserts = event_open("uncore_cbox_0/event=0x35,umask=1,filter_opc=0x182/", -1, 0,
				 lookups);
	int slow = socket_event(0, "uncore_pcu/event=0xb,filter_band0=12/");
	int fast = event_open("uncore_pcu/event=0xb,filter_band0=30/", -1, 0, slow);

	announce("cbox", .event = 0x34, .umask = 3, .state = 8, .cycles = 5);
	announce("cbox", .event = 0x35, .umask = 1, .opcode = 0x182, .cycles = 6);
	check(event_count(lookups) == 5 && event_count(inserts) == 6,
	      "two events use different fields of one filter register");
	check_equal(EINVAL, -event_try("uncore_cbox_0/event=0x36,umask=1,filter_opc=0x180/", -1, 0,
				       lookups), "a group cannot have two values in one field");

	announce("pcu", .event = 0xb, .frequency = 20, .cycles = 100);
	announce("pcu", .event = 0xb, .frequency = 35, .cycles = 1);
	check(event_count(slow) == 101 && event_count(fast) == 1,
	      "two events that name one frequency band get one each");
}

static void many_users(void)
{
	int fds[20], right = 0;

	for (int i = 0; i < 20; i++) {
		fds[i] = socket_event(0, "uncore/dram_total/");
		dram_traffic(0, 10, 1);
	}
	for (int i = 0; i < 20; i++)
		right += event_count(fds[i]) == 11U * (20 - i);
	check_equal(20, right, "twenty users share counters that run freely");
}

static void eight_counters(void)
{
	int leader = socket_event(0, "uncore/clockticks/"), last = -1;

	for (int event = 1; event <= 8; event++)
		last = event_open("uncore/event=0x20,umask=0x10/", -1, 0, leader);
	dram_traffic(0, 77, 0);
	check(event_count(last) == 77 && event_count(leader), "eight events and the clock fit");
	check_equal(EINVAL, -event_try("uncore/event=1,umask=1/", -1, 0, leader), "nine do not");
}

/* Only a front gives up for want of counters. */
static void crowded_front(void)
{
	int pinned[4];

	for (int i = 0; i < 4; i++)
		pinned[i] = socket_event(0, "uncore_imc_3/event=1,umask=%d,pinned/", i);
	check_equal(EBUSY, -event_try("uncore/cas_count_read/", -1, 0, -1),
		    "a channel that is full gives an error, not a partial sum");
	close(pinned[0]);
	for (int i = 0; i < 6; i++)
		socket_event(0, "uncore_imc_0/event=2,umask=%d/", i);
	pinned[0] = socket_event(0, "uncore/cas_count_read/");
	for (int i = 0; i < 100; i++) {
		dram_traffic(0, 4000, 0);
		usleep(1000);
	}
	check_equal(400000, event_count(pinned[0]), "one counter is enough, while others rotate");
}

static const struct test_case cases[] = {
	CASE(traffic),
	CASE(switching),
	CASE(neighbours),
	CASE(channels),
	TIMED(fairness),
	TIMED(group_turns),
	TIMED(crowded_channel),
	TIMED(filter_turns),
	CASE(constraints),
	CASE(clocks),
	CASE(selections),
	CASE(shared_filters),
	CASE(many_users),
	CASE(eight_counters),
	CASE(crowded_front),
};

int main(int argc, char **argv)
{
	return argc && run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
