// SPDX-License-Identifier: GPL-2.0
/*
 * The uncore of each CPU. Sources: Intel's SDM volume 3B for Nehalem and the
 * client, its Xeon E5-2600 uncore guide (327043) and event lists for Sandy
 * Bridge-EP, and Linux's uncore_snbep.c for the later Xeons.
 */
#include "qemu/osdep.h"
#include "uncore.h"

#define MHZ		1000000ULL
#define RING_HZ		(2000 * MHZ)
#define TOP_RING_HZ	(3900 * MHZ)
#define DRAM_HZ		(800 * MHZ)

#define SELECT_COMMON	(SELECT_EVENT | SELECT_EDGE | SELECT_ENABLE | SELECT_INVERT)
#define SELECT_FULL	(SELECT_COMMON | SELECT_UMASK | SELECT_THRESHOLD8)

#define CLOCK_EVENT(code)	.has_clock_event = true, .clock_event = (code)

#define TYPES(...)		((const struct uncore_type *const[]){ __VA_ARGS__, NULL })
#define CONSTRAINTS(...)	((const struct uncore_constraint[]){ __VA_ARGS__, {} })

/* Nehalem and Westmere */

static const struct uncore_type nehalem_box = {
	"uncore", SPACE_MSR, .boxes = 1, .counters = 8, .width = 48,
	.select = 0x3c0, .counter = 0x3b0,
	.select_valid = SELECT_FULL | SELECT_RESET | SELECT_PMI,
	.fixed_select = 0x395, .fixed_counter = 0x394,
	.fixed_valid = BIT(0) | BIT(2), .fixed_enable = BIT(0),
	.enable_per_counter = true,
	.hz = RING_HZ, .top_rate = 64 * 3200 * MHZ,
	.filter = { { 0x396, BITS(47, 3) | BITS(63, 61) } },
	.refine = nehalem_refine, .sees = nehalem_sees,
};

static const struct uncore_generation nehalem = {
	.types = TYPES(&nehalem_box),
	.first_global = 0x391, .last_global = 0x396,
	.global_valid = BITS(7, 0) | BIT_ULL(32) | BITS(51, 48) | BIT_ULL(63),
	.status_valid = BITS(7, 0) | BIT_ULL(32) | BIT_ULL(61) | BIT_ULL(63),
	.status_clear_msr = true,
	.traffic = nehalem_traffic,
};

/* Sandy Bridge client */

#define CLIENT_SELECT	(SELECT_COMMON | SELECT_UMASK | SELECT_THRESHOLD5 | SELECT_PMI)

static const struct uncore_type client_cbo = {
	"cbox", SPACE_MSR, .boxes = 4, .counters = 2, .width = 44, .per_core = true,
	.select = 0x700, .counter = 0x706, .stride = 0x10,
	.select_valid = CLIENT_SELECT, .status_bit = BIT(3),
	.hz = RING_HZ, .top_rate = TOP_RING_HZ,
	.sees = client_cbo_sees,
};

static const struct uncore_type client_arb = {
	"arb", SPACE_MSR, .boxes = 1, .counters = 2, .width = 44,
	.select = 0x3b2, .counter = 0x3b0,
	.select_valid = CLIENT_SELECT, .status_bit = BIT(1),
	.hz = RING_HZ, .top_rate = 32 * TOP_RING_HZ,
	.constraints = CONSTRAINTS({ 0x80, 0x80, 0x1, .unless_threshold = true },
				   { 0x83, 0x83, 0x1 }),
};

static const struct uncore_type client_clock = {
	"clock", SPACE_MSR, .boxes = 1,
	.fixed_select = 0x394, .fixed_counter = 0x395,
	.fixed_valid = SELECT_ENABLE | SELECT_PMI, .fixed_enable = SELECT_ENABLE,
	.status_bit = BIT(0),
	.hz = RING_HZ,
};

static const struct uncore_type client_imc = {
	"imc", SPACE_MMIO, .boxes = 1, .counters = 5, .width = 32,
	.free_running = (const uint32_t[]){ 0x5050, 0x5054, 0x5040, 0x5044, 0x5048 },
	.top_rate = 533 * MHZ,		/* 34.1 GB/s */
};

static const struct uncore_generation client = {
	.types = TYPES(&client_cbo, &client_arb, &client_clock, &client_imc),
	.first_global = 0x391, .last_global = 0x396,
	.global_valid = BITS(4, 0) | BITS(31, 29),
	.status_valid = BIT(0) | BIT(1) | BIT(3),
	.host_bridge = true,
	.traffic = client_traffic,
};

/* Sandy Bridge-EP */

static const struct uncore_type ep_ubox = {
	"ubox", SPACE_MSR, .boxes = 1, .counters = 2, .width = 44,
	.select = 0xc10, .counter = 0xc16,
	.select_valid = SELECT_COMMON | SELECT_UMASK | SELECT_THRESHOLD5 | SELECT_NINTH,
	.needs_threshold = true,
	.fixed_select = 0xc08, .fixed_counter = 0xc09, .fixed_width_varies = true,
	.fixed_valid = SELECT_ENABLE, .fixed_enable = SELECT_ENABLE,
	.hz = RING_HZ, .top_rate = TOP_RING_HZ,
};

static const struct uncore_type ep_cbo = {
	"cbox", SPACE_MSR, .boxes = 8, .counters = 4, .width = 44, .per_core = true,
	.control = 0xd04, .select = 0xd10, .counter = 0xd16, .stride = 0x20,
	.select_valid = SELECT_FULL | SELECT_RESET | SELECT_THREAD,
	.needs_threshold = true,
	.hz = RING_HZ, .top_rate = 20 * TOP_RING_HZ, CLOCK_EVENT(0x00),
	.constraints = CONSTRAINTS({ 0x01, 0x01, 0x1 }, { 0x02, 0x07, 0x3 }, { 0x09, 0x09, 0x3 },
				   { 0x11, 0x11, 0x1 }, { 0x12, 0x14, 0x3 }, { 0x1b, 0x1e, 0xc },
				   { 0x1f, 0x1f, 0xe }, { 0x21, 0x21, 0x3 }, { 0x23, 0x23, 0x3 },
				   { 0x31, 0x35, 0x3 }, { 0x36, 0x36, 0x1 }, { 0x37, 0x39, 0x3 },
				   { 0x3b, 0x3b, 0x1 }),
	.filter = { { 0xd14, BITS(4, 0) | BITS(31, 10) } },
	.refine = cbo_refine, .sees = cbo_sees,
};

static const struct uncore_type ep_pcu = {
	"pcu", SPACE_MSR, .boxes = 1, .counters = 4, .width = 48,
	.control = 0xc24, .select = 0xc30, .counter = 0xc36, .residency = 0x3fc,
	.select_valid = SELECT_COMMON | BITS(15, 14) | SELECT_RESET | SELECT_NINTH |
			SELECT_THRESHOLD5 | BITS(31, 30),
	.needs_threshold = true,
	.hz = 800 * MHZ, .top_rate = 8 * 800 * MHZ, CLOCK_EVENT(0x00),
	.filter = { { 0xc34, BITS(31, 0) } },
	.refine = pcu_refine, .sees = pcu_sees,
};

#define PCI_REGISTERS	.control = 0xf4, .select = 0xd8, .counter = 0xa0

#define IMC_REGISTERS								\
	.counters = 4, .width = 48, PCI_REGISTERS,				\
	.fixed_select = 0xf0, .fixed_counter = 0xd0,				\
	.fixed_valid = SELECT_ENABLE | BIT(19), .fixed_enable = SELECT_ENABLE,	\
	.fixed_reset = BIT(19),							\
	.hz = DRAM_HZ, .top_rate = 32 * DRAM_HZ, .cas_rate = DRAM_HZ / 4, CLOCK_EVENT(0x00)

static const struct uncore_type ep_ha = {
	"ha", SPACE_PCI, .boxes = 1, .counters = 4, .width = 48, PCI_REGISTERS,
	.select_valid = SELECT_FULL, .no_box_reset = true, .needs_threshold = true,
	.hz = RING_HZ, .top_rate = 4 * TOP_RING_HZ, CLOCK_EVENT(0x00),
	.filter = { { 0x40, BITS(31, 6) }, { 0x44, BITS(13, 0) }, { 0x48, BITS(5, 0) } },
	.refine = ha_refine, .sees = ha_sees,
};

static const struct uncore_type ep_imc = {
	"imc", SPACE_PCI, .boxes = 4, IMC_REGISTERS,
	.select_valid = SELECT_FULL, .no_box_reset = true, .needs_threshold = true,
};

#define QPI_MATCH0	(BITS(17, 3) | BIT_ULL(31))
#define QPI_MATCH1	(BITS(3, 0) | BITS(19, 16))

static const struct uncore_type ep_qpi = {
	"qpi", SPACE_PCI, .boxes = 2, .counters = 4, .width = 48, PCI_REGISTERS,
	.select_valid = SELECT_FULL | SELECT_RESET | SELECT_NINTH, .needs_threshold = true,
	.hz = 1000 * MHZ, .top_rate = 128 * 1000 * MHZ, CLOCK_EVENT(0x14),
	.filter = { { 0x228, QPI_MATCH0 }, { 0x22c, QPI_MATCH1 },
		    { 0x238, QPI_MATCH0 }, { 0x23c, QPI_MATCH1 } },
	.filter_apart = true, .refine = qpi_refine, .sees = qpi_sees,
};

static const struct uncore_type ep_r2pcie = {
	"r2pcie", SPACE_PCI, .boxes = 1, .counters = 4, .width = 44, PCI_REGISTERS,
	.select_valid = SELECT_FULL, .needs_threshold = true,
	.hz = RING_HZ, .top_rate = TOP_RING_HZ, CLOCK_EVENT(0x01),
	.constraints = CONSTRAINTS({ 0x10, 0x11, 0x3 }, { 0x12, 0x12, 0x1 }, { 0x23, 0x25, 0x1 },
				   { 0x26, 0x26, 0x3 }, { 0x32, 0x34, 0x3 }),
};

static const struct uncore_type ep_r3qpi = {
	"r3qpi", SPACE_PCI, .boxes = 2, .counters = 3, .width = 44, PCI_REGISTERS,
	.select_valid = SELECT_FULL, .needs_threshold = true,
	.hz = RING_HZ, .top_rate = 32 * TOP_RING_HZ, CLOCK_EVENT(0x01),
	.constraints = CONSTRAINTS({ 0x10, 0x12, 0x3 }, { 0x13, 0x13, 0x1 }, { 0x20, 0x26, 0x3 },
				   { 0x28, 0x34, 0x3 }, { 0x36, 0x39, 0x3 }),
};

static const struct uncore_function ep_functions[] = {
	{ FUNCTION_BOX, "qpi", 0, 0x3c41, 0x08, 2 },
	{ FUNCTION_FILTER, "qpi", 0, 0x3c86, 0x08, 6 },
	{ FUNCTION_BOX, "qpi", 1, 0x3c42, 0x09, 2 },
	{ FUNCTION_FILTER, "qpi", 1, 0x3c96, 0x09, 6 },
	{ FUNCTION_TOPOLOGY, "topology", 0, 0x3ce0, 0x0b, 0 },
	{ FUNCTION_BOX, "ha", 0, 0x3c46, 0x0e, 1 },
	{ FUNCTION_BOX, "imc", 0, 0x3cb0, 0x10, 0 },
	{ FUNCTION_BOX, "imc", 1, 0x3cb1, 0x10, 1 },
	{ FUNCTION_BOX, "imc", 2, 0x3cb4, 0x10, 4 },
	{ FUNCTION_BOX, "imc", 3, 0x3cb5, 0x10, 5 },
	{ FUNCTION_BOX, "r2pcie", 0, 0x3c43, 0x13, 1 },
	{ FUNCTION_BOX, "r3qpi", 0, 0x3c44, 0x13, 5 },
	{ FUNCTION_BOX, "r3qpi", 1, 0x3c45, 0x13, 6 },
	{}
};

static const struct uncore_generation snb_ep = {
	.types = TYPES(&ep_ubox, &ep_cbo, &ep_pcu, &ep_ha, &ep_imc, &ep_qpi, &ep_r2pcie, &ep_r3qpi),
	.functions = ep_functions,
	.node_id = 0x40, .node_map = 0x54,
	.traffic = snb_ep_traffic,
};

/*
 * Later Xeons: the memory controllers, and the MSR boxes that Linux initialises
 * at load. It binds the channels by device id alone, except on Skylake-SP.
 */

#define PLAIN_BOX(name, count, box_control, first_select, first_counter, step)		\
	(&(const struct uncore_type){							\
		name, SPACE_MSR, .boxes = (count), .counters = 4, .width = 48,		\
		.control = (box_control), .select = (first_select),			\
		.counter = (first_counter), .stride = (step),				\
		.select_valid = BITS(63, 0), .hz = RING_HZ,				\
	})

#define HASWELL_CBOS(n)	PLAIN_BOX("cbox", n, 0xe00, 0xe01, 0xe08, 0x10)
#define HASWELL_PCU	PLAIN_BOX("pcu", 1, 0x710, 0x711, 0x717, 0)
#define HASWELL_SBOX	PLAIN_BOX("sbox", 4, 0x720, 0x721, 0x726, 0xa)

static const struct uncore_type xeon_imc = {
	"imc", SPACE_PCI, .boxes = 8, IMC_REGISTERS, .select_valid = SELECT_FULL | SELECT_RESET,
};

static const struct uncore_function ivb_ep_functions[] = {
	{ FUNCTION_TOPOLOGY, "topology", 0, 0x0e1e, 0x0b, 0 },
	{ FUNCTION_BOX, "imc", 0, 0x0eb4, 0x10, 4 },
	{ FUNCTION_BOX, "imc", 1, 0x0eb5, 0x10, 5 },
	{ FUNCTION_BOX, "imc", 2, 0x0eb0, 0x10, 0 },
	{ FUNCTION_BOX, "imc", 3, 0x0eb1, 0x10, 1 },
	{ FUNCTION_BOX, "imc", 4, 0x0ef4, 0x1e, 4 },
	{ FUNCTION_BOX, "imc", 5, 0x0ef5, 0x1e, 5 },
	{ FUNCTION_BOX, "imc", 6, 0x0ef0, 0x1e, 0 },
	{ FUNCTION_BOX, "imc", 7, 0x0ef1, 0x1e, 1 },
	{}
};

static const struct uncore_generation ivb_ep = {
	.types = TYPES(&xeon_imc, PLAIN_BOX("cbox", 15, 0xd04, 0xd10, 0xd16, 0x20),
		       PLAIN_BOX("pcu", 1, 0xc24, 0xc30, 0xc36, 0)),
	.functions = ivb_ep_functions,
	.node_id = 0x40, .node_map = 0x54,
	.traffic = xeon_traffic,
};

static const struct uncore_function hsw_ep_functions[] = {
	{ FUNCTION_TOPOLOGY, "topology", 0, 0x1e, 0x10, 5 },
	{ FUNCTION_BOX, "imc", 0, 0xb0, 0x14, 0 },
	{ FUNCTION_BOX, "imc", 1, 0xb1, 0x14, 1 },
	{ FUNCTION_BOX, "imc", 2, 0xb4, 0x15, 0 },
	{ FUNCTION_BOX, "imc", 3, 0xb5, 0x15, 1 },
	{ FUNCTION_BOX, "imc", 4, 0xd0, 0x17, 0 },
	{ FUNCTION_BOX, "imc", 5, 0xd1, 0x17, 1 },
	{ FUNCTION_BOX, "imc", 6, 0xd4, 0x18, 0 },
	{ FUNCTION_BOX, "imc", 7, 0xd5, 0x18, 1 },
	{}
};

static const struct uncore_generation hsw_ep = {
	.types = TYPES(&xeon_imc, HASWELL_CBOS(18), HASWELL_PCU, HASWELL_SBOX),
	.functions = hsw_ep_functions, .first_id = 0x2f00,
	.node_id = 0x40, .node_map = 0x54,
	.traffic = xeon_traffic,
};

static const struct uncore_generation bdw_ep = {
	.types = TYPES(&xeon_imc, HASWELL_CBOS(24), HASWELL_PCU, HASWELL_SBOX),
	.functions = hsw_ep_functions, .first_id = 0x6f00,
	.node_id = 0x40, .node_map = 0x54,
	.traffic = xeon_traffic,
};

static const struct uncore_type skx_imc = {
	"imc", SPACE_PCI, .boxes = 6, IMC_REGISTERS, .select_valid = SELECT_FULL | SELECT_RESET,
};

static const struct uncore_type skx_irp = {
	"irp", SPACE_MSR, .boxes = 6, .counters = 2, .width = 48,
	.control = 0xa58, .select = 0xa5b, .counter = 0xa59, .stride = 0x20,
	.select_valid = BITS(63, 0), .hz = RING_HZ,
};

static const struct uncore_function skx_functions[] = {
	{ FUNCTION_TOPOLOGY, "topology", 0, 0x2014, 0x08, 0 },
	{ FUNCTION_BOX, "imc", 0, 0x2042, 0x0a, 2 },
	{ FUNCTION_BOX, "imc", 1, 0x2046, 0x0a, 6 },
	{ FUNCTION_BOX, "imc", 2, 0x204a, 0x0b, 2 },
	{ FUNCTION_BOX, "imc", 3, 0x2042, 0x0c, 2 },
	{ FUNCTION_BOX, "imc", 4, 0x2046, 0x0c, 6 },
	{ FUNCTION_BOX, "imc", 5, 0x204a, 0x0d, 2 },
	{ FUNCTION_CBO_MASK, NULL, 0, 0x2083, 0x1e, 3 },
	{}
};

static const struct uncore_generation skx = {
	.types = TYPES(&skx_imc, PLAIN_BOX("cha", 28, 0xe00, 0xe01, 0xe08, 0x10), HASWELL_PCU,
		       PLAIN_BOX("iio", 6, 0xa40, 0xa48, 0xa41, 0x20), &skx_irp),
	.functions = skx_functions,
	.first_global = 0x300, .last_global = 0x300, .bus_number_msr = 0x300,
	.node_id = 0xc0, .node_map = 0xd4,
	.traffic = xeon_traffic,
};

const struct uncore_cpu uncore_cpus[] = {
	{ 0x1a, 3, &nehalem },
	{ 0x1e, 2, &nehalem },
	{ 0x1f, 2, &nehalem },
	{ 0x25, 0, &nehalem },
	{ 0x2c, 3, &nehalem },
	{ 0x2a, 2, &client },
	{ 0x2d, 4, &snb_ep },
	{ 0x3e, 8, &ivb_ep },
	{ 0x3f, 8, &hsw_ep },
	{ 0x4f, 8, &bdw_ep },
	{ 0x55, 6, &skx },
	{}
};
