// SPDX-License-Identifier: GPL-2.0
/*
 * The names that the PMU "uncore" gives to a socket's memory traffic.
 *
 * perf opens a bare name on every PMU that has it as an alias, and adds them up.
 * So a name that the channels have is a one-bit format term here, which perf does
 * not search. It finds aliases in any case, but terms only as they are spelt.
 */
#include "pmux.h"
#include "uncore.h"

#define READS	BIT_ULL(0)
#define WRITES	BIT_ULL(1)
#define CLOCKS	BIT_ULL(2)

static const struct pmux_format traffic_terms[] = {
	{ "cas_count_read",	PMUX_CONFIG2,	READS },
	{ "CAS_COUNT_READ",	PMUX_CONFIG2,	READS },
	{ "cas_count_write",	PMUX_CONFIG2,	WRITES },
	{ "CAS_COUNT_WRITE",	PMUX_CONFIG2,	WRITES },
	{}
};

static const struct pmux_format clock_terms[] = {
	{ "clockticks",		PMUX_CONFIG2,	CLOCKS },
	{ "CLOCKTICKS",		PMUX_CONFIG2,	CLOCKS },
	{}
};

static const struct pmux_alias traffic_aliases[] = {
	UNCORE_MIB_ALIAS("dram_read", "cas_count_read=1"),
	UNCORE_MIB_ALIAS("dram_write", "cas_count_write=1"),
	UNCORE_MIB_ALIAS("dram_total", "cas_count_read=1,cas_count_write=1"),
	{}
};

/* The bits of config2 that mean something on this CPU. */
u64 pmux_uncore_memory_bits(void)
{
	const struct uncore_platform *platform = pmux_uncore.platform;

	return (platform->dram_read ? READS | WRITES : 0) |
	       (platform->memory->name && platform->memory->clock_counter ? CLOCKS : 0);
}

void pmux_uncore_add_memory_terms(struct pmux_sysfs *sysfs)
{
	if (pmux_uncore_memory_bits() & READS) {
		pmux_sysfs_add_formats(sysfs, traffic_terms);
		pmux_sysfs_add_aliases(sysfs, traffic_aliases);
	}
	if (pmux_uncore_memory_bits() & CLOCKS)
		pmux_sysfs_add_formats(sysfs, clock_terms);
}

int pmux_uncore_parse_memory_terms(struct perf_event *event, struct uncore_request *request)
{
	const struct uncore_platform *platform = pmux_uncore.platform;
	u64 terms = event->attr.config2;

	if (event->attr.config || event->attr.config1 || ((terms & CLOCKS) && terms != CLOCKS))
		return pmux_refuse(event, -EINVAL,
				   "a named event takes no other term; use event= and umask= to add one");

	/* A front has children for reads and for writes anyway. */
	if (terms == (READS | WRITES) && platform->dram_total && !pmux_uncore.fronting) {
		request->signals[request->nr_signals++] = platform->dram_total;
		return 0;
	}
	if (terms & READS)
		request->signals[request->nr_signals++] = platform->dram_read;
	if (terms & WRITES)
		request->signals[request->nr_signals++] = platform->dram_write;
	if (terms & CLOCKS)
		request->signals[request->nr_signals++] = UNCORE_CLOCKTICKS;
	return 0;
}
