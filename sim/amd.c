// SPDX-License-Identifier: GPL-2.0
/* The AMD processors that the model knows, and their CPUID. */
#include "qemu/osdep.h"
#include "amd.h"

#define LEAF_HIGHEST	0x80000000
#define LEAF_FEATURES	0x80000001
#define LEAF_IBS	0x8000001b

#define FAMILY_10H	(AMD_NORTHBRIDGE_LVT | AMD_ERRATUM_420)
#define MODERN		(AMD_SIX_COUNTERS | AMD_MISS_DETAIL)
#define MILAN_ERRATA	(AMD_ERRATUM_1197 | AMD_ERRATUM_1238 | AMD_ERRATUM_1293 | AMD_ERRATUM_1347)

static const struct amd_processor processors[] = {
	{ 0x10, 0x02, 0x02, 0,	     FAMILY_10H },
	{ 0x10, 0x04, 0x0a, 0x1f,    FAMILY_10H },
	{ 0x15, 0x00, 0x1f, 0xff,    AMD_SIX_COUNTERS | AMD_ERRATUM_718 },
	{ 0x15, 0x60, 0x7f, 0x7ff,   MODERN },
	{ 0x17, 0x30, 0x3f, 0x3ff,   MODERN | AMD_STICKY_FETCH_COUNT },
	{ 0x19, 0x00, 0x0f, 0x3ff,   MODERN | AMD_WRONG_HIT_STATE | MILAN_ERRATA },
	{ 0x19, 0x10, 0x1f, 0xbff,   MODERN },
	{ 0x1a, 0x00, 0x2f, 0x81bff, MODERN | AMD_ERRATUM_1606 },
};

struct amd_processor amd;

bool amd_identify(void)
{
	for (int i = 0; model_machine.amd && i < ARRAY_SIZE(processors); i++) {
		const struct amd_processor *row = &processors[i];

		if (row->family == model_machine.family &&
		    row->first_model <= model_machine.model &&
		    row->last_model >= model_machine.model) {
			amd = *row;
			return true;
		}
	}
	return false;
}

static void amd_cpuid(struct model_cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t regs[4])
{
	/* Past its own last leaf, QEMU answers as Intel does. */
	if (leaf > cpu->x86->env.cpuid_xlevel)
		memset(regs, 0, 4 * sizeof(*regs));

	switch (leaf) {
	case LEAF_HIGHEST:
		regs[0] = amd.ibs_caps ? MAX(regs[0], LEAF_IBS) : LEAF_IBS - 1;
		break;
	case LEAF_FEATURES:
		regs[2] |= CPUID_EXT3_EXTAPIC;
		regs[2] |= amd.ibs_off ? 0 : CPUID_EXT3_IBS;
		regs[2] |= amd_has(AMD_SIX_COUNTERS) ? CPUID_EXT3_PERFCORE : 0;
		break;
	case LEAF_IBS:
		regs[0] = amd.ibs_caps;
		break;
	}
}

static bool amd_set(const char *name, int cpu, uint64_t value)
{
	if (!strcmp(name, "ibs_off"))
		amd.ibs_off = value;
	else if (!strcmp(name, "ibs_caps"))
		amd.ibs_caps = value;
	else
		return false;
	return true;
}

static const struct model_part amd_part = {
	.probe	= amd_identify,
	.cpuid	= amd_cpuid,
	.set	= amd_set,
};

MODEL_PART(amd_part)
