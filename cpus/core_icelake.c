// SPDX-License-Identifier: GPL-2.0
/* Ice Lake and Sapphire Rapids cores, which we front. From Intel's event lists. */
#include "core_model.h"

static const struct core_extra_reg icelake_extra_regs[] = {
	{ CORE_CODE(0xb7, 0x01), MSR_OFFCORE_RSP_0, 0x3fffffbfff, CORE_OFFCORE },
	{ CORE_CODE(0xbb, 0x01), MSR_OFFCORE_RSP_1, 0x3fffffbfff, CORE_OFFCORE },
	{ CORE_CODE(0xcd, 0x01), MSR_PEBS_LD_LAT_THRESHOLD, 0xffff, CORE_LOAD_LATENCY },
	{ CORE_CODE(0xc6, 0x01), MSR_PEBS_FRONTEND, 0x7fff17, CORE_FRONT_END },
	{}
};

static const struct core_extra_reg sapphirerapids_extra_regs[] = {
	{ CORE_CODE(0x2a, 0x01), MSR_OFFCORE_RSP_0, 0x3fffffffff, CORE_OFFCORE },
	{ CORE_CODE(0x2b, 0x01), MSR_OFFCORE_RSP_1, 0x3fffffffff, CORE_OFFCORE },
	{ CORE_CODE(0xcd, 0x01), MSR_PEBS_LD_LAT_THRESHOLD, 0xffff, CORE_LOAD_LATENCY },
	{ CORE_CODE(0xc6, 0x01), MSR_PEBS_FRONTEND, 0x7fff1f, CORE_FRONT_END },
	{ CORE_CODE(0xad, 0x40), MSR_PEBS_FRONTEND, 0x7, CORE_FRONT_END },
	{ CORE_CODE(0xc2, 0x04), MSR_PEBS_FRONTEND, 0x8, CORE_FRONT_END },
	{}
};

static const struct core_offcore offcore = {
	.names = {
		CORE_SNOOPING_NAMES, [6] = "pf_code_rd", [9] = "pf_llc_code_rd",
		[10] = "pf_l1d_and_sw", [11] = "streaming_stores", [26] = "local_dram",
		[27] = "other_cluster", [28] = "remote_hop1", [29] = "remote_hop2",
	},
	CORE_SNOOPING_FIELDS,
	/* The other cluster is on this socket. */
	.dram_local	= GENMASK_ULL(27, 26) | CORE_NOT_FORWARDED,
	.dram_remote	= GENMASK_ULL(29, 28) | CORE_NOT_FORWARDED,
	.hitm		= CORE_ANY_HITM,
};

const struct core_model pmux_icelake = {
	"Ice Lake", icelake_extra_regs, &offcore, .one_socket = true,
};

const struct core_model pmux_icelake_sp = { "Ice Lake-SP", icelake_extra_regs, &offcore };

const struct core_model pmux_sapphirerapids = {
	"Sapphire Rapids", sapphirerapids_extra_regs, &offcore,
};
