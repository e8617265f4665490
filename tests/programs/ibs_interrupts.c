// SPDX-License-Identifier: GPL-2.0
/* Late, shared and foreign NMIs. One that nobody claims ends the guest. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/ibs.h"
#include "sim.h"

#define PERIOD		0x1000
#define OP_CONTROL	0xc0011033
#define OP_ENABLE	(1 << 17)

static uint64_t nmis(void)
{
	return sim_get("ibs_nmis", SIM_ALL_CPUS);
}

static void late(void)
{
	struct sampler sampler = sampler_open("ibs_op/period=0x1000/", 0);

	set_until_exit("ibs_nmi_hold", SIM_HOLD_ANNOUNCEMENT);
	set_until_exit("ibs_nmi_delay", 500);
	run_plain(1, 50 * PERIOD);
	run_plain(1, 1);
	check_between(48, 52, drain(&sampler, NULL).samples, "late NMIs bring their samples");
}

/* The NMI lands @delay instructions after the write that stops the engine. */
static void after_stop_with(const char *spec, uint64_t delay)
{
	struct sampler sampler = sampler_open(spec, 0);
	uint64_t before = nmis();

	set_until_exit("ibs_nmi_delay", delay);
	for (int round = 0; round < 5; round++) {
		set_until_exit("ibs_nmi_hold", SIM_HOLD_STOP);
		run_plain(1, 3 * PERIOD);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
		set_until_exit("ibs_nmi_hold", SIM_HOLD_NONE);
		execute(2 * delay);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
		run_plain(1, 160);
		execute(2 * delay);
	}
	check_between(10, 15, nmis() - before, "%s: NMIs come %lu after a stop", spec, delay);
	check_between(5, 10, drain(&sampler, NULL).samples, "and their samples are made up for");
	sampler_close(&sampler);
}

static void after_stop(void)
{
	for (uint64_t delay = 0; delay < 1000000; delay = delay * 300 + 3) {
		after_stop_with("ibs_op/period=0x1000/", delay);
		after_stop_with("ibs_fetch/period=0x1000/", delay);
	}
}

static void wiped(void)
{
	struct sampler op = sampler_open("ibs_op/period=0x1000/", 0);
	struct sampler fetch = sampler_open("ibs_fetch/period=0x1000/", 0);
	uint64_t before = nmis();

	model_set("ibs_cycles", 0);
	set_until_exit("ibs_stop_race", 1);
	for (int round = 0; round < 40; round++) {
		set_until_exit("ibs_nmi_delay", round * round * 5);
		run_plain(1, PERIOD);
		usleep(100);
	}
	set_until_exit("ibs_stop_race", 0);
	check(nmis() - before > 80, "stops leave NMIs without a tag");
	if (has_current_count())
		check_equal(model_get("ibs_cycles"), event_count(op.fd), "and no false count");
	/* On parallel CPUs the loop can run on between a tag and its NMI, and go uncounted. */
	if (!timed("the samples of a loop whose NMIs are late")) {
		uint64_t periods = event_count(op.fd) / PERIOD;

		check_between(periods - 1, periods + 1, drain(&op, NULL).samples,
			      "and a sample for each period that was counted");
		return;
	}
	check_between(has_current_count() ? 39 : 30, has_current_count() ? 40 : 50,
		      drain(&op, NULL).samples, "which bring no op sample");
	check_between(39, 40, drain(&fetch, NULL).samples, "and no fetch sample");
}

static void both_engines(void)
{
	struct sampler op = sampler_open("ibs_op/period=0x1000/", 0);
	struct sampler fetch = sampler_open("ibs_fetch/period=0x1000/", 0);
	uint64_t before = nmis(), taken;

	set_until_exit("ibs_nmi_hold", SIM_HOLD_OTHER_ENGINE);
	run_plain(1, 50 * PERIOD);
	taken = nmis() - before;
	check_between(20, 60, taken, "the engines share their NMIs");
	check_equal(taken, drain(&op, NULL).samples, "each gives an op sample");
	check_equal(taken, drain(&fetch, NULL).samples, "and a fetch sample");
}

/* An NMI at each register access of a start, a read and a stop, and then of the NMI itself. */
static void interrupted(void)
{
	struct sampler sampler = sampler_open("ibs_op/period=0x1000/", 0);

	for (int round = 0; round < 60; round++) {
		event_ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
		sim_set("foreign_nmi", 0, 1 + round % 6);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
		event_count(sampler.fd);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
		run_plain(1, 2 * PERIOD);
	}
	check_equal(120, drain(&sampler, NULL).samples, "other NMIs neither add nor cost a sample");
	check_equal(120 * PERIOD, event_count(sampler.fd), "nor change the count");
}

static void sample_on(int cpu, const char *when)
{
	struct sampler sampler;

	pin_to_cpu(cpu);
	sampler = sampler_open("ibs_op/period=0x1000/", 0);
	run_plain(1, 50 * PERIOD);
	check_between(48, 52, drain(&sampler, NULL).samples, "CPU %d samples %s", cpu, when);
	sampler_close(&sampler);
}

static void hotplug(void)
{
	int last = sysconf(_SC_NPROCESSORS_ONLN) - 1;
	int fd = event_open("ibs_op/period=144/", -1, last, -1);

	set_until_exit("ibs_stop_race", 1);
	set_cpu_online(last, false);
	set_cpu_online(last, true);
	set_until_exit("ibs_stop_race", 0);
	close(fd);
	sample_on(last, "after going off line with an event");
}

/* As by another tool, or by a hypervisor that lets the register read as zero. */
static void switched_off(void)
{
	int fd = event_open("ibs_op/period=0x80000/", -1, 0, -1), msrs;
	const uint64_t steps[] = { OP_ENABLE, 0 };

	msrs = open("/dev/cpu/0/msr", O_WRONLY);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		check(pwrite(msrs, &steps[i], 8, OP_CONTROL) == 8, "stop, step %zu", i + 1);
	event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	check_equal(0, event_count(fd), "an engine that is found switched off has counted nothing");
}

static void suspend(void)
{
	int fd = event_open("ibs_op/period=0x1000/", -1, 0, -1);
	struct sampler fetches = sampler_open("ibs_fetch/period=0x1000/", 0);
	uint64_t slack = has_current_count() ? 0 : 2 * PERIOD;

	run_plain(1, 10 * PERIOD + 100);
	suspend_machine();
	run_plain(1, 10 * PERIOD - 100);
	check_between(20 * PERIOD - slack, 20 * PERIOD + slack, event_count(fd),
		      "an event runs on after a suspend");
	check_between(19, 20, drain(&fetches, NULL).samples, "and so does a task's fetch event");
	close(fd);
	sample_on(sysconf(_SC_NPROCESSORS_ONLN) - 1, "after resume");
}

/* Sends three foreign NMIs: while sampling, just after a stop, and long after one. */
static void foreign(void)
{
	int fd = event_open("ibs_op/period=0x1000/", -1, 0, -1);

	usleep(200000);
	run_plain(1, 10 * PERIOD);
	sim_set("foreign_nmi", 0, 0);
	execute(100000);

	event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	/* This one may as well be ours. */
	sim_set("foreign_nmi", 0, 0);
	execute(100000);
	sim_set("foreign_nmi", 0, 0);

	event_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	event_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	usleep(200000);
	sim_set("foreign_nmi", 0, 0);
}

static const struct test_case cases[] = {
	CASE(late),
	CASE(after_stop),
	CASE(wiped),
	TIMED(both_engines),
	CASE(interrupted),
	CASE(hotplug),
	CASE(switched_off),
	CASE(suspend),
	CASE(foreign),
};

int main(int argc, char **argv)
{
	(void)argc;
	pin_to_cpu(0);
	return run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
