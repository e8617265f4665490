// SPDX-License-Identifier: GPL-2.0
/* The fetch and op engines: their control registers, counting, tagging and filters. */
#include "qemu/osdep.h"
#include "ibs.h"

#define CTL_MAX_COUNT		0xffff
#define COUNT_SHIFT		4

#define FETCH_RANDOM		BIT_ULL(57)
#define FETCH_L2_MISS		BIT_ULL(58)
#define FETCH_ZEN4		MAKE_64BIT_MASK(59, 3)

#define OP_L3_MISS_ONLY		BIT_ULL(16)
#define OP_COUNT_OPS		BIT_ULL(19)
#define OP_MAX_COUNT_HIGH	MAKE_64BIT_MASK(20, 7)
#define OP_COUNT_LOW		MAKE_64BIT_MASK(32, 20)
#define OP_COUNT_HIGH		MAKE_64BIT_MASK(52, 7)
#define OP_LATENCY_THRESHOLD	MAKE_64BIT_MASK(59, 4)
#define OP_LATENCY_FILTER	BIT_ULL(63)
#define OP_LATENCY_STEP		128
#define OP_MIN_PERIOD		0x90

static const struct layout {
	const char *name;
	enum ibs_register ctl;
	uint64_t enable, valid, l3_miss_only;
	/* The low bits of the count that the hardware makes random. */
	uint64_t random;
} layouts[IBS_ENGINES] = {
	[IBS_FETCH]	= { "fetch", FETCH_CTL, BIT_ULL(48), BIT_ULL(49), BIT_ULL(59), 0xf },
	[IBS_OP]	= { "op", OP_CTL, BIT_ULL(17), BIT_ULL(18), OP_L3_MISS_ONLY, 0x7f },
};

static uint64_t defined_bits(enum ibs_engine engine)
{
	if (engine == IBS_FETCH)
		return MAKE_64BIT_MASK(0, 58) | (amd_has(AMD_MISS_DETAIL) ? FETCH_L2_MISS : 0) |
		       (ibs_has(IBS_CAP_ZEN4) ? FETCH_ZEN4 : 0);

	return CTL_MAX_COUNT | layouts[IBS_OP].enable | layouts[IBS_OP].valid |
	       (ibs_has(IBS_CAP_OP_COUNT) ? OP_COUNT_LOW : 0) |
	       (ibs_has(IBS_CAP_COUNT_OPS) ? OP_COUNT_OPS : 0) |
	       (ibs_has(IBS_CAP_LONG_COUNT) ? OP_MAX_COUNT_HIGH | OP_COUNT_HIGH : 0) |
	       (ibs_has(IBS_CAP_ZEN4) ? OP_L3_MISS_ONLY : 0) |
	       (ibs_has(IBS_CAP_LOAD_LATENCY) ? OP_LATENCY_THRESHOLD | OP_LATENCY_FILTER : 0);
}

static uint64_t ctl_of(const struct ibs *ibs, enum ibs_engine engine)
{
	return ibs->reg[layouts[engine].ctl];
}

static uint64_t period_of(enum ibs_engine engine, uint64_t ctl)
{
	uint64_t high = engine == IBS_OP ? ctl & OP_MAX_COUNT_HIGH : 0;

	return high | (ctl & CTL_MAX_COUNT) << COUNT_SHIFT;
}

static uint64_t count_of(enum ibs_engine engine, uint64_t ctl)
{
	return engine == IBS_OP ? extract64(ctl, 32, 27) : extract64(ctl, 16, 16) << COUNT_SHIFT;
}

static uint64_t with_count(enum ibs_engine engine, uint64_t ctl, uint64_t count)
{
	if (engine == IBS_FETCH)
		return deposit64(ctl, 16, 16, count >> COUNT_SHIFT);
	return deposit64(ctl, 32, 27, count) & defined_bits(engine);
}

/* Knuth's 64-bit linear congruential generator. */
static uint32_t next_random(struct ibs *ibs, enum ibs_engine engine)
{
	ibs->random[engine] = ibs->random[engine] * 6364136223846793005 + 1442695040888963407;
	return ibs_settings.seed ? ibs->random[engine] >> 32 : 0;
}

bool ibs_counting(const struct ibs *ibs, enum ibs_engine engine)
{
	const struct layout *layout = &layouts[engine];
	uint64_t ctl = ctl_of(ibs, engine);

	return ctl & layout->enable && !(ctl & layout->valid) && period_of(engine, ctl);
}

bool ibs_counts_cycles(const struct ibs *ibs, enum ibs_engine engine)
{
	return engine == IBS_OP && !(ibs->reg[OP_CTL] & OP_COUNT_OPS);
}

uint64_t ibs_distance(const struct ibs *ibs, enum ibs_engine engine)
{
	uint64_t period = period_of(engine, ctl_of(ibs, engine));

	return period > ibs->count[engine] ? period - ibs->count[engine] : 1;
}

static bool passes_filters(enum ibs_engine engine, uint64_t ctl, const struct sim_op *op)
{
	bool l3_miss_only = ctl & layouts[engine].l3_miss_only;

	if (engine == IBS_FETCH)
		return !l3_miss_only || op->fetch.level > SIM_FROM_L3;
	if (l3_miss_only &&
	    !(op->flags & (SIM_OP_LOAD | SIM_OP_STORE) && op->data.level > SIM_FROM_L3))
		return false;
	if (!(ctl & OP_LATENCY_FILTER) || (amd_has(AMD_ERRATUM_1606) && !l3_miss_only))
		return true;
	return op->flags & SIM_OP_LOAD && op->data.level != SIM_FROM_L1 &&
	       op->data.latency > (extract64(ctl, 59, 4) + 1) * OP_LATENCY_STEP;
}

/* True if that makes a sample. */
static bool tag(struct ibs *ibs, enum ibs_engine engine, const struct sim_op *op)
{
	const struct layout *layout = &layouts[engine];
	uint64_t *ctl = &ibs->reg[layout->ctl];

	if (!passes_filters(engine, *ctl, op)) {
		ibs->count[engine] = 1 + next_random(ibs, engine) % layout->random;
		return false;
	}
	if (engine == IBS_OP) {
		ibs->count[engine] = next_random(ibs, engine) & layout->random;
		ibs_record_op(ibs, op);
	} else {
		ibs->count[engine] = period_of(engine, *ctl);
		ibs_record_fetch(ibs, op);
	}
	*ctl = with_count(engine, *ctl, ibs->count[engine]) | layout->valid;
	ibs->tally[IBS_TAGGED + engine]++;
	return true;
}

void ibs_advance(struct ibs *ibs, uint64_t cycles, uint64_t instructions, const struct sim_op *op)
{
	unsigned int sampled = 0;

	for (int engine = 0; engine < IBS_ENGINES; engine++) {
		uint64_t step = ibs_counts_cycles(ibs, engine) ? cycles : instructions;

		if (!ibs_counting(ibs, engine))
			continue;
		ibs->tally[IBS_CYCLES] += engine == IBS_OP ? cycles : 0;
		if (step < ibs_distance(ibs, engine))
			ibs->count[engine] += step;
		else if (tag(ibs, engine, op))
			sampled |= BIT(engine);
	}
	if (sampled)
		ibs_nmi_raise(ibs, sampled);
}

uint64_t ibs_read_ctl(const struct ibs *ibs, enum ibs_engine engine)
{
	uint64_t ctl = ctl_of(ibs, engine);

	return ibs_counting(ibs, engine) ? with_count(engine, ctl, ibs->count[engine]) : ctl;
}

/* A write has left the engine counting. */
static void start(struct ibs *ibs, enum ibs_engine engine, bool load)
{
	uint64_t ctl = ctl_of(ibs, engine), period = period_of(engine, ctl);
	uint64_t *count = &ibs->count[engine];

	if (load)
		*count = count_of(engine, ctl);
	/* Linux 6.1 and 6.12 use op periods below the minimum. */
	if (*count > period && (engine != IBS_OP || period >= OP_MIN_PERIOD))
		model_violation("CPU %d: IBS %s count %#" PRIx64 " is above its period %#" PRIx64,
				ibs->cpu->index, layouts[engine].name, *count, period);
	if (load && engine == IBS_FETCH && ctl & FETCH_RANDOM)
		*count |= next_random(ibs, engine) & layouts[engine].random;
}

/* A write has ended the engine's counting. */
static void stop(struct ibs *ibs, enum ibs_engine engine)
{
	if (amd_has(AMD_ERRATUM_420) && !(ctl_of(ibs, engine) & layouts[engine].enable))
		model_violation("CPU %d: IBS %s disabled with its period set (erratum 420)",
				ibs->cpu->index, layouts[engine].name);
	if (ibs_settings.stop_race)
		ibs_nmi_raise(ibs, BIT(engine));
}

enum model_access ibs_write_ctl(struct ibs *ibs, enum ibs_engine engine, uint64_t value)
{
	const struct layout *layout = &layouts[engine];
	bool was_enabled = ctl_of(ibs, engine) & layout->enable;
	bool sticky = engine == IBS_FETCH && amd_has(AMD_STICKY_FETCH_COUNT);
	bool was_counting = ibs_counting(ibs, engine);

	if (value & ~defined_bits(engine))
		return MODEL_FAULT;
	ibs->reg[layout->ctl] = value;
	if (ibs_counting(ibs, engine))
		start(ibs, engine, sticky ? !was_enabled : !was_counting);
	else if (was_counting)
		stop(ibs, engine);
	if (!(value & layout->enable) && ibs->nmi.engines & BIT(engine))
		ibs_nmi_release(ibs);
	return MODEL_DONE;
}
