// SPDX-License-Identifier: GPL-2.0
/* The uncore of Nehalem and Westmere, other than EX: one box. Intel SDM volume 3B, 18.8.2. */
#include "uncore_tables.h"

#define MATCH_ADDRESS	GENMASK_ULL(39, 3)
#define MATCH_OPCODE	GENMASK_ULL(47, 40)
#define MATCH_MODE	GENMASK_ULL(63, 61)

static const struct pmux_format formats[] = {
	{ "event",		PMUX_CONFIG,	UNCORE_EVENT },
	{ "umask",		PMUX_CONFIG,	UNCORE_UMASK },
	{ "edge",		PMUX_CONFIG,	UNCORE_EDGE },
	{ "inv",		PMUX_CONFIG,	UNCORE_INVERT },
	{ "cmask",		PMUX_CONFIG,	UNCORE_THRESHOLD8 },
	/* From bit 0, so that the value is the physical address itself. */
	{ "filter_addr",	PMUX_CONFIG1,	GENMASK_ULL(39, 0) },
	{ "filter_opc",		PMUX_CONFIG1,	MATCH_OPCODE },
	{ "filter_mode",	PMUX_CONFIG1,	MATCH_MODE },
	{}
};

/* The memory controller has a umask bit for each of three channels. Bit 3 is another event. */
static const struct pmux_alias aliases[] = {
	UNCORE_CLOCK_ALIAS,
	{ "qmc_normal_reads_any",	"event=0x2c,umask=0x07" },
	{ "qmc_writes_full_any",	"event=0x2f,umask=0x07" },
	{ "qhl_request_ioh_reads",	"event=0x20,umask=0x01" },
	{ "qhl_request_ioh_writes",	"event=0x20,umask=0x02" },
	{ "qhl_request_remote_reads",	"event=0x20,umask=0x04" },
	{ "qhl_request_remote_writes",	"event=0x20,umask=0x08" },
	{ "qhl_request_local_reads",	"event=0x20,umask=0x10" },
	{ "qhl_request_local_writes",	"event=0x20,umask=0x20" },
	{}
};

static const struct uncore_rule rules[] = {
	{ UNCORE_INVERT, UNCORE_THRESHOLD8, "inv acts on the comparison with cmask; add cmask=1" },
	{}
};

static const struct uncore_filter filters[] = {
	{ 0x35, 0x35, .word = PMUX_CONFIG1, .field = MATCH_ADDRESS },
	{ 0x35, 0x35, .word = PMUX_CONFIG1, .field = MATCH_OPCODE },
	{ 0x35, 0x35, .word = PMUX_CONFIG1, .field = MATCH_MODE,
	  .undefined = BIT(3) | BIT(5) | BIT(7),
	  .cure = "set filter_mode to 4 (address), 2 (opcode), 6 (either) or 1 (both)" },
	{}
};

static const struct uncore_type box = {
	.access		= &pmux_uncore_msr,
	.boxes		= 1,
	.counters	= 8,
	.width		= 48,
	.select		= 0x3c0,
	.select_spacing	= 1,
	.counter	= 0x3b0,
	.counter_spacing = 1,
	.filter_regs	= { 0x396 },
	.gate		= { 0x391, .set = BIT_ULL(32) | GENMASK_ULL(7, 0) },
	.clock		= { 0x395, .set = BIT_ULL(0) },
	.clock_counter	= 0x394,
	.clock_width	= 48,
	.max_clock	= 3200 * MEGA,
	/* Not documented. No queue that an occupancy event watches is taken to be deeper. */
	.max_step	= 64,
	.formats	= formats,
	.aliases	= aliases,
	.rules		= rules,
	.filters	= filters,
};

const struct uncore_platform pmux_uncore_nehalem = {
	.name		= "Nehalem or Westmere",
	.memory		= &box,
	.dram_read	= 0x072c,
	.dram_write	= 0x072f,
};

/* Clarkdale and Arrandale, whose memory controller is on another die. */
const struct uncore_platform pmux_uncore_clarkdale = {
	.name		= "Westmere client",
	.memory		= &box,
};
