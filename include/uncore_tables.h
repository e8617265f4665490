/* SPDX-License-Identifier: GPL-2.0 */
/* How the files in cpus/ describe an Intel uncore. Every table ends with an empty row. */
#ifndef PMUX_UNCORE_TABLES_H
#define PMUX_UNCORE_TABLES_H

#include <linux/bits.h>
#include <linux/units.h>

#include "pmux_sysfs.h"

/* An event's config is its select register, less the enable bit. */
#define UNCORE_EVENT		GENMASK_ULL(7, 0)
#define UNCORE_UMASK		GENMASK_ULL(15, 8)
#define UNCORE_EDGE		BIT_ULL(18)
#define UNCORE_NINTH_BIT	BIT_ULL(21)
#define UNCORE_ENABLE		BIT_ULL(22)
#define UNCORE_INVERT		BIT_ULL(23)
#define UNCORE_THRESHOLD5	GENMASK_ULL(28, 24)
#define UNCORE_THRESHOLD8	GENMASK_ULL(31, 24)

/* The config that means the fixed counter: a convention of Linux, not of the hardware. */
#define UNCORE_CLOCKTICKS	0xff

#define UNCORE_CLOCK_ALIAS	{ "clockticks", "event=0xff,umask=0x00" }

/* An event that counts 64-byte lines. */
#define UNCORE_MIB_ALIAS(name, terms)	{ name, terms, "6.103515625e-5", "MiB" }

#define UNCORE_MAX_BOXES	8
#define UNCORE_MAX_COUNTERS	8
#define UNCORE_MAX_FILTER_REGS	4
#define UNCORE_FREE_COUNTERS	6

/* In a PCI register's address: it is in the box's second function. */
#define UNCORE_COMPANION	BIT(16)

/* What is special about the event codes from @first to @last; 0x100 is the ninth bit. */
struct uncore_constraint {
	u16 first, last;
	/* The counters that can count them. */
	u8 counters;
	/* If they are slower than the box's clock: they come at most once in this many cycles. */
	u8 cycles_apart;
};

/* A config with any of @bits means nothing without one of @needs. */
struct uncore_rule {
	u64 bits;
	u64 needs;
	const char *cure;
};

/* A field of a filter register. Events share each field on its own. */
struct uncore_filter {
	/* It applies to the event codes from @first to @last whose config has all of @when. */
	u16 first, last;
	u64 when;

	/* Its bits in the attribute, which go to filter register @reg, @shift places lower. */
	enum pmux_word word;
	u64 field;
	u8 reg;
	u8 shift;

	/*
	 * The rows whose fields can serve, if not just this one. Where there are
	 * several, the event becomes the @first of the row that it gets.
	 */
	u8 choices;

	/* What stands in for a value of 0, or the cure if 0 can match nothing. */
	u8 if_zero;
	const char *cure;
	/* Bit N refuses the value N as well. */
	u8 undefined;
};

/* A register that must have @set set and @clear clear for anything to count. */
struct uncore_switch {
	u32 reg;
	u64 set;
	u64 clear;
};

struct uncore_type {
	/* The PMU is uncore_NAME, with a number if there are several boxes. */
	const char *name;
	const struct uncore_access *access;
	u8 boxes;
	/* Models differ in how many they have, so it is no news that some are absent. */
	bool one_per_core;
	/* PCI device ids: each box's, and its companion's. */
	u16 devices[UNCORE_MAX_BOXES][2];

	/* Registers are those of box 0 and counter 0. */
	u8 counters;
	u8 width;
	u32 select, counter;
	u8 box_spacing, select_spacing, counter_spacing;
	u32 filter_regs[UNCORE_MAX_FILTER_REGS];

	struct uncore_switch gate;
	struct uncore_switch clock;
	u32 clock_counter;
	u8 clock_width;
	/* The gate and the fixed counter are the socket's: all of its boxes name the same. */
	bool shares_switches;

	/* In place of selects: the counter of each event code. */
	u32 free_running[UNCORE_FREE_COUNTERS];

	/* No counter gains more than @max_step a cycle, at @max_clock cycles a second. */
	u64 max_clock;
	u8 max_step;

	const struct pmux_format *formats;
	const struct pmux_alias *aliases;
	const struct uncore_constraint *constraints;
	const struct uncore_rule *rules;
	const struct uncore_filter *filters;
};

struct uncore_platform {
	const char *name;
	/* The boxes behind the PMU "uncore". Without a name, they have no PMU of their own. */
	const struct uncore_type *memory;
	/* Their events for lines read, written and, if one counter can take both, moved. */
	u64 dram_read, dram_write, dram_total;
	/* The other boxes, then NULL. */
	const struct uncore_type *const *others;
	/* The PCI device that tells which socket its bus belongs to. */
	u16 topology_device;
};

extern const struct uncore_access pmux_uncore_msr, pmux_uncore_pci, pmux_uncore_mmio;

extern const struct uncore_platform pmux_uncore_nehalem, pmux_uncore_clarkdale;
extern const struct uncore_platform pmux_uncore_snb, pmux_uncore_snbep;
extern const struct uncore_platform pmux_uncore_later_xeon;

#endif /* PMUX_UNCORE_TABLES_H */
