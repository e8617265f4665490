// SPDX-License-Identifier: GPL-2.0
/* What can be asked of IBS on this CPU: the terms, and the checks at open. */
#include <linux/bitfield.h>
#include <asm/tsc.h>

#include "ibs.h"

/* LdLatThrsh counts in these cycles, from 1. */
#define LDLAT_STEP	128
#define LDLAT_MOST	2048

#define MEMORY_SAMPLES	(PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)

static const struct ibs_term {
	enum ibs_kind kind;
	/* The capability that it needs, and the first processor to have that. */
	u32 cap;
	const char *since;
	struct pmux_format format;
} terms[] = {
	{ IBS_OP, IBS_CAPS_OPCNT, "family 10h revision C",
	  { "cnt_ctl", PMUX_CONFIG, IBS_OP_CNT_CTL } },
	{ IBS_OP, IBS_CAPS_ZEN4, "Zen 4", { "l3missonly", PMUX_CONFIG, IBS_OP_L3MISSONLY } },
	{ IBS_OP, IBS_CAPS_OPLDLAT, "Zen 5", { "ldlat", PMUX_CONFIG1, IBS_TERM_LDLAT } },
	{ IBS_OP, 0, NULL, { "swfilt", PMUX_CONFIG2, IBS_TERM_SWFILT } },
	{ IBS_FETCH, 0, NULL, { "rand_en", PMUX_CONFIG, IBS_FETCH_RAND_EN } },
	{ IBS_FETCH, IBS_CAPS_ZEN4, "Zen 4", { "l3missonly", PMUX_CONFIG, IBS_FETCH_L3MISSONLY } },
	{ IBS_FETCH, 0, NULL, { "swfilt", PMUX_CONFIG2, IBS_TERM_SWFILT } },
};

/* Files in caps/ that hold a 1. perf's decoder looks for all but the last. */
static const struct ibs_cap_file {
	enum ibs_kind kind;
	u32 cap;
	const char *name;
} cap_files[] = {
	{ IBS_FETCH,	IBS_CAPS_ZEN4,		"zen4_ibs_extensions" },
	{ IBS_OP,	IBS_CAPS_ZEN4,		"zen4_ibs_extensions" },
	{ IBS_OP,	IBS_CAPS_OPLDLAT,	"ldlat" },
	{ IBS_OP,	IBS_CAPS_OPDTLBPGSIZE,	"dtlb_pgsize" },
	{ IBS_OP,	IBS_CAPS_BRNTRGT,	"branch_target" },
};

static bool has_term(const struct ibs_term *term)
{
	return (pmux_ibs.caps & term->cap) == term->cap;
}

void __init pmux_ibs_describe_engines(void)
{
	struct ibs_engine *fetch = &pmux_ibs.engines[IBS_FETCH];
	struct ibs_engine *op = &pmux_ibs.engines[IBS_OP];
	int formats[IBS_KINDS] = {};
	const struct ibs_term *term;

	op->name = "ibs_op";
	op->l3_miss_only = IBS_OP_L3MISSONLY;
	op->max_count = IBS_OP_MAX_CNT;
	if (pmux_ibs.caps & IBS_CAPS_OPCNTEXT)
		op->max_count |= IBS_OP_MAX_CNT_EXT_MASK;
	op->shortest = IBS_OP_RANDOM_START + IBS_STEP;
	op->longest = ibs_from_max_count(op->max_count);

	fetch->name = "ibs_fetch";
	fetch->l3_miss_only = IBS_FETCH_L3MISSONLY;
	fetch->max_count = IBS_FETCH_MAX_CNT;
	fetch->shortest = IBS_STEP;
	fetch->longest = ibs_from_max_count(fetch->max_count);

	for (term = terms; term < terms + ARRAY_SIZE(terms); term++) {
		if (has_term(term))
			pmux_ibs.engines[term->kind].formats[formats[term->kind]++] = term->format;
	}
}

struct pmux_sysfs *__init pmux_ibs_sysfs(struct device *dev, enum ibs_kind kind)
{
	const struct ibs_engine *engine = &pmux_ibs.engines[kind];
	struct pmux_sysfs *sysfs = pmux_sysfs_new(dev);
	const struct ibs_cap_file *file;

	pmux_sysfs_add_formats(sysfs, engine->formats);
	pmux_sysfs_add_text(sysfs, PMUX_CAPS, "min_period", "%u", engine->shortest);
	pmux_sysfs_add_text(sysfs, PMUX_CAPS, "max_count", "%u", engine->longest);
	for (file = cap_files; file < cap_files + ARRAY_SIZE(cap_files); file++) {
		if (file->kind == kind && pmux_ibs.caps & file->cap)
			pmux_sysfs_add_text(sysfs, PMUX_CAPS, file->name, "1");
	}
	return sysfs;
}

static int check_terms(const struct perf_event *event, enum ibs_kind kind)
{
	const struct ibs_engine *engine = &pmux_ibs.engines[kind];
	const struct perf_event_attr *attr = &event->attr;
	u64 words[PMUX_WORDS] = { attr->config & ~engine->max_count, attr->config1, attr->config2 };
	const struct ibs_term *term;

	for (term = terms; term < terms + ARRAY_SIZE(terms); term++) {
		if (term->kind != kind || !(words[term->format.word] & term->format.mask))
			continue;
		if (!has_term(term))
			return pmux_refuse(event, -EINVAL,
					   "this CPU has no %s, which came with %s; drop it",
					   term->format.name, term->since);
		words[term->format.word] &= ~term->format.mask;
	}
	if (words[PMUX_CONFIG] | words[PMUX_CONFIG1] | words[PMUX_CONFIG2])
		return pmux_refuse(event, -EINVAL,
				   "reserved bits are set (config %#llx, config1 %#llx, config2 %#llx); use the terms in format/",
				   words[PMUX_CONFIG], words[PMUX_CONFIG1], words[PMUX_CONFIG2]);
	if (attr->config1 && (attr->config1 < LDLAT_STEP || attr->config1 > LDLAT_MOST))
		return pmux_refuse(event, -EINVAL, "ldlat must be from %d to %d, or 0 for none",
				   LDLAT_STEP, LDLAT_MOST);
	return pmux_check_high_config(event);
}

static bool is_selective(const struct perf_event *event, const struct ibs_engine *engine)
{
	return event->attr.config & engine->l3_miss_only || event->attr.config1;
}

static int check_range(const struct perf_event *event, const struct ibs_engine *engine, u64 period)
{
	if (period < engine->shortest)
		return pmux_refuse(event, -EINVAL, "the period must be at least %u",
				   engine->shortest);
	if (period > engine->longest && is_selective(event, engine))
		return pmux_refuse(event, -EINVAL,
				   "with l3missonly or ldlat the period must be at most %u",
				   engine->longest);
	return 0;
}

/* Leave the period in one place and form, in which an inherited event passes too. */
static int settle_period(struct perf_event *event, const struct ibs_engine *engine)
{
	struct perf_event_attr *attr = &event->attr;
	u64 in_config = ibs_from_max_count(attr->config & engine->max_count);

	if (in_config && (attr->freq || attr->sample_period))
		return pmux_refuse(event, -EINVAL,
				   "the period is given twice; clear MaxCnt in config");
	if (!in_config && !attr->sample_period)
		return pmux_refuse(event, -EINVAL,
				   "IBS only samples; use perf record, or give a period");
	if (attr->freq)
		return 0;

	attr->config &= ~engine->max_count;
	attr->sample_period = in_config ?: round_down(attr->sample_period, IBS_STEP);
	event->hw.sample_period = attr->sample_period;
	return check_range(event, engine, attr->sample_period);
}

static int check_group(struct perf_event *event, const struct ibs_engine *engine)
{
	struct perf_event *leader = event->group_leader, *sibling;
	bool taken;

	if (leader == event)
		return 0;
	taken = leader->pmu->type == engine->type;
	for_each_sibling_event(sibling, leader)
		taken |= sibling->pmu->type == engine->type;
	if (taken)
		return pmux_refuse(event, -EINVAL,
				   "a CPU has one %s engine; take the second event out of the group",
				   engine->name);
	return 0;
}

/* The checks that hold whoever drives. */
int pmux_ibs_check_request(struct perf_event *event, enum ibs_kind kind)
{
	const struct ibs_engine *engine = &pmux_ibs.engines[kind];

	if (has_branch_stack(event))
		return pmux_refuse(event, -EOPNOTSUPP, "IBS has no branch stack; drop -b or -j");
	return check_terms(event, kind) ?: settle_period(event, engine) ?:
	       check_group(event, engine) ?: pmux_check_excludes(event);
}

int pmux_ibs_check_period(struct perf_event *event, u64 period)
{
	if (event->attr.freq)
		return 0;
	if (!IS_ALIGNED(period, IBS_STEP))
		return pmux_refuse(event, -EINVAL, "a new period must be a multiple of %d",
				   IBS_STEP);
	return check_range(event, ibs_engine_of(event), period);
}

static u64 latency_filter(u64 latency)
{
	if (!latency)
		return 0;
	return IBS_OP_LDLAT_EN | FIELD_PREP(IBS_OP_LDLAT_THRSH, latency / LDLAT_STEP - 1) |
	       (pmux_ibs.quirks & IBS_LDLAT_NEEDS_L3 ? IBS_OP_L3MISSONLY : 0);
}

static bool may_see_physical(const struct perf_event *event)
{
	/* An inherited event is set up by the task that it measures, not by its owner. */
	if (event->parent)
		return event->parent->hw.flags & IBS_EVENT_PHYSICAL;
	return !perf_allow_kernel();
}

void pmux_ibs_set_up_event(struct perf_event *event, enum ibs_kind kind)
{
	const struct perf_event_attr *attr = &event->attr;
	struct hw_perf_event *hw = &event->hw;

	hw->idx = kind;
	hw->config = attr->config | latency_filter(attr->config1);

	if (is_selective(event, ibs_engine_of(event)))
		hw->flags |= IBS_EVENT_SELECTIVE | IBS_EVENT_BLIND;
	if (kind == IBS_OP && !(pmux_ibs.caps & IBS_CAPS_RDWROPCNT))
		hw->flags |= IBS_EVENT_BLIND;
	if (hw->flags & IBS_EVENT_BLIND || attr->exclude_user || attr->exclude_kernel)
		hw->flags |= IBS_EVENT_ESTIMATED;
	if (attr->sample_type & PERF_SAMPLE_RAW ||
	    (kind == IBS_OP && (attr->sample_type & MEMORY_SAMPLES || attr->config1)))
		hw->flags |= IBS_EVENT_DETAILED;
	if (attr->sample_type & (PERF_SAMPLE_RAW | PERF_SAMPLE_PHYS_ADDR) &&
	    may_see_physical(event))
		hw->flags |= IBS_EVENT_PHYSICAL;

	/* A first guess, of an op a cycle and a fetch every eight. */
	if (attr->freq)
		hw->sample_period = div64_u64((u64)tsc_khz * MSEC_PER_SEC,
					      attr->sample_freq * (kind == IBS_OP ? 1 : 8));
	local64_set(&hw->period_left, 0);
}
