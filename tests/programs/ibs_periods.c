// SPDX-License-Identifier: GPL-2.0
/* How many IBS samples there are, where they fall, and what their periods add up to. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "sim.h"

#define MS	1000000

#define check_near(expected, percent, ...) ({					\
	uint64_t middle = (expected), margin = middle * (percent) / 100;	\
										\
	check_between(middle - margin, middle + margin, __VA_ARGS__);		\
})

static void exact_with(const char *spec, uint64_t period, uint64_t periods, uint64_t slack)
{
	struct sampler sampler = sampler_open(spec, 0);
	struct totals totals;

	run_plain(16, period * periods / 16);
	totals = drain(&sampler, NULL);
	check_between(periods - slack, periods + slack, totals.samples, "%s: one sample a period",
		      spec);
	check(totals.least == period && totals.most == period, "%s: each reports the period", spec);
	check_between(period * (periods - slack), period * (periods + slack),
		      event_count(sampler.fd), "%s: the count is what elapsed", spec);
	sampler_close(&sampler);
}

static void exact(void)
{
	/* Without a current count, each time slice may gain or lose a sample. */
	uint64_t slack = has_current_count() ? 0 : 4;

	exact_with("ibs_op/period=144/", 144, 100, slack);
	exact_with("ibs_op/period=0x1007/", 0x1000, 100, slack);
	exact_with("ibs_op/config=0xffff/", 0xffff0, 20, slack);
	exact_with("ibs/op_cycles,period=0x8000010/", 0x8000010, 5, slack);
	if (has_current_count())
		exact_with("ibs/op_uops,period=0x10000/", 0x10000, 100, 0);
	exact_with("ibs_fetch/period=16/", 16, 100, 0);
	exact_with("ibs_fetch/period=0x10000/", 0x10000, 100, 0);
	exact_with("ibs_fetch/period=0x300000/", 0x300000, 10, 0);
}

static void live_count(void)
{
	int fd = event_open("ibs_op/period=0x10000/", 0, -1, -1);
	int wrong = 0;

	for (uint64_t round = 1; round <= 200; round++) {
		run_plain(1, 1001);
		wrong += event_count(fd) != round * 1001;
	}
	check_equal(0, wrong, "a running event reads exactly");
}

static void slices_with(const char *spec, uint64_t percent)
{
	struct sampler sampler = sampler_open(spec, 0);

	for (int slice = 0; slice < 3200; slice++) {
		run_plain(16, 64);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	check_near(400, percent, drain(&sampler, NULL).samples,
		   "%s: slices of an eighth of a period get their samples", spec);
	sampler_close(&sampler);
}

static void short_slices(void)
{
	struct sampler sampler;

	slices_with("ibs_op/period=8192/", has_current_count() ? 0 : 20);
	slices_with("ibs_fetch/period=8192/", 0);

	sampler = sampler_open("ibs_op/period=8192/", 0);
	for (int slice = 0; slice < 400; slice++) {
		run_plain(16, 256);
		pin_to_cpu(slice % 2);
	}
	check_near(200, has_current_count() ? 0 : 25, drain(&sampler, NULL).samples,
		   "so does a task that keeps changing CPU");
}

/* Of a loop of @length, each of the @parts must get its share. */
static void even_with(const char *spec, int length, int parts, uint64_t period)
{
	struct sampler sampler = sampler_open(spec, 0);
	uint64_t at[SIM_MAX_BODY] = {}, share = 150;
	int uneven = 0;

	run_plain(length, period * share * parts / length);
	drain(&sampler, at);
	for (int part = 0; part < parts; part++) {
		uint64_t samples = 0;

		for (int i = 0; i < length / parts; i++)
			samples += at[part * length / parts + i] / period;
		uneven += samples < share * 6 / 10 || samples > share * 14 / 10;
	}
	check_equal(0, uneven, "%s: a loop of %d is sampled evenly", spec, length);
	sampler_close(&sampler);
}

static void aliasing(void)
{
	even_with("ibs_op/period=0x10000/", 256, 8, 0x10000);
	even_with("ibs_fetch/period=0x10000/", 256, 8, 0x10000);
	even_with("ibs_fetch/rand_en,period=0x10000/", 8, 8, 0x10000);
	if (!has_current_count())
		return;
	even_with("ibs_op/period=0x10000/", 8, 8, 0x10000);
	even_with("ibs_op/cnt_ctl,period=256/", 256, 8, 256);
}

static void random_fetches(void)
{
	struct sampler sampler = sampler_open("ibs_fetch/rand_en,period=128/", 0);

	run_plain(16, 8000);
	check_near(128000, 1, drain(&sampler, NULL).periods, "rand_en does not skew the periods");
}

/* Keep up a cycle every two nanoseconds, half what the driver first guesses. */
static uint64_t run_for(uint64_t length, struct sim_op *body, int ops)
{
	uint64_t start = now_ns(), done = 0;

	for (uint64_t passed = 0; passed < length; passed = now_ns() - start) {
		uint64_t repeats = (passed / 2 - done) / ops;

		if (repeats)
			run_loop(body, ops, repeats);
		done += repeats * ops;
		execute(20000);
	}
	return done;
}

static void frequency_with(const char *spec, uint64_t length, uint64_t expected, int share)
{
	struct sim_op body[3] = { [1] = { .address = KERNEL_TEXT } };
	struct sampler sampler = sampler_open(spec, 0);
	struct totals totals;
	uint64_t cycles;

	run_for(length, body, 3);
	drain(&sampler, NULL);
	cycles = run_for(length, body, 3);
	totals = drain(&sampler, NULL);
	check_near(expected, 30, totals.samples, "%s: the rate settles", spec);
	check_near(cycles * share / 3, share == 3 && has_current_count() ? 3 : 25, totals.periods,
		   "%s: the periods add up", spec);
	sampler_close(&sampler);
}

static void frequency(void)
{
	frequency_with("ibs_op/freq=4000/", 60 * MS, 240, 3);
	frequency_with("ibs_fetch/freq=4000/", 60 * MS, 240, 3);
	frequency_with("ibs_op/freq=4000/u", 60 * MS, 160, 2);
}

/* Fewer samples than ticks, with a count that moves only at samples. */
static void low_frequency(void)
{
	struct sampler sampler = sampler_open("ibs_op/freq=100/u", 0);
	struct sim_op op = {};

	run_for(400 * MS, &op, 1);
	check_between(25, 60, drain(&sampler, NULL).samples, "a low frequency holds");
}

static void new_period(void)
{
	struct sampler sampler = sampler_open("ibs_op/period=0x4000000/", 0);
	uint64_t period = 0x1000;
	struct totals totals;

	run_plain(1, 0x4000000);
	drain(&sampler, NULL);
	event_ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, (uintptr_t)&period);
	run_plain(1, 100 * period);
	totals = drain(&sampler, NULL);
	check_between(97, 102, totals.samples, "a new period takes effect at once");
	check_equal(period, totals.least, "and is reported");

	period = 0x1001;
	check(ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, &period) && errno == EINVAL,
	      "a new period off the step is refused");
	period = 0x80;
	check(ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, &period) && errno == EINVAL,
	      "and one below the minimum");
}

static volatile int signals, last_code;

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	signals++;
	last_code = info->si_code;
}

static void refresh(void)
{
	struct sampler sampler = sampler_open("ibs_op/period=0x1000,disabled/", 0);
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };

	sigaction(SIGIO, &action, NULL);
	fcntl(sampler.fd, F_SETOWN, getpid());
	fcntl(sampler.fd, F_SETSIG, SIGIO);
	fcntl(sampler.fd, F_SETFL, O_ASYNC);
	for (int limit = 3; limit > 0; limit -= 2) {
		signals = 0;
		event_ioctl(sampler.fd, PERF_EVENT_IOC_REFRESH, limit);
		run_plain(1, 0x10000);
		check_equal(limit, drain(&sampler, NULL).samples, "refresh by %d: samples", limit);
		check_equal(limit, signals, "refresh by %d: signals", limit);
		check_equal(POLL_HUP, last_code, "refresh by %d: the last says so", limit);
	}
}

static void throttling(void)
{
	uint64_t start = now_ns(), in_user = 0, elapsed, count;
	struct sampler sampler;
	struct sample sample;
	uint64_t sum = 0, calm = 0x1000;

	set_until_exit("ibs_free_running", 1);
	sim_set("ibs_cycles", SIM_ALL_CPUS, 0);
	sampler = sampler_open("ibs_op/period=144/", 0);
	execute(30 * MS);
	event_ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
	elapsed = now_ns() - start;
	count = event_count(sampler.fd);
	while (next_sample(&sampler, &sample)) {
		sum += sample.period;
		in_user += sample.ip < KERNEL_DATA ? sample.period : 0;
	}
	check_between(30 * MS, 60 * MS, elapsed, "at the minimum period, the program still runs");
	check_near(sim_get("ibs_cycles", SIM_ALL_CPUS), 1, count, "the count is right");
	/* The last two ticks may be waiting for their sample. */
	check_between(count - 9 * MS, count + 144, sum, "the periods add up");
	check_between(sum * 8 / 10, sum, in_user, "and the timer is not blamed for them");

	set_until_exit("ibs_free_running", 0);
	event_ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
	event_ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, (uintptr_t)&calm);
	usleep(20000);
	run_plain(1, 100 * calm);
	check_between(98, 102, drain(&sampler, NULL).samples, "afterwards every period is sampled");
}

static void taking_turns(void)
{
	int fds[] = {
		event_open("ibs_op/period=0x10000/", 0, -1, -1),
		event_open("ibs_op/period=0x20000/", 0, -1, -1),
	};
	struct sim_op op = {};
	uint64_t cycles = run_for(40 * MS, &op, 1);

	check_equal(cycles, event_count(fds[0]) + event_count(fds[1]),
		    "two events on one engine share all cycles");
	if (timed("a share of the time"))
		check_near(cycles / 2, 30, event_count(fds[0]), "about evenly");
}

static void inherited(void)
{
	int fd = event_open("ibs_op/config=0x100,inherit/", 0, -1, -1);
	pid_t child = fork();

	run_plain(1, 50000);
	if (!child)
		_exit(0);
	reap(child);
	check_equal(100000, event_count(fd), "a child inherits a period given in config");
}

/* One instruction in four misses the L3; of those, one in two is slow. */
static void selective_with(const char *spec, uint64_t in_eight, bool sliced)
{
	static uint64_t line;
	struct sim_op miss = { .flags = SIM_OP_LOAD, .data_address = (uintptr_t)&line,
			       .data = { 300, SIM_FROM_DRAM }, .fetch = { 300, SIM_FROM_DRAM } };
	struct sim_op body[8] = { [0] = miss, [5] = miss };
	struct sampler sampler = sampler_open(spec, 0);
	uint64_t at[SIM_MAX_BODY] = {};
	struct totals totals;

	line = 1;
	body[5].data.latency = 600;
	for (int slice = 0; slice < (sliced ? 6000 : 1); slice++) {
		run_loop(body, 8, sliced ? 1024 : 6000 * 1024);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	totals = drain(&sampler, at);
	check_equal(totals.periods, at[5] + (in_eight == 2 ? at[0] : 0),
		    "%s: only what passes is sampled", spec);
	check_near(6000 * 1024 * in_eight, 25, totals.periods,
		   "%s: the periods estimate how many pass%s", spec, sliced ? ", in slices" : "");
	check_equal(totals.periods, event_count(sampler.fd), "%s: as does the count", spec);
	sampler_close(&sampler);
}

static void selective(void)
{
	selective_with("ibs_op/l3missonly,period=0x8000/", 2, false);
	selective_with("ibs_op/l3missonly,period=0x8000/", 2, true);
	selective_with("ibs_fetch/l3missonly,rand_en,period=0x8000/", 2, false);
	if (has_file("ibs_op", "format/ldlat")) {
		selective_with("ibs_op/ldlat=512,period=0x4000/", 1, false);
		/* The hardware lets all above 256 through. */
		selective_with("ibs_op/ldlat=320,period=0x4000/", 1, false);
	}
}

static const struct test_case cases[] = {
	CASE(exact),
	CASE(live_count),
	CASE(short_slices),
	CASE(aliasing),
	CASE(random_fetches),
	TIMED(frequency),
	TIMED(low_frequency),
	CASE(new_period),
	CASE(refresh),
	TIMED(throttling),
	CASE(taking_turns),
	CASE(inherited),
	CASE(selective),
};

int main(int argc, char **argv)
{
	(void)argc;
	pin_to_cpu(0);
	return run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
