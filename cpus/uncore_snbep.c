// SPDX-License-Identifier: GPL-2.0
/*
 * The uncore of Sandy Bridge-EP: Intel's Xeon E5-2600 uncore guide, 327043, and its
 * event list, Jaketown_uncore.json. Where those and Linux's uncore_snbep.c differ on
 * which counters an event can use, the stricter holds.
 */
#include "uncore_tables.h"

#define RING_CLOCK	(3900 * MEGA)

#define EVENT9		(UNCORE_EVENT | UNCORE_NINTH_BIT)

/* A box control's other bits are commands, and reserved in some boxes. */
#define FREEZE_ENABLE	BIT_ULL(16)
#define BOX_CONTROL(reg) { reg, .clear = ~FREEZE_ENABLE }

#define MSR_BOX						\
	.access		= &pmux_uncore_msr,		\
	.select_spacing	= 1,				\
	.counter_spacing = 1

#define PCI_BOX						\
	.access		= &pmux_uncore_pci,		\
	.select		= 0xd8,				\
	.select_spacing	= 4,				\
	.counter	= 0xa0,				\
	.counter_spacing = 8,				\
	.gate		= BOX_CONTROL(0xf4),		\
	.rules		= rules

#define NEEDS_THRESHOLD(bits)							\
	{ UNCORE_EDGE | UNCORE_INVERT, bits,					\
	  "edge and inv act on the comparison with thresh; add thresh=1" }

static const struct uncore_rule rules[] = {
	NEEDS_THRESHOLD(UNCORE_THRESHOLD8),
	{}
};

static const struct pmux_format plain_formats[] = {
	{ "event",		PMUX_CONFIG,	UNCORE_EVENT },
	{ "umask",		PMUX_CONFIG,	UNCORE_UMASK },
	{ "edge",		PMUX_CONFIG,	UNCORE_EDGE },
	{ "inv",		PMUX_CONFIG,	UNCORE_INVERT },
	{ "thresh",		PMUX_CONFIG,	UNCORE_THRESHOLD8 },
	{}
};

/* UBox: interrupts and system configuration */

static const struct pmux_format ubox_formats[] = {
	{ "event",		PMUX_CONFIG,	EVENT9 },
	{ "umask",		PMUX_CONFIG,	UNCORE_UMASK },
	{ "edge",		PMUX_CONFIG,	UNCORE_EDGE },
	{ "inv",		PMUX_CONFIG,	UNCORE_INVERT },
	{ "thresh",		PMUX_CONFIG,	UNCORE_THRESHOLD5 },
	{}
};

static const struct uncore_type ubox = {
	MSR_BOX,
	.name		= "ubox",
	.boxes		= 1,
	.counters	= 2,
	.width		= 44,
	.select		= 0xc10,
	.counter	= 0xc16,
	.clock		= { 0xc08, .set = UNCORE_ENABLE },
	.clock_counter	= 0xc09,
	/* The guide says both 44 and 48. Differences modulo the smaller suit either. */
	.clock_width	= 44,
	.max_clock	= RING_CLOCK,
	.max_step	= 1,
	.formats	= ubox_formats,
	.rules		= rules,
};

/* CBo: a slice of the last-level cache */

#define CBOX_BY_THREAD	BIT_ULL(19)
#define CBOX_BY_OPCODE	BIT_ULL(8)
#define CBOX_BY_NODE	BIT_ULL(14)

#define CBOX_THREAD	GENMASK_ULL(4, 0)
#define CBOX_NODES	GENMASK_ULL(17, 10)
#define CBOX_STATES	GENMASK_ULL(22, 18)
#define CBOX_OPCODE	GENMASK_ULL(31, 23)

static const struct pmux_format cbox_formats[] = {
	{ "event",		PMUX_CONFIG,	UNCORE_EVENT },
	{ "umask",		PMUX_CONFIG,	UNCORE_UMASK },
	{ "edge",		PMUX_CONFIG,	UNCORE_EDGE },
	{ "inv",		PMUX_CONFIG,	UNCORE_INVERT },
	{ "thresh",		PMUX_CONFIG,	UNCORE_THRESHOLD8 },
	{ "tid_en",		PMUX_CONFIG,	CBOX_BY_THREAD },
	{ "filter_tid",		PMUX_CONFIG1,	CBOX_THREAD },
	{ "filter_nid",		PMUX_CONFIG1,	CBOX_NODES },
	{ "filter_state",	PMUX_CONFIG1,	CBOX_STATES },
	{ "filter_opc",		PMUX_CONFIG1,	CBOX_OPCODE },
	{}
};

static const struct uncore_constraint cbox_constraints[] = {
	{ 0x01, 0x01, 0x1 },
	{ 0x02, 0x07, 0x3 },
	{ 0x09, 0x09, 0x3 },
	{ 0x11, 0x11, 0x1 },
	{ 0x12, 0x14, 0x3 },
	{ 0x1b, 0x1e, 0xc },
	{ 0x1f, 0x1f, 0xe },
	{ 0x21, 0x21, 0x3 },
	{ 0x23, 0x23, 0x3 },
	{ 0x31, 0x35, 0x3 },
	{ 0x36, 0x36, 0x1 },
	{ 0x37, 0x39, 0x3 },
	{ 0x3b, 0x3b, 0x1 },
	{}
};

static const struct uncore_filter cbox_filters[] = {
	{ 0x00, 0xff, CBOX_BY_THREAD, PMUX_CONFIG1, CBOX_THREAD },
	{ 0x34, 0x37, CBOX_BY_NODE, PMUX_CONFIG1, CBOX_NODES,
	  .cure = "set filter_nid, which has a bit for each node" },
	{ 0x34, 0x34, 0, PMUX_CONFIG1, CBOX_STATES, .if_zero = 0x1f },
	{ 0x35, 0x36, CBOX_BY_OPCODE, PMUX_CONFIG1, CBOX_OPCODE,
	  .cure = "set filter_opc, to 0x182 for demand reads" },
	{}
};

static const struct uncore_type cbox = {
	MSR_BOX,
	.name		= "cbox",
	.boxes		= 8,
	.one_per_core	= true,
	.counters	= 4,
	.width		= 44,
	.select		= 0xd10,
	.counter	= 0xd16,
	.box_spacing	= 0x20,
	.filter_regs	= { 0xd14 },
	.gate		= BOX_CONTROL(0xd04),
	.max_clock	= RING_CLOCK,
	.max_step	= 20,
	.formats	= cbox_formats,
	.constraints	= cbox_constraints,
	.rules		= rules,
	.filters	= cbox_filters,
};

/* PCU: power control */

#define PCU_OCCUPANCY	BIT_ULL(7)
#define PCU_OCC_INVERT	BIT_ULL(30)
#define PCU_OCC_EDGE	BIT_ULL(31)
#define PCU_BAND(n)	(0xffULL << 8 * (n))

static const struct pmux_format pcu_formats[] = {
	{ "event",		PMUX_CONFIG,	EVENT9 },
	{ "occ_sel",		PMUX_CONFIG,	GENMASK_ULL(15, 14) },
	{ "edge",		PMUX_CONFIG,	UNCORE_EDGE },
	{ "inv",		PMUX_CONFIG,	UNCORE_INVERT },
	{ "thresh",		PMUX_CONFIG,	UNCORE_THRESHOLD5 },
	{ "occ_invert",		PMUX_CONFIG,	PCU_OCC_INVERT },
	{ "occ_edge",		PMUX_CONFIG,	PCU_OCC_EDGE },
	{ "filter_band0",	PMUX_CONFIG1,	PCU_BAND(0) },
	{ "filter_band1",	PMUX_CONFIG1,	PCU_BAND(1) },
	{ "filter_band2",	PMUX_CONFIG1,	PCU_BAND(2) },
	{ "filter_band3",	PMUX_CONFIG1,	PCU_BAND(3) },
	{}
};

static const struct uncore_rule pcu_rules[] = {
	NEEDS_THRESHOLD(UNCORE_THRESHOLD5),
	{ PCU_OCC_INVERT | PCU_OCC_EDGE, PCU_OCCUPANCY,
	  "occ_edge and occ_invert act on occupancy; use them with event=0x80" },
	{}
};

/* The bands are alike. Band 0 is given out last, because the demotion events need that one. */
static const struct uncore_filter pcu_filters[] = {
	{ 0x0e, 0x0e, 0, PMUX_CONFIG1, PCU_BAND(3), .choices = 0xf },
	{ 0x0d, 0x0d, 0, PMUX_CONFIG1, PCU_BAND(2), .choices = 0xf },
	{ 0x0c, 0x0c, 0, PMUX_CONFIG1, PCU_BAND(1), .choices = 0xf },
	{ 0x0b, 0x0b, 0, PMUX_CONFIG1, PCU_BAND(0), .choices = 0xf },
	{ 0x1e, 0x25, 0, PMUX_CONFIG1, PCU_BAND(0), .choices = 0x8 },
	{}
};

static const struct uncore_type pcu = {
	MSR_BOX,
	.name		= "pcu",
	.boxes		= 1,
	.counters	= 4,
	.width		= 48,
	.select		= 0xc30,
	.counter	= 0xc36,
	.filter_regs	= { 0xc34 },
	.gate		= BOX_CONTROL(0xc24),
	.max_clock	= 800 * MEGA,
	.max_step	= 8,
	.formats	= pcu_formats,
	.rules		= pcu_rules,
	.filters	= pcu_filters,
};

/* HA: the home agent */

static const struct pmux_format ha_formats[] = {
	{ "event",		PMUX_CONFIG,	UNCORE_EVENT },
	{ "umask",		PMUX_CONFIG,	UNCORE_UMASK },
	{ "edge",		PMUX_CONFIG,	UNCORE_EDGE },
	{ "inv",		PMUX_CONFIG,	UNCORE_INVERT },
	{ "thresh",		PMUX_CONFIG,	UNCORE_THRESHOLD8 },
	/* From bit 0, so that the value is the physical address itself. */
	{ "filter_addr",	PMUX_CONFIG1,	GENMASK_ULL(45, 0) },
	{ "filter_opc",		PMUX_CONFIG2,	GENMASK_ULL(5, 0) },
	{}
};

static const struct uncore_filter ha_filters[] = {
	{ 0x20, 0x20, 0, PMUX_CONFIG1, GENMASK_ULL(31, 6), .reg = 0 },
	{ 0x20, 0x20, 0, PMUX_CONFIG1, GENMASK_ULL(45, 32), .reg = 1, .shift = 32 },
	{ 0x20, 0x20, 0, PMUX_CONFIG2, GENMASK_ULL(5, 0), .reg = 2 },
	{}
};

static const struct uncore_type ha = {
	PCI_BOX,
	.name		= "ha",
	.boxes		= 1,
	.devices	= { { 0x3c46 } },
	.counters	= 4,
	.width		= 48,
	.filter_regs	= { 0x40, 0x44, 0x48 },
	.max_clock	= RING_CLOCK,
	.max_step	= 4,
	.formats	= ha_formats,
	.filters	= ha_filters,
};

/* IMC: a channel of the memory controller */

static const struct pmux_alias imc_aliases[] = {
	UNCORE_CLOCK_ALIAS,
	UNCORE_MIB_ALIAS("cas_count_read", "event=0x04,umask=0x03"),
	UNCORE_MIB_ALIAS("cas_count_write", "event=0x04,umask=0x0c"),
	{}
};

/* A line's burst keeps the data bus for four cycles. */
static const struct uncore_constraint imc_constraints[] = {
	{ 0x04, 0x04, 0xf, .cycles_apart = 4 },
	{}
};

#define IMC_EVENTS					\
	.name		= "imc",			\
	.counters	= 4,				\
	.clock_counter	= 0xd0,				\
	.max_step	= 32,				\
	.formats	= plain_formats

#define DRAM_EVENTS					\
	.dram_read	= 0x0304,			\
	.dram_write	= 0x0c04,			\
	.dram_total	= 0x0f04

static const struct uncore_type imc = {
	PCI_BOX,
	IMC_EVENTS,
	.boxes		= 4,
	.devices	= { { 0x3cb0 }, { 0x3cb1 }, { 0x3cb4 }, { 0x3cb5 } },
	.width		= 48,
	.clock		= { 0xf0, .set = UNCORE_ENABLE },
	.clock_width	= 48,
	.max_clock	= 800 * MEGA,
	.aliases	= imc_aliases,
	.constraints	= imc_constraints,
};

/* QPI: a link to another socket */

/* The bits that exist in the two halves of a match or a mask. */
#define QPI_PACKET0	(BIT_ULL(31) | GENMASK_ULL(17, 3))
#define QPI_PACKET1	(GENMASK_ULL(51, 48) | GENMASK_ULL(35, 32))

static const struct pmux_format qpi_formats[] = {
	{ "event",		PMUX_CONFIG,	EVENT9 },
	{ "umask",		PMUX_CONFIG,	UNCORE_UMASK },
	{ "edge",		PMUX_CONFIG,	UNCORE_EDGE },
	{ "inv",		PMUX_CONFIG,	UNCORE_INVERT },
	{ "thresh",		PMUX_CONFIG,	UNCORE_THRESHOLD8 },
	{ "match0",		PMUX_CONFIG1,	GENMASK_ULL(31, 0) },
	{ "match1",		PMUX_CONFIG1,	GENMASK_ULL(63, 32) },
	{ "match_vnw",		PMUX_CONFIG1,	GENMASK_ULL(4, 3) },
	{ "match_opc",		PMUX_CONFIG1,	GENMASK_ULL(8, 5) },
	{ "match_mc",		PMUX_CONFIG1,	GENMASK_ULL(12, 9) },
	{ "match_dnid",		PMUX_CONFIG1,	GENMASK_ULL(17, 13) },
	{ "match_rnid4",	PMUX_CONFIG1,	BIT_ULL(31) },
	{ "match_rnid30",	PMUX_CONFIG1,	GENMASK_ULL(35, 32) },
	{ "match_rds",		PMUX_CONFIG1,	GENMASK_ULL(51, 48) },
	{ "mask0",		PMUX_CONFIG2,	GENMASK_ULL(31, 0) },
	{ "mask1",		PMUX_CONFIG2,	GENMASK_ULL(63, 32) },
	{ "mask_vnw",		PMUX_CONFIG2,	GENMASK_ULL(4, 3) },
	{ "mask_opc",		PMUX_CONFIG2,	GENMASK_ULL(8, 5) },
	{ "mask_mc",		PMUX_CONFIG2,	GENMASK_ULL(12, 9) },
	{ "mask_dnid",		PMUX_CONFIG2,	GENMASK_ULL(17, 13) },
	{ "mask_rnid4",		PMUX_CONFIG2,	BIT_ULL(31) },
	{ "mask_rnid30",	PMUX_CONFIG2,	GENMASK_ULL(35, 32) },
	{ "mask_rds",		PMUX_CONFIG2,	GENMASK_ULL(51, 48) },
	{}
};

static const struct pmux_alias qpi_aliases[] = {
	{ "clockticks",		"event=0x14" },
	{ "txl_flits_active",	"event=0x00,umask=0x06" },
	{ "drs_data",		"event=0x102,umask=0x08" },
	{ "ncb_data",		"event=0x103,umask=0x04" },
	{}
};

static const struct uncore_filter qpi_filters[] = {
	{ 0x138, 0x138, 0, PMUX_CONFIG1, QPI_PACKET0, .reg = 0 },
	{ 0x138, 0x138, 0, PMUX_CONFIG1, QPI_PACKET1, .reg = 1, .shift = 32 },
	{ 0x138, 0x138, 0, PMUX_CONFIG2, QPI_PACKET0, .reg = 2 },
	{ 0x138, 0x138, 0, PMUX_CONFIG2, QPI_PACKET1, .reg = 3, .shift = 32 },
	{}
};

static const struct uncore_type qpi = {
	PCI_BOX,
	.name		= "qpi",
	.boxes		= 2,
	.devices	= { { 0x3c41, 0x3c86 }, { 0x3c42, 0x3c96 } },
	.counters	= 4,
	.width		= 48,
	.filter_regs	= { UNCORE_COMPANION | 0x228, UNCORE_COMPANION | 0x22c,
			    UNCORE_COMPANION | 0x238, UNCORE_COMPANION | 0x23c },
	.max_clock	= 1000 * MEGA,
	.max_step	= 128,
	.formats	= qpi_formats,
	.aliases	= qpi_aliases,
	.filters	= qpi_filters,
};

/* R2PCIe and R3QPI: where the ring meets PCI Express and QPI */

static const struct uncore_constraint r2pcie_constraints[] = {
	{ 0x10, 0x11, 0x3 },
	{ 0x12, 0x12, 0x1 },
	{ 0x23, 0x25, 0x1 },
	{ 0x26, 0x26, 0x3 },
	{ 0x32, 0x34, 0x3 },
	{}
};

static const struct uncore_type r2pcie = {
	PCI_BOX,
	.name		= "r2pcie",
	.boxes		= 1,
	.devices	= { { 0x3c43 } },
	.counters	= 4,
	.width		= 44,
	.max_clock	= RING_CLOCK,
	.max_step	= 1,
	.formats	= plain_formats,
	.constraints	= r2pcie_constraints,
};

static const struct uncore_constraint r3qpi_constraints[] = {
	{ 0x10, 0x12, 0x3 },
	{ 0x13, 0x13, 0x1 },
	{ 0x20, 0x26, 0x3 },
	{ 0x28, 0x34, 0x3 },
	{ 0x36, 0x39, 0x3 },
	{}
};

static const struct uncore_type r3qpi = {
	PCI_BOX,
	.name		= "r3qpi",
	.boxes		= 2,
	.devices	= { { 0x3c44 }, { 0x3c45 } },
	.counters	= 3,
	.width		= 44,
	.max_clock	= RING_CLOCK,
	.max_step	= 32,
	.formats	= plain_formats,
	.constraints	= r3qpi_constraints,
};

static const struct uncore_type *const others[] = {
	&ubox, &cbox, &pcu, &ha, &qpi, &r2pcie, &r3qpi, NULL
};

const struct uncore_platform pmux_uncore_snbep = {
	DRAM_EVENTS,
	.name		= "Sandy Bridge-EP",
	.memory		= &imc,
	.others		= others,
	.topology_device = 0x3ce0,
};

/* Later Xeons kept the channels' events and terms. With no access, they can only be fronted. */
static const struct uncore_type later_imc = {
	IMC_EVENTS,
	.boxes		= 8,
	.max_clock	= 1600 * MEGA,
	.rules		= rules,
};

const struct uncore_platform pmux_uncore_later_xeon = {
	DRAM_EVENTS,
	.name		= "Ivy Bridge-EP to Skylake-SP",
	.memory		= &later_imc,
};
