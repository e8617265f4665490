// SPDX-License-Identifier: GPL-2.0
/* The terms and aliases of "offcore", and of "cpu" when we stand in for it. */
#include "core.h"
#include "pmux_sysfs.h"

/* The aliases count demand reads and reads for ownership. */
#define ALIAS_REQUESTS	(BIT(0) | BIT(1))

static const struct pmux_format selector_terms[] = {
	{ "event",	PMUX_CONFIG, SELECT_EVENT },
	{ "umask",	PMUX_CONFIG, SELECT_UMASK },
	{ "edge",	PMUX_CONFIG, SELECT_EDGE },
	{ "inv",	PMUX_CONFIG, SELECT_INVERT },
	{ "cmask",	PMUX_CONFIG, SELECT_CMASK },
	{}
};

/* As wide as in the kernel's driver, so that a reserved bit reaches us and is named. */
static const struct pmux_format extra_terms[CORE_EXTRA_KINDS] = {
	[CORE_OFFCORE]		= { "offcore_rsp",	PMUX_CONFIG1, GENMASK_ULL(63, 0) },
	[CORE_LOAD_LATENCY]	= { "ldlat",		PMUX_CONFIG1, GENMASK_ULL(15, 0) },
	[CORE_FRONT_END]	= { "frontend",		PMUX_CONFIG1, GENMASK_ULL(23, 0) },
};

static struct pmux_sysfs *common_sysfs(struct device *dev)
{
	struct pmux_sysfs *sysfs = pmux_sysfs_new(dev);
	const struct core_extra_reg *reg;
	unsigned long kinds = 0;

	pmux_sysfs_add_formats(sysfs, selector_terms);
	if (pmux_core.any_thread)
		pmux_sysfs_add_format(sysfs, "any", PMUX_CONFIG, SELECT_ANY_THREAD);
	for (reg = pmux_core.model->extra_regs; reg->code; reg++) {
		const struct pmux_format *term = &extra_terms[reg->kind];

		if (!__test_and_set_bit(reg->kind, &kinds))
			pmux_sysfs_add_format(sysfs, term->name, term->word, term->mask);
	}
	return sysfs;
}

struct pmux_sysfs *pmux_core_cpu_sysfs(struct device *dev)
{
	struct pmux_sysfs *sysfs = common_sysfs(dev);

	pmux_sysfs_add_text(sysfs, PMUX_CAPS, "max_precise", "0");
	return sysfs;
}

static void add_bit_terms(struct device *dev, struct pmux_sysfs *sysfs)
{
	const struct core_offcore *offcore = pmux_core.model->offcore;
	int bit;

	for (bit = 0; bit < CORE_OFFCORE_BITS; bit++) {
		const char *name = offcore->names[bit];

		if (!(pmux_core.model->extra_regs[0].valid & BIT_ULL(bit)))
			continue;
		/* Intel uses some bits only as parts of larger masks, with no name. */
		if (!name)
			name = devm_kasprintf(dev, GFP_KERNEL, "%s_%d", offcore->requests &
					      BIT_ULL(bit) ? "request" : "supplier", bit);
		pmux_sysfs_add_format(sysfs, name, PMUX_CONFIG1, BIT_ULL(bit));
	}
	/* Before Sandy Bridge this is eight bits, and a bare term would set only the lowest. */
	if (!offcore->suppliers)
		pmux_sysfs_add_format(sysfs, "any_response", PMUX_CONFIG2, TERM_ANY_RESPONSE);
}

static void add_alias(struct pmux_sysfs *sysfs, const char *name, u64 response)
{
	const struct core_extra_reg *reg = &pmux_core.model->extra_regs[0];

	if (response)
		pmux_sysfs_add_text(sysfs, PMUX_EVENTS, name,
				    "event=%#x,umask=%#x,offcore_rsp=%#llx",
				    reg->code & 0xff, reg->code >> 8,
				    (ALIAS_REQUESTS | response) & reg->valid);
}

struct pmux_sysfs *pmux_core_offcore_sysfs(struct device *dev)
{
	const struct core_offcore *offcore = pmux_core.model->offcore;
	struct pmux_sysfs *sysfs = common_sysfs(dev);

	/* A term, not an alias: perf would add an alias to its own event of that name. */
	pmux_sysfs_add_format(sysfs, "offcore_response", PMUX_CONFIG2, TERM_OFFCORE_RESPONSE);
	add_bit_terms(dev, sysfs);

	add_alias(sysfs, "dram_local", offcore->dram_local);
	add_alias(sysfs, "dram_remote", pmux_core.model->one_socket ? 0 : offcore->dram_remote);
	add_alias(sysfs, "hitm", offcore->hitm);
	return sysfs;
}
