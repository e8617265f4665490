// SPDX-License-Identifier: GPL-2.0
/* Skylake cores, to Comet Lake and Cascade Lake, which we front. From Intel's event lists. */
#include "core_model.h"

#define SPL_HIT	BIT_ULL(30)

static const struct core_extra_reg extra_regs[] = {
	{ CORE_CODE(0xb7, 0x01), MSR_OFFCORE_RSP_0, 0x3fffff8fff, CORE_OFFCORE },
	{ CORE_CODE(0xbb, 0x01), MSR_OFFCORE_RSP_1, 0x3fffff8fff, CORE_OFFCORE },
	{ CORE_CODE(0xcd, 0x01), MSR_PEBS_LD_LAT_THRESHOLD, 0xffff, CORE_LOAD_LATENCY },
	{ CORE_CODE(0xc6, 0x01), MSR_PEBS_FRONTEND, 0x7fff17, CORE_FRONT_END },
	{}
};

static const struct core_offcore offcore = {
	.names = {
		CORE_SNOOPING_NAMES, CORE_HOP_NAMES, [10] = "pf_l1d_and_sw", [22] = "l4_hit",
		[26] = "local_dram", [30] = "spl_hit",
	},
	.requests	= GENMASK_ULL(15, 0),
	.responses	= BIT_ULL(16),
	.suppliers	= CORE_SUPPLIERS,
	/* libpfm4 uses this bit as a supplier, and Intel's events in place of a snoop bit. */
	.snoops		= CORE_SNOOPS | SPL_HIT,
	CORE_BROADWELL_ALIASES,
};

const struct core_model pmux_skylake = { "Skylake", extra_regs, &offcore, .one_socket = true };
const struct core_model pmux_skylake_sp = { "Skylake-SP", extra_regs, &offcore };
