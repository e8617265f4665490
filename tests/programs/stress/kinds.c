// SPDX-License-Identifier: GPL-2.0
/* What can happen on each machine, and what each event must make of it. */
#include <string.h>

#include "stress.h"

enum {
	READS, RFOS, FETCHES, BRANCHES, REPLACEMENTS, PENDING, OUTSTANDING, SPLIT_STORES,
	QMC_READS_0, QMC_READS_2, QMC_WRITES, QHL_READS,
	CAS_READS_0, CAS_READS_2, CAS_WRITES_1, ACTIVATES_0, ACTIVATES_3,
	PARTIAL_READS, FULL_WRITES, OCCUPANCY, FAST, SLOW, FLITS, CREDITS, HOME_READS, LOCKS, RING,
	CYCLES, OPS
};

#define TRAFFIC(request)	.traffic = { request, SIM_L3_HIT }
#define BOX(name, number, code, mask, ...)						\
	.uncore = { name, .index = number, .event = code, .umask = mask, .per_cycle = 1,	\
		    __VA_ARGS__ }

/* Traffic hits the L3, and so reaches none of the uncore events below. */
const struct signal signals[] = {
	[READS]		= { INTEL, CORE, TRAFFIC(SIM_DATA_READ) },
	[RFOS]		= { INTEL, CORE, TRAFFIC(SIM_RFO) },
	[FETCHES]	= { INTEL, CORE, TRAFFIC(SIM_IFETCH) },
	[BRANCHES]	= { INTEL, CORE, .core = { 0xc4, 0x00, 1 } },
	[REPLACEMENTS]	= { INTEL, CORE, .core = { 0x51, 0x01, 1 } },
	[PENDING]	= { SNB_EP, CORE, .core = { 0x48, 0x01, 1 } },
	[OUTSTANDING]	= { WESTMERE, CORE, .core = { 0x60, 0x01, 1 } },
	[SPLIT_STORES]	= { SNB_EP, CORE, .core = { 0xd0, 0x42, 1 } },

	[QMC_READS_0]	= { WESTMERE, UNCORE, BOX("uncore", 0, 0x2c, 0x01) },
	[QMC_READS_2]	= { WESTMERE, UNCORE, BOX("uncore", 0, 0x2c, 0x04) },
	[QMC_WRITES]	= { WESTMERE, UNCORE, BOX("uncore", 0, 0x2f, 0x02) },
	[QHL_READS]	= { WESTMERE, UNCORE, BOX("uncore", 0, 0x20, 0x10) },
	[CAS_READS_0]	= { SNB_EP, UNCORE, BOX("imc", 0, 0x04, 0x01) },
	[CAS_READS_2]	= { SNB_EP, UNCORE, BOX("imc", 2, 0x04, 0x01) },
	[CAS_WRITES_1]	= { SNB_EP, UNCORE, BOX("imc", 1, 0x04, 0x04) },
	[ACTIVATES_0]	= { SNB_EP, UNCORE, BOX("imc", 0, 0x01, 0x00) },
	[ACTIVATES_3]	= { SNB_EP, UNCORE, BOX("imc", 3, 0x01, 0x00) },
	[PARTIAL_READS]	= { SNB_EP, UNCORE, BOX("cbox", 0, 0x35, 0x01, .opcode = 0x187) },
	[FULL_WRITES]	= { SNB_EP, UNCORE, BOX("cbox", 0, 0x35, 0x01, .opcode = 0x18c) },
	[OCCUPANCY]	= { SNB_EP, UNCORE, BOX("cbox", 0, 0x36, 0x08) },
	[FAST]		= { SNB_EP, UNCORE, BOX("pcu", 0, 0x0b, 0x00, .frequency = 25) },
	[SLOW]		= { SNB_EP, UNCORE, BOX("pcu", 0, 0x0b, 0x00, .frequency = 15) },
	[FLITS]		= { SNB_EP, UNCORE, BOX("qpi", 1, 0x00, 0x02) },
	[CREDITS]	= { SNB_EP, UNCORE, BOX("r3qpi", 0, 0x13, 0x01) },
	[HOME_READS]	= { SNB_EP, UNCORE, BOX("ha", 0, 0x01, 0x01) },
	[LOCKS]		= { SNB_EP, UNCORE, BOX("ubox", 0, 0x44, 0x00) },
	[RING]		= { SNB_EP, UNCORE, BOX("r2pcie", 0, 0x07, 0x01) },

	/* Announced together, by one stream. */
	[CYCLES]	= { AMD, IBS },
	[OPS]		= { 0, IBS },
};

#define S(signal)	(1U << (signal))
#define CAS_READS	(S(CAS_READS_0) | S(CAS_READS_2))
#define QMC_READS	(S(QMC_READS_0) | S(QMC_READS_2))
#define KIND(where, group, text, set, ...)	\
	{ .machines = where, .family = group, .spec = text, .signals = set, __VA_ARGS__ }
#define DRIVEN(where, text, set)	KIND(where, UNCORE, text, set, .flags = ONLY_DRIVING)

/* Among them are events tied to one counter, to a shared register, and that leak. */
static struct kind kinds[] = {
	KIND(INTEL, CORE, "offcore/demand_data_rd,any_response/", S(READS)),
	KIND(INTEL, CORE, "offcore/demand_rfo,any_response/", S(RFOS)),
	KIND(INTEL, CORE, "offcore/event=0xbb,umask=1,demand_code_rd,any_response/", S(FETCHES)),
	KIND(INTEL, CORE, "offcore/demand_data_rd,demand_rfo,any_response/", S(READS) | S(RFOS)),
	KIND(INTEL, CORE, "offcore/dram_remote/", 0),
	KIND(INTEL, CORE, "offcore/event=0xc4/", S(BRANCHES)),
	KIND(INTEL, CORE, "offcore/event=0x51,umask=1/", S(REPLACEMENTS)),
	KIND(SNB_EP, CORE, "offcore/event=0x48,umask=1/", S(PENDING), .flags = CONSTRAINED),
	KIND(WESTMERE, CORE, "offcore/event=0x60,umask=1/", S(OUTSTANDING)),
	KIND(SNB_EP, CORE, "offcore/event=0xd0,umask=0x42/", S(SPLIT_STORES), .flags = CONSTRAINED),
	KIND(INTEL, CORE, "offcore/event=0x3c/", 0, .flags = UNKNOWN | CONSTRAINED),
	KIND(INTEL, CORE, "offcore/event=0xc0/", 0, .flags = UNKNOWN | CONSTRAINED),
	KIND(INTEL, CORE, "hardware/config=4/", S(BRANCHES)),
	KIND(AMD, IBS, "hardware/config=0/", 0, .flags = UNKNOWN),

	DRIVEN(WESTMERE, "uncore/cas_count_read/", QMC_READS),
	DRIVEN(WESTMERE, "uncore/dram_total/", QMC_READS | S(QMC_WRITES)),
	DRIVEN(WESTMERE, "uncore/event=0x2c,umask=4/", S(QMC_READS_2)),
	DRIVEN(WESTMERE, "uncore/qmc_writes_full_any/", S(QMC_WRITES)),
	DRIVEN(WESTMERE, "uncore/qhl_request_local_reads/", S(QHL_READS)),
	KIND(WESTMERE, UNCORE, "uncore/clockticks/", 0, .flags = UNKNOWN | ONLY_DRIVING),
	KIND(SNB_EP, UNCORE, "uncore/cas_count_read/", CAS_READS),
	KIND(SNB_EP, UNCORE, "uncore/cas_count_write/", S(CAS_WRITES_1)),
	KIND(SNB_EP, UNCORE, "uncore/dram_total/", CAS_READS | S(CAS_WRITES_1)),
	KIND(SNB_EP, UNCORE, "uncore/event=1/", S(ACTIVATES_0) | S(ACTIVATES_3)),
	KIND(SNB_EP, UNCORE, "uncore/clockticks/", 0, .flags = UNKNOWN),
	DRIVEN(SNB_EP, "uncore_imc_0/cas_count_read/", S(CAS_READS_0)),
	DRIVEN(SNB_EP, "uncore_imc_3/event=1/", S(ACTIVATES_3)),
	DRIVEN(SNB_EP, "uncore_cbox_0/event=0x35,umask=1,filter_opc=0x187/", S(PARTIAL_READS)),
	DRIVEN(SNB_EP, "uncore_cbox_0/event=0x35,umask=1,filter_opc=0x18c/", S(FULL_WRITES)),
	DRIVEN(SNB_EP, "uncore_cbox_0/event=0x36,umask=8/", S(OCCUPANCY)),
	DRIVEN(SNB_EP, "uncore_pcu/event=0xb,filter_band0=10/", S(FAST) | S(SLOW)),
	DRIVEN(SNB_EP, "uncore_pcu/event=0xb,filter_band0=20/", S(FAST)),
	DRIVEN(SNB_EP, "uncore_pcu/event=0xd,filter_band2=30/", 0),
	DRIVEN(SNB_EP, "uncore_qpi_1/event=0,umask=2/", S(FLITS)),
	DRIVEN(SNB_EP, "uncore_r3qpi_0/event=0x13,umask=1/", S(CREDITS)),
	DRIVEN(SNB_EP, "uncore_ha/event=1,umask=3/", S(HOME_READS)),
	DRIVEN(SNB_EP, "uncore_ubox/event=0x44/", S(LOCKS)),
	DRIVEN(SNB_EP, "uncore_r2pcie/event=7,umask=1/", S(RING)),

	KIND(AMD, IBS, "ibs/op_cycles/", S(CYCLES)),
	KIND(AMD, IBS, "ibs/op_uops/", S(OPS)),
	KIND(AMD, IBS, "ibs_op//", S(CYCLES), .flags = ONLY_DRIVING),
	KIND(AMD, IBS, "ibs_op/cnt_ctl,l3missonly/", S(OPS), .flags = ROUGH | ONLY_DRIVING),
	KIND(AMD, IBS, "ibs_fetch//", S(OPS), .flags = ROUGH | ONLY_DRIVING),
	KIND(AMD, IBS, "ibs_fetch/rand_en/", S(OPS), .flags = ROUGH | ONLY_DRIVING),
};

/* What must never open, whoever drives. */
static struct kind invalid_kinds[] = {
	KIND(INTEL, CORE, "offcore/offcore_response/", 0),
	KIND(INTEL, CORE, "offcore/demand_data_rd/", 0),
	KIND(INTEL, CORE, "offcore/event=0xc4,demand_rfo,any_response/", 0),
	KIND(INTEL, CORE, "offcore/demand_rfo,any_response,config2=0x100/", 0),
	KIND(INTEL, CORE, "offcore/config1=0x800000000001ff01/", 0),
	KIND(INTEL, CORE, "offcore/config=0x1000000c4/", 0),
	DRIVEN(WESTMERE, "uncore/cas_count_read,period=1000/", 0),
	DRIVEN(WESTMERE, "uncore/config=0x10000012c/", 0),
	KIND(SNB_EP, UNCORE, "uncore/cas_count_read/u", 0),
	KIND(SNB_EP, UNCORE, "uncore/cas_count_read,event=1/", 0),
	KIND(SNB_EP, UNCORE, "uncore/event=4,umask=3,config1=1/", 0),
	DRIVEN(SNB_EP, "uncore_cbox_0/event=0x35,umask=1/", 0),
	KIND(AMD, IBS, "ibs/op_cycles/", 0),
	KIND(AMD, IBS, "ibs/op_cycles,period=16/", 0),
	KIND(AMD, IBS, "ibs/config=0x20000,period=65536/", 0),
	KIND(AMD, IBS, "ibs/config1=128,period=65536/", 0),
};

static bool applies(const struct kind *kind)
{
	return kind->machines & setup.machine &&
	       (setup.mode & DRIVING || !(kind->flags & ONLY_DRIVING)) &&
	       !(kind->flags & CONSTRAINED && constraints_are_unsafe());
}

static void prepare(struct kind *kind, size_t count)
{
	for (; count--; kind++) {
		bool generic = !strncmp(kind->spec, "hardware/", 9);

		if (!applies(kind))
			continue;
		kind->attr = event_attr(kind->spec);
		kind->ours = generic ? setup.mode == STAND_IN && setup.machine != AMD :
				       setup.mode & DRIVING;
		if (kind->family == IBS && !kind->ours)
			kind->flags |= ROUGH;
		setup.families |= 1 << kind->family;
	}
}

void prepare_kinds(void)
{
	prepare(kinds, ARRAY_SIZE(kinds));
	prepare(invalid_kinds, ARRAY_SIZE(invalid_kinds));
}

enum family random_family(void)
{
	for (;;) {
		enum family family = below(FAMILIES);

		if (this_round.families & 1 << family)
			return family;
	}
}

static const struct kind *pick(const struct kind *table, size_t count, enum family family)
{
	for (;;) {
		const struct kind *kind = &table[below(count)];

		if (kind->family == family && applies(kind))
			return kind;
	}
}

const struct kind *random_kind(enum family family)
{
	return pick(kinds, ARRAY_SIZE(kinds), family);
}

const struct kind *random_invalid_kind(void)
{
	return pick(invalid_kinds, ARRAY_SIZE(invalid_kinds), random_family());
}

int random_signal(enum family family)
{
	for (;;) {
		int signal = below(ARRAY_SIZE(signals));

		if (signals[signal].family == family && signals[signal].machines & setup.machine)
			return signal;
	}
}
