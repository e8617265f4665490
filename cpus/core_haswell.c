// SPDX-License-Identifier: GPL-2.0
/* Haswell and Broadwell cores, which we front. From Intel's event lists. */
#include "core_model.h"

static const struct core_offcore haswell_offcore = {
	.names = {
		CORE_SNOOPING_NAMES, CORE_SNB_REQUEST_NAMES, CORE_HOP_NAMES, [22] = "local_dram",
	},
	CORE_SNOOPING_FIELDS,
	.dram_local	= BIT_ULL(22) | CORE_NOT_FORWARDED,
	.dram_remote	= GENMASK_ULL(29, 23) | CORE_NOT_FORWARDED,
	.hitm		= CORE_ANY_HITM,
};

static const struct core_offcore broadwell_offcore = {
	.names = {
		CORE_SNOOPING_NAMES, CORE_SNB_REQUEST_NAMES, CORE_HOP_NAMES, [26] = "local_dram",
	},
	CORE_SNOOPING_FIELDS,
	CORE_BROADWELL_ALIASES,
};

const struct core_model pmux_haswell = {
	"Haswell", pmux_sandybridge_ep_extra_regs, &haswell_offcore, .one_socket = true,
};

const struct core_model pmux_haswell_ep = {
	"Haswell-EP", pmux_sandybridge_ep_extra_regs, &haswell_offcore,
};

const struct core_model pmux_broadwell = {
	"Broadwell", pmux_sandybridge_ep_extra_regs, &broadwell_offcore, .one_socket = true,
};

const struct core_model pmux_broadwell_ep = {
	"Broadwell-EP", pmux_sandybridge_ep_extra_regs, &broadwell_offcore,
};
