// SPDX-License-Identifier: GPL-2.0
/* What CPUID does not tell about a processor's IBS. */
#include <asm/processor.h>

#include "ibs.h"

struct ibs_models {
	u8 family, first, last;
	u32 quirks;
};

/* Every row that matches counts. */
static const struct ibs_models models[] __initconst = {
	{ 0x10, 0x00, 0xff, IBS_NO_L2_MISS | IBS_STOP_IN_TWO_STEPS | IBS_NO_LVT_OFFSET },
	{ 0x12, 0x00, 0xff, IBS_NO_L2_MISS },
	{ 0x14, 0x00, 0xff, IBS_NO_L2_MISS },
	{ 0x15, 0x00, 0x2f, IBS_NO_L2_MISS },
	{ 0x15, 0x00, 0x1f, IBS_STICKY_TLB_BITS },
	{ 0x16, 0x00, 0xff, IBS_FETCH_NEEDS_EDGE | IBS_NO_RMT_NODE | IBS_NO_CACHE_HIT_STATE },
	/* Zen to Zen 2, and Hygon. */
	{ 0x17, 0x00, 0xff, IBS_FETCH_NEEDS_EDGE },
	{ 0x18, 0x00, 0xff, IBS_FETCH_NEEDS_EDGE },
	/* Zen 3. */
	{ 0x19, 0x00, 0x0f, IBS_NO_CACHE_HIT_STATE | IBS_EMPTY_FETCHES | IBS_WRONG_SOURCES },
	{ 0x19, 0x20, 0x5f, IBS_NO_CACHE_HIT_STATE },
	/* Zen 5. */
	{ 0x1a, 0x00, 0x4f, IBS_LDLAT_NEEDS_L3 },
	{ 0x1a, 0x60, 0x7f, IBS_LDLAT_NEEDS_L3 },
	{ 0x1a, 0xd0, 0xd7, IBS_LDLAT_NEEDS_L3 },
};

u32 __init pmux_ibs_find_quirks(void)
{
	const struct ibs_models *row;
	u32 quirks = 0;

	for (row = models; row < models + ARRAY_SIZE(models); row++) {
		if (boot_cpu_data.x86 == row->family &&
		    boot_cpu_data.x86_model >= row->first && boot_cpu_data.x86_model <= row->last)
			quirks |= row->quirks;
	}
	return quirks;
}
