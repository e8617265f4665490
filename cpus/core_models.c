// SPDX-License-Identifier: GPL-2.0
/* Which tables each Intel model number gets. */
#include <asm/cpu_device_id.h>

#include "core_model.h"

#define MODEL(number, tables)	X86_MATCH_VENDOR_FAM_MODEL(INTEL, 6, number, &pmux_##tables)

static const struct x86_cpu_id models[] = {
	MODEL(0x1a, nehalem),
	MODEL(0x1e, nehalem),
	MODEL(0x1f, nehalem_client),
	MODEL(0x2e, nehalem),
	MODEL(0x25, westmere),
	MODEL(0x2c, westmere_ep),
	MODEL(0x2f, westmere_ex),
	MODEL(0x2a, sandybridge),
	MODEL(0x2d, sandybridge_ep),
	MODEL(0x3a, ivybridge),
	MODEL(0x3e, ivybridge_ep),
	MODEL(0x3c, haswell),
	MODEL(0x45, haswell),
	MODEL(0x46, haswell),
	MODEL(0x3f, haswell_ep),
	MODEL(0x3d, broadwell),
	MODEL(0x47, broadwell),
	MODEL(0x56, broadwell),
	MODEL(0x4f, broadwell_ep),
	MODEL(0x4e, skylake),
	MODEL(0x5e, skylake),
	MODEL(0x8e, skylake),
	MODEL(0x9e, skylake),
	MODEL(0xa5, skylake),
	MODEL(0xa6, skylake),
	MODEL(0x55, skylake_sp),
	MODEL(0x7d, icelake),
	MODEL(0x7e, icelake),
	MODEL(0x6a, icelake_sp),
	MODEL(0x6c, icelake_sp),
	MODEL(0x8f, sapphirerapids),
	MODEL(0xcf, sapphirerapids),
	{}
};

const struct core_model *pmux_core_find_model(void)
{
	const struct x86_cpu_id *id = x86_match_cpu(models);

	return id ? (const struct core_model *)id->driver_data : NULL;
}
