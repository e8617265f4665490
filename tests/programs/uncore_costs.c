// SPDX-License-Identifier: GPL-2.0
/* The register accesses of the uncore driver's hot paths, on Sandy Bridge-EP. */
#include <stdlib.h>

#include "lib/uncore.h"

/* Since the last call. The core PMU's MSRs are in use too, so only these can be told apart. */
static uint64_t pci_accesses(void)
{
	static uint64_t last;
	uint64_t before = last;

	last = model_get("pci_reads") + model_get("pci_writes");
	return last - before;
}

static void headline(void)
{
	int fd = socket_event(0, "uncore/cas_count_read/");

	dram_traffic(0, 4000, 0);
	sleep(15);
	pci_accesses();
	check_equal(4000, event_count(fd), "a read gives the socket's sum");
	check_equal(4, pci_accesses(), "and takes one access per channel");
	sleep(22);
	event_count(fd);
	check_equal(12, pci_accesses(), "and three once the low halves could have wrapped");
}

static void bandwidth(void)
{
	int reads, writes;

	pci_accesses();
	reads = socket_event(0, "uncore/dram_read,disabled/");
	writes = socket_event(0, "uncore/dram_write,disabled/");
	check_equal(0, pci_accesses(), "opening touches no register");

	enable(reads);
	enable(writes);
	check_equal(32, pci_accesses(), "starting reads and writes");
	event_count(reads);
	event_count(writes);
	check_equal(8, pci_accesses(), "reading them");
	disable(reads);
	disable(writes);
	check_equal(16, pci_accesses(), "stopping them");
	close(reads);
	close(writes);
	check_equal(0, pci_accesses(), "closing them");
}

static void local_read(void)
{
	int fd = socket_event(0, "uncore_cbox_0/event=0/");
	uint64_t least = UINT64_MAX;

	pin_to_cpu(2);
	for (int try = 0; try < 5; try++) {
		uint64_t cost = -model_get("ipis") - model_get("msr_reads");

		event_count(fd);
		cost += model_get("ipis") + model_get("msr_reads");
		least = cost < least ? cost : least;
	}
	check_equal(1, least, "a read from another CPU of the socket is one access and no IPI");
}

/* Four reads, one select, and the first value of a running counter. */
static void rotation(void)
{
	const char *interval = "/sys/bus/event_source/devices/uncore_ha/perf_event_mux_interval_ms";

	write_line("100", "%s", interval);
	for (int event = 1; event <= 5; event++)
		socket_event(0, "uncore_ha/event=%d,umask=1/", event);
	usleep(150000);
	pci_accesses();
	usleep(1000000);
	check_equal(10 * 8, pci_accesses(), "a rotation takes eight accesses");
}

static bool timer_runs(void)
{
	return !system("grep -qw poll_counters /proc/timer_list");
}

static void idle(void)
{
	int fd = socket_event(0, "uncore_r3qpi_0/event=1/");

	check(timer_runs(), "an event starts a timer");
	close(fd);
	pci_accesses();
	sleep(150);
	check_equal(0, pci_accesses(), "with no events, no register is touched");
	check(!timer_runs(), "and no timer runs");
}

static const struct test_case cases[] = {
	CASE(headline),
	CASE(bandwidth),
	CASE(local_read),
	CASE(rotation),
	CASE(idle),
};

int main(int argc, char **argv)
{
	return argc && run_cases(cases, ARRAY_SIZE(cases), argv + 1);
}
