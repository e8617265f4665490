// SPDX-License-Identifier: GPL-2.0
/*
 * The uncore of the Sandy Bridge client. The MSR boxes are in Intel SDM volume 3B,
 * 18.9.6; the memory controller is as in Linux's uncore_snb.c.
 */
#include "uncore_tables.h"

static const struct pmux_format msr_formats[] = {
	{ "event",		PMUX_CONFIG,	UNCORE_EVENT },
	{ "umask",		PMUX_CONFIG,	UNCORE_UMASK },
	{ "edge",		PMUX_CONFIG,	UNCORE_EDGE },
	{ "inv",		PMUX_CONFIG,	UNCORE_INVERT },
	{ "cmask",		PMUX_CONFIG,	UNCORE_THRESHOLD5 },
	{}
};

static const struct uncore_rule msr_rules[] = {
	{ UNCORE_INVERT, UNCORE_THRESHOLD5, "inv acts on the comparison with cmask; add cmask=1" },
	{}
};

/*
 * The socket has one fixed counter, which every box can read. Intel's sources call
 * bits 3:0 of the global control interrupt targets or CBo selects: set, both are right.
 */
#define MSR_BOX								\
	.access		= &pmux_uncore_msr,				\
	.counters	= 2,						\
	.width		= 44,						\
	.select_spacing	= 1,						\
	.counter_spacing = 1,						\
	.gate		= { 0x391, .set = BIT_ULL(29) | GENMASK_ULL(3, 0) }, \
	.clock		= { 0x394, .set = UNCORE_ENABLE },		\
	.clock_counter	= 0x395,					\
	.clock_width	= 48,						\
	.shares_switches = true,					\
	.max_clock	= 3900 * MEGA,					\
	.formats	= msr_formats,					\
	.rules		= msr_rules

static const struct pmux_alias cbox_aliases[] = {
	UNCORE_CLOCK_ALIAS,
	{}
};

static const struct uncore_type cbox = {
	MSR_BOX,
	.name		= "cbox",
	.boxes		= 4,
	.one_per_core	= true,
	.select		= 0x700,
	.counter	= 0x706,
	.box_spacing	= 0x10,
	.max_step	= 1,
	.aliases	= cbox_aliases,
};

static const struct uncore_constraint arb_constraints[] = {
	{ 0x80, 0x80, 0x1 },
	{ 0x83, 0x83, 0x1 },
	{}
};

static const struct uncore_type arb = {
	MSR_BOX,
	.name		= "arb",
	.boxes		= 1,
	.select		= 0x3b2,
	.counter	= 0x3b0,
	/* Not documented. The tracker is taken to be no deeper. */
	.max_step	= 32,
	.constraints	= arb_constraints,
};

static const struct pmux_format imc_formats[] = {
	{ "event", PMUX_CONFIG, UNCORE_EVENT },
	{}
};

static const struct pmux_alias imc_aliases[] = {
	UNCORE_MIB_ALIAS("data_reads", "event=0x01"),
	UNCORE_MIB_ALIAS("data_writes", "event=0x02"),
	UNCORE_MIB_ALIAS("gt_requests", "event=0x03"),
	UNCORE_MIB_ALIAS("ia_requests", "event=0x04"),
	UNCORE_MIB_ALIAS("io_requests", "event=0x05"),
	{}
};

static const struct uncore_type imc = {
	.name		= "imc",
	.access		= &pmux_uncore_mmio,
	.boxes		= 1,
	.width		= 32,
	.free_running	= { [1] = 0x5050, 0x5054, 0x5040, 0x5044, 0x5048 },
	/* Lines a second on two channels of DDR3-2133. */
	.max_clock	= 534 * MEGA,
	.max_step	= 1,
	.formats	= imc_formats,
	.aliases	= imc_aliases,
};

static const struct uncore_type *const others[] = { &cbox, &arb, NULL };

const struct uncore_platform pmux_uncore_snb = {
	.name		= "Sandy Bridge",
	.memory		= &imc,
	.dram_read	= 0x01,
	.dram_write	= 0x02,
	.others		= others,
};
