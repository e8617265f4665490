// SPDX-License-Identifier: GPL-2.0
/* The core model's rules, tried on its registers while no driver uses them. */
#include <err.h>
#include <fcntl.h>

#include "core_test.h"

#define COUNTER		0xc1
#define SELECTOR	0x186
#define OFFCORE		0x1a6
#define FIXED_COUNTER	0x309
#define FIXED_CONTROL	0x38d
#define GLOBAL_STATUS	0x38e
#define GLOBAL_CONTROL	0x38f
#define GLOBAL_ACK	0x390
#define FULL_COUNTER	0x4c1

#define USER		0x410000
#define KERNEL		0x420000
#define EDGE		0x40000
#define ANY_THREAD	0x200000
#define INVERT		0x800000
#define CMASK(n)	((n) << 24)

#define UOPS		0x010e
#define WRAP		(1ULL << 48)

static bool access_msr(int cpu, uint32_t msr, uint64_t *value, bool write)
{
	char path[32];
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, O_RDWR);
	size = write ? pwrite(fd, value, 8, msr) : pread(fd, value, 8, msr);
	if (size < 0 && errno != EIO)
		err(1, "%s", path);
	close(fd);
	return size > 0;
}

static bool accepts(uint32_t msr, uint64_t value)
{
	return access_msr(0, msr, &value, true);
}

static void put(int cpu, uint32_t msr, uint64_t value)
{
	if (!access_msr(cpu, msr, &value, true))
		errx(1, "writing MSR %#x faults", msr);
}

static uint64_t get(int cpu, uint32_t msr)
{
	uint64_t value;

	if (!access_msr(cpu, msr, &value, false))
		errx(1, "reading MSR %#x faults", msr);
	return value;
}

static void start(int cpu, int counter, uint64_t selector)
{
	put(cpu, SELECTOR + counter, 0);
	put(cpu, COUNTER + counter, 0);
	put(cpu, SELECTOR + counter, selector);
}

static void idle_pmu(void)
{
	for (int cpu = 0; cpu <= SIBLING; cpu++) {
		for (int counter = 0; counter < 4; counter++)
			start(cpu, counter, 0);
		put(cpu, FIXED_CONTROL, 0);
		put(cpu, OFFCORE, 0);
		put(cpu, GLOBAL_ACK, 0x70000000f);
		put(cpu, GLOBAL_CONTROL, 0x70000000f);
	}
}

static void registers(void)
{
	check(!accepts(SELECTOR, 1ULL << 32), "a reserved selector bit faults");
	check(!accepts(SELECTOR + 4, 0), "a fifth selector faults");
	check(!accepts(GLOBAL_CONTROL, 0x10), "enabling a fifth counter faults");
	check(!accepts(GLOBAL_STATUS, 0), "the status is read-only");
	check(!accepts(FIXED_COUNTER, WRAP), "bit 48 of a fixed counter faults");
	check(!accepts(OFFCORE, is_sandy_bridge() ? 0x1000 : 0x10000),
	      "a reserved offcore bit faults");
	check(!accepts(0xc0010200, 0), "an AMD register faults");
	check_equal(offcore_registers() == 2, accepts(OFFCORE + 1, 0),
		    "a second offcore register exists from Westmere on");
	check_equal(is_sandy_bridge(), accepts(FULL_COUNTER, WRAP - 1),
		    "full-width writes exist from Sandy Bridge on");
	put(0, COUNTER, 0x1280000005);
	check_equal(0xffff80000005, get(0, COUNTER), "a counter write extends bit 31");
}

static void overflow(void)
{
	start(0, 1, USER | UOPS);
	occur(0x0e, 1, 1, WRAP - 1);
	check_equal(0, get(0, GLOBAL_STATUS), "no overflow at 2^48 - 1");
	occur(0x0e, 1, 4, 2);
	check_equal(7, get(0, COUNTER + 1), "a counter wraps at 2^48");
	check_equal(2, get(0, GLOBAL_STATUS), "the wrap sets its status bit");
	put(0, GLOBAL_ACK, 2);
	check_equal(0, get(0, GLOBAL_STATUS), "acknowledging clears it");
	put(0, GLOBAL_CONTROL, 0);
	occur(0x0e, 1, 1, 1);
	check_equal(7, get(0, COUNTER + 1), "the global control stops a counter");
}

static void filters(void)
{
	start(0, 0, USER | UOPS | CMASK(3));
	start(0, 1, USER | UOPS | CMASK(3) | INVERT);
	start(0, 2, USER | UOPS | CMASK(3) | EDGE);
	start(0, 3, KERNEL | UOPS);
	start(SIBLING, 0, USER | UOPS);
	start(SIBLING, 1, USER | UOPS | ANY_THREAD);
	occur(0x0e, 1, 3, 100);
	occur(0x0e, 1, 4, 10);
	occur(0x0e, 1, 2, 7);
	occur(0x0e, 1, 3, 1);
	check_equal(111, get(0, COUNTER), "cmask counts cycles at or above it");
	check_equal(7, get(0, COUNTER + 1), "inv counts those below it");
	check_equal(2, get(0, COUNTER + 2), "edge counts the rises");
	check_equal(0, get(0, COUNTER + 3), "a ring 0 counter misses user events");
	check_equal(0, get(SIBLING, COUNTER), "the sibling sees nothing");
	check_equal(357, get(SIBLING, COUNTER + 1), "unless it asks for any thread");
}

static void sibling_leak(void)
{
	start(0, 2, USER | 0x81d0);
	start(SIBLING, 2, USER | UOPS);
	start(SIBLING, 3, USER | UOPS);
	occur(0xd0, 0x81, 1, 50);
	check_equal(is_sandy_bridge() ? 50 : 0, get(SIBLING, COUNTER + 2),
		    "event 0xd0 leaks to the sibling on Sandy Bridge alone");
	check_equal(0, get(SIBLING, COUNTER + 3), "and never to another counter");
}

static void offcore_scope(void)
{
	put(0, OFFCORE, 0x101);
	check_equal(is_sandy_bridge() ? 0 : 0x101, get(SIBLING, OFFCORE),
		    "siblings share offcore registers before Sandy Bridge");
	model_set("offcore_per_thread", 1);
	check_equal(0, get(SIBLING, OFFCORE), "unless they are set to be per thread");
	model_set("offcore_per_thread", 0);
}

/* How many violations there were since the last call. */
static uint64_t new_violations(void)
{
	static uint64_t seen;
	uint64_t before = seen;

	seen = sim_get("violations", SIM_ALL_CPUS);
	return seen - before;
}

static void constraints(void)
{
	model_set("tolerate", 1);
	new_violations();
	start(0, 3, USER | (is_sandy_bridge() ? 0x0148 : 0x0151));
	put(0, SELECTOR + 3, 0);
	model_set("tolerate", 0);
	check_equal(1, new_violations(), "an event on a forbidden counter is a violation");
	if (is_sandy_bridge())
		return;
	start(0, 0, USER | 0x014c);
	start(0, 3, USER | 0x014c);
	occur(0x4c, 1, 1, 9);
	check(get(0, COUNTER) == 9 && !get(0, COUNTER + 3), "a disputed counter counts nothing");
}

static void reset_erratum(void)
{
	static const int sequence[] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };

	model_set("reset_erratum", 1);
	model_set("tolerate", 1);
	new_violations();
	start(0, 0, USER | UOPS);
	check_equal(!is_sandy_bridge(), new_violations(),
		    "a start needs the reset sequence before Sandy Bridge");
	put(0, GLOBAL_CONTROL, 0);
	for (int counter = 0; counter < 4; counter++)
		start(0, counter, sequence[counter]);
	put(0, GLOBAL_CONTROL, 0xf);
	put(0, GLOBAL_CONTROL, 0);
	check_equal(!is_sandy_bridge(), !!get(0, COUNTER + 3), "the sequence spoils counts there");
	start(0, 0, USER | UOPS);
	put(0, GLOBAL_CONTROL, 1);
	put(0, GLOBAL_CONTROL, 0);
	put(0, SELECTOR, USER | UOPS);
	put(0, GLOBAL_CONTROL, 1);
	check_equal(0, new_violations(), "one sequence serves a start and a restart");
	start(0, 1, USER | UOPS);
	put(0, GLOBAL_CONTROL, 3);
	check_equal(!is_sandy_bridge(), new_violations(), "but not a later event");
	model_set("tolerate", 0);
	model_set("reset_erratum", 0);
}

static void broken_registers(void)
{
	model_set("extra_msrs_fault", 1);
	check(!accepts(OFFCORE, 1) && accepts(COUNTER, 1), "the extra registers alone can fault");
	model_set("extra_msrs_fault", 0);
	model_set("extra_msrs_zero", 1);
	check(accepts(OFFCORE, 1) && !get(0, OFFCORE) && get(0, COUNTER), "or read as zero");
	model_set("extra_msrs_zero", 0);
	model_set("core_msrs_fault", 1);
	check(!accepts(COUNTER, 1), "every register can fault");
	model_set("core_msrs_fault", 0);
	model_set("core_msrs_zero", 1);
	check_equal(0, get(0, COUNTER), "or read as zero, all of them");
	model_set("core_msrs_zero", 0);
}

static void tallies(void)
{
	uint64_t reads = sim_get("msr_reads", SIBLING), all = sim_get("accesses", SIM_ALL_CPUS);
	uint64_t ipis = sim_get("ipis", 0);

	get(SIBLING, COUNTER);
	get(0, COUNTER);
	put(0, COUNTER, 0);
	check_equal(1, sim_get("msr_reads", SIBLING) - reads, "a read is tallied on its CPU");
	check_equal(3, sim_get("accesses", SIM_ALL_CPUS) - all, "accesses sums kinds and CPUs");
	check(sim_get("ipis", 0) > ipis, "reaching another CPU is tallied as an IPI");
}

int main(void)
{
	static void (*const cases[])(void) = {
		registers, overflow, filters, sibling_leak, offcore_scope, constraints,
		reset_erratum, broken_registers, tallies,
	};

	pin_to_cpu(0);
	model_set("reset_erratum", 0);
	idle_pmu();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		cases[i]();
		idle_pmu();
	}
	model_set("reset_erratum", 1);
	return 0;
}
