// SPDX-License-Identifier: GPL-2.0
/* Sampling, when we drive. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "core_test.h"

#define RING_PAGES	64
#define RATE		"/sys/module/pmu_extra/parameters/max_sample_rate"
#define CPU_TIME	"/sys/module/pmu_extra/parameters/cpu_time_max_percent"

struct sampler {
	int fd;
	struct perf_event_mmap_page *ring;
	uint64_t samples, periods, last_period;
};

static struct sampler open_sampler(const char *spec)
{
	struct perf_event_attr attr = event_attr(spec);
	struct sampler sampler = {};

	attr.sample_type = PERF_SAMPLE_PERIOD;
	sampler.fd = event_open_attr(&attr, 0, -1, -1, 0);
	sampler.ring = ring_map(sampler.fd, RING_PAGES);
	return sampler;
}

/* Returns how many samples are new. */
static uint64_t drain(struct sampler *sampler)
{
	uint64_t before = sampler->samples;
	const uint64_t *sample;

	while ((sample = ring_next_sample(sampler->ring))) {
		sampler->samples++;
		sampler->periods += *sample;
		sampler->last_period = *sample;
	}
	return sampler->samples - before;
}

/* Slowly enough not to be throttled. */
static void paced_traffic(int times, uint64_t lines)
{
	while (times--) {
		traffic(0, lines);
		spin(5000);
	}
}

static void periods(void)
{
	struct sampler sampler = open_sampler(mask_spec(0, "period=1000"));

	/* 70 does not divide the period, so most samples overshoot. */
	paced_traffic(1000, 70);
	drain(&sampler);
	check_equal(70, sampler.samples, "one sample a period, despite overshoot");
	check_equal(70000, sampler.periods, "and the periods add up");
	check_equal(70000, event_count(sampler.fd), "and the count is exact");
}

static void periods_across_switches(void)
{
	struct sampler sampler = open_sampler(mask_spec(0, "period=1000"));
	int other = event_open(mask_spec(0, ""), -1, 0, -1);
	pid_t child = fork();

	for (int i = 0; i < 100; i++) {
		traffic(0, child ? 300 : 900);
		usleep(50);
	}
	if (!child)
		exit(0);
	reap(child);
	check_equal(30, drain(&sampler), "a period goes on across context switches");
	check_equal(120000, event_count(other), "beside a counting event with the same mask");
}

static void several_samplers(void)
{
	struct sampler samplers[4];
	char terms[20];

	for (int i = 0; i < 4; i++) {
		snprintf(terms, sizeof(terms), "period=%d", 100 * (i + 1));
		samplers[i] = open_sampler(mask_spec(0, terms));
	}
	paced_traffic(120, 100);
	for (int i = 0; i < 4; i++)
		check_equal(120 / (i + 1), drain(&samplers[i]), "sampler %d of four at once", i);
}

static void long_period(void)
{
	struct sampler sampler = open_sampler("offcore/event=0x0e,umask=1,period=0x280000000/");

	for (int i = 0; i < 35; i++)
		occur(0x0e, 1, 1, 1 << 30);
	check(drain(&sampler) == 3 && sampler.last_period == 0x280000000,
	      "a period past 2^31 gives whole samples");
}

static void change_period(void)
{
	struct sampler sampler = open_sampler(mask_spec(0, "period=1000"));
	uint64_t period = 200;

	paced_traffic(25, 100);
	check_equal(2, drain(&sampler), "samples at the first period");
	event_ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, (uintptr_t)&period);
	paced_traffic(20, 100);
	check(drain(&sampler) == 10 && sampler.last_period == 200, "and then at the new one");
	check_equal(4500, sampler.periods, "and no event is left out of the periods");

	period = 31;
	check_equal(offcore_registers() == 1,
		    ioctl(sampler.fd, PERF_EVENT_IOC_PERIOD, &period) && errno == EINVAL,
		    "only Nehalem refuses a period below 32");
}

static void frequency(void)
{
	struct sampler sampler = open_sampler("offcore/event=0x3c,freq=4000/");

	spin(10000000);
	drain(&sampler);
	for (uint64_t end = now_ms() + 100; now_ms() < end;)
		spin(100000);
	check_between(380, 420, drain(&sampler), "a frequency is kept");
	check_between(98, 100, sampler.periods * 100 / event_count(sampler.fd),
		      "and its periods add up");
}

static int signals[POLL_HUP + 1];

static void note_signal(int number, siginfo_t *info,
			void *context)
{
	signals[info->si_code]++;
}

static void ask_for_signals(int fd)
{
	struct sigaction action = { .sa_sigaction = note_signal, .sa_flags = SA_SIGINFO };

	sigaction(SIGIO, &action, NULL);
	fcntl(fd, F_SETFL, O_ASYNC);
	fcntl(fd, F_SETSIG, SIGIO);
	fcntl(fd, F_SETOWN, getpid());
}

static void refresh(void)
{
	struct sampler sampler = open_sampler(mask_spec(0, "period=100,disabled"));

	ask_for_signals(sampler.fd);
	event_ioctl(sampler.fd, PERF_EVENT_IOC_REFRESH, 3);
	paced_traffic(10, 100);
	check(drain(&sampler) == 3 && event_count(sampler.fd) == 300,
	      "refresh stops the event after its samples");
	check(signals[POLL_IN] == 2 && signals[POLL_HUP] == 1, "with a SIGIO for each");

	for (int i = 0; i < 5; i++) {
		event_ioctl(sampler.fd, PERF_EVENT_IOC_REFRESH, 1);
		paced_traffic(3, 50);
	}
	check(drain(&sampler) == 5 && signals[POLL_HUP] == 6, "and can be repeated");
}

static void throttling(void)
{
	struct sampler sampler = open_sampler(mask_spec(0, "period=100"));

	write_line("1000", RATE);
	paced_traffic(3000, 100);
	check_between(20, 60, drain(&sampler), "30 ms of samples are held to the rate");
	check_equal(300000, event_count(sampler.fd), "the count is not");

	write_line("100000", RATE);
	spin(5000000);
	paced_traffic(1, 100);
	drain(&sampler);
	check_equal(300100, sampler.periods, "what was skipped is in later periods");
	paced_traffic(20, 100);
	check_equal(20, drain(&sampler), "and sampling resumes");
}

/* The percentage of the time that @percent leaves to a program under the shortest period. */
static uint64_t left_by(const char *percent)
{
	struct sampler sampler;
	uint64_t elapsed;

	write_line(percent, CPU_TIME);
	sampler = open_sampler(offcore_registers() == 1 ? "offcore/event=0x3c,period=32/" :
							  "offcore/event=0x3c,period=1/");
	elapsed = -now_ns();
	/* 40 ms, left alone. */
	spin(20000000);
	elapsed += now_ns();
	event_ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
	check(drain(&sampler) > 60, "at %s %% of the CPU, throttling comes to an end", percent);
	return 40000000ULL * 100 / elapsed;
}

/* This sets the limit that parallel CPUs lift, so it comes last. */
static void shortest_period(void)
{
	uint64_t most;

	write_line("10000000", RATE);
	/* The way into and out of an NMI comes on top of our share. */
	most = left_by("5");
	check_between(80, 95, most, "a small share leaves the program most of the CPU");
	check_between(50, most - 10, left_by("25"), "the default leaves it half");
	write_line("100000", RATE);
	check(!write_line("101", CPU_TIME) && errno == EINVAL, "more than the whole is refused");
}

static void group_read(void)
{
	struct perf_event_attr attr = event_attr(mask_spec(0, "period=100"));
	struct perf_event_mmap_page *ring;
	const uint64_t *sample;
	uint64_t right = 0;
	int leader;

	attr.sample_type = PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_GROUP;
	leader = event_open_attr(&attr, 0, -1, -1, 0);
	ring = ring_map(leader, RING_PAGES);
	event_open("offcore/event=0x0e,umask=1/", 0, -1, leader);
	for (uint64_t i = 1; i <= 10; i++) {
		occur(0x0e, 1, 1, 7);
		traffic(0, 100);
		sample = ring_next_sample(ring);
		right += sample && sample[1] == 100 * i && sample[2] == 7 * i;
	}
	check_equal(10, right, "a sample carries its group's counts");
}

/* The NMI lands in or after the system call that stops or closes the event. */
static void late_interrupts(void)
{
	uint64_t exact = 0;

	for (int delay = 100; delay < 20000; delay += delay / 4) {
		struct sampler sampler = open_sampler(mask_spec(0, "period=100"));

		sim_set("pmi_delay", SIM_ALL_CPUS, delay);
		traffic(0, 100);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
		event_ioctl(sampler.fd, PERF_EVENT_IOC_ENABLE, 0);
		spin(20000);
		traffic(0, 100);
		spin(20000);
		/* A period whose NMI a context switch has overtaken is in the next sample. */
		sim_set("pmi_delay", SIM_ALL_CPUS, 0);
		traffic(0, 100);
		drain(&sampler);
		exact += sampler.periods == 300 && event_count(sampler.fd) == 300;
		sim_set("pmi_delay", SIM_ALL_CPUS, delay);
		traffic(0, 100);
		munmap(sampler.ring, (RING_PAGES + 1) * getpagesize());
		close(sampler.fd);
	}
	sim_set("pmi_delay", SIM_ALL_CPUS, 0);
	check_equal(24, exact, "a late NMI is claimed, and loses no event");
}

static void attached_bpf(void)
{
	struct bpf_insn drop_sample[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr program = {
		.prog_type	= BPF_PROG_TYPE_PERF_EVENT,
		.insn_cnt	= ARRAY_SIZE(drop_sample),
		.insns		= (uintptr_t)drop_sample,
		.license	= (uintptr_t)"GPL",
	};
	struct sampler sampler = open_sampler(mask_spec(0, "period=100"));

	ask_for_signals(sampler.fd);
	event_ioctl(sampler.fd, PERF_EVENT_IOC_SET_BPF,
		    syscall(SYS_bpf, BPF_PROG_LOAD, &program, sizeof(program)));
	paced_traffic(5, 100);
	check_equal(0, drain(&sampler), "no sample gets past a BPF filter");
	check(event_count(sampler.fd) == (signals[POLL_ERR] ? 100 : 500),
	      "which either runs, or stops the event with a signal");
}

static const struct test_case cases[] = {
	CASE(periods),
	CASE(periods_across_switches),
	CASE(several_samplers),
	CASE(long_period),
	CASE(change_period),
	TIMED(frequency),
	CASE(refresh),
	TIMED(throttling),
	CASE(group_read),
	CASE(late_interrupts),
	CASE(attached_bpf),
	TIMED(shortest_period),
};

int main(int argc, char **argv)
{
	pin_to_cpu(0);
	return run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
