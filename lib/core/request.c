// SPDX-License-Identifier: GPL-2.0
/* From what a user asks for to what the core can count, or to the reason why not. */
#include <linux/bitfield.h>
#include <linux/nospec.h>
#include <asm/processor-flags.h>
#include <asm/special_insns.h>

#include "core.h"
#include "overflow.h"

/* What the kernel's driver counts in place of branch misses under erratum AAJ80. */
#define MISPREDICTS_EXECUTED	CORE_CODE(0x89, 0x7f)

static const struct core_rule *find_rule(const struct core_rule *rule, u64 config)
{
	for (; rule && rule->event; rule++) {
		if (rule->event == FIELD_GET(SELECT_EVENT, config) &&
		    (!rule->umask || rule->umask & FIELD_GET(SELECT_UMASK, config)))
			return rule;
	}
	return NULL;
}

static const struct core_extra_reg *find_extra_reg(u64 config)
{
	const struct core_extra_reg *reg;

	for (reg = pmux_core.model->extra_regs; reg->code; reg++) {
		if (reg->code == (config & SELECT_CODE))
			return reg;
	}
	return NULL;
}

static void make_offcore(struct core_request *request)
{
	request->reg = &pmux_core.model->extra_regs[0];
	request->config = (request->config & ~SELECT_CODE) | request->reg->code;
}

/* What @mask lacks if it can only count zero, or NULL. */
static const char *missing_from(u64 mask)
{
	const struct core_offcore *offcore = pmux_core.model->offcore;
	bool supplier = mask & offcore->suppliers, snoop = mask & offcore->snoops;
	bool response = mask & offcore->responses || (supplier && snoop);

	if (response)
		return mask & offcore->requests ? NULL : "a request bit, such as demand_data_rd";
	if (!(mask & offcore->requests))
		return "a request bit and a response, such as demand_data_rd,any_response";
	if (supplier)
		return "a snoop bit to go with its supplier, such as snoop_miss";
	if (snoop)
		return "a supplier bit to go with its snoop bit, such as local_dram";
	return "a response, such as any_response";
}

static int check_extra(const struct perf_event *event, struct core_request *request)
{
	u16 offcore = pmux_core.model->extra_regs[0].code;
	bool wants_offcore = event->attr.config2;
	const char *missing;

	request->reg = find_extra_reg(request->config);
	if (!(request->config & SELECT_CODE) && (request->extra || wants_offcore))
		make_offcore(request);

	if ((request->extra && !request->reg) ||
	    (wants_offcore && (!request->reg || request->reg->kind != CORE_OFFCORE)))
		return pmux_refuse(event, -EINVAL,
				   "event=%#llx,umask=%#llx takes no mask; drop both, or use event=%#x,umask=1",
				   FIELD_GET(SELECT_EVENT, request->config),
				   FIELD_GET(SELECT_UMASK, request->config), offcore & 0xff);
	if (!request->reg)
		return 0;

	if (request->extra & ~request->reg->valid)
		return pmux_refuse(event, -EINVAL, "mask bits %#llx are reserved on %s",
				   request->extra & ~request->reg->valid, pmux_core.model->name);
	if (request->reg->kind != CORE_OFFCORE)
		return 0;

	missing = missing_from(request->extra);
	if (missing)
		return pmux_refuse(event, -EINVAL, "mask %#llx can only count zero: it needs %s",
				   request->extra, missing);
	/* Either code means the same, and whoever drives finds the register. */
	make_offcore(request);
	return 0;
}

static int check_errata(const struct perf_event *event, u64 config)
{
	u64 no_bypass;

	if (pmux_core.bad_branch_misses && (config & SELECT_CODE) == CORE_BRANCH_MISSES)
		return pmux_refuse(event, -EOPNOTSUPP,
				   "event 0xc5 miscounts on this CPU (erratum AAJ80); use event=0x89,umask=0x7f");

	if (find_rule(pmux_core.model->bypassed, config) &&
	    (rdmsrq_safe(MSR_SNBEP_NO_BYPASS, &no_bypass) || !(no_bypass & 1)))
		return pmux_refuse(event, -EOPNOTSUPP,
				   "event=%#llx,umask=%#llx miscounts on this CPU until bit 0 of MSR %#x is set; use an offcore mask, or latego.py from pmu-tools",
				   FIELD_GET(SELECT_EVENT, config), FIELD_GET(SELECT_UMASK, config),
				   MSR_SNBEP_NO_BYPASS);
	return 0;
}

/* Whole selectors, as libpfm4 prints them, have ring bits: they narrow the modifiers. */
static int apply_rings(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->config & SELECT_RINGS) {
		attr->exclude_user |= !(attr->config & SELECT_USER);
		attr->exclude_kernel |= !(attr->config & SELECT_KERNEL);
	}
	if (attr->exclude_user && attr->exclude_kernel)
		return pmux_refuse(event, -EINVAL, "neither user nor kernel mode is left to count");
	return 0;
}

/* The checks that hold in every mode, for an event given by config words. */
int pmux_core_check_request(struct perf_event *event, struct core_request *request)
{
	const u64 implied = SELECT_RINGS | SELECT_INTERRUPT | SELECT_ENABLE;
	const struct core_offcore *offcore = pmux_core.model->offcore;
	const struct perf_event_attr *attr = &event->attr;
	u64 valid = SELECT_CODE | SELECT_THRESHOLD | implied;
	u64 terms = TERM_OFFCORE_RESPONSE;

	if (pmux_core.any_thread)
		valid |= SELECT_ANY_THREAD;
	if (!offcore->suppliers)
		terms |= TERM_ANY_RESPONSE;

	if (attr->config & ~valid)
		return pmux_refuse(event, -EINVAL, "config bits %#llx are reserved",
				   attr->config & ~valid);
	if (attr->config2 & ~terms)
		return pmux_refuse(event, -EINVAL, "config2 bits %#llx are reserved",
				   attr->config2 & ~terms);
	if (!(attr->config & SELECT_CODE) && !attr->config1 && !attr->config2)
		return pmux_refuse(event, -EINVAL, "no event: give event=, or an offcore mask");

	request->config = attr->config & ~implied;
	request->extra = attr->config1;
	if (attr->config2 & TERM_ANY_RESPONSE)
		request->extra |= offcore->responses;

	return pmux_check_high_config(event) ?: apply_rings(event) ?: check_extra(event, request) ?:
	       check_errata(event, request->config);
}

static int generic_cache_request(u64 config, struct core_request *request)
{
	const struct core_counting *counting = pmux_core.model->counting;
	const struct core_generic_offcore *halves = counting->generic_offcore;
	unsigned long cache = config & 0xff, op = config >> 8 & 0xff, result = config >> 16;

	if (cache >= PERF_COUNT_HW_CACHE_MAX || op >= PERF_COUNT_HW_CACHE_OP_MAX ||
	    result >= PERF_COUNT_HW_CACHE_RESULT_MAX)
		return -EINVAL;
	cache = array_index_nospec(cache, PERF_COUNT_HW_CACHE_MAX);
	op = array_index_nospec(op, PERF_COUNT_HW_CACHE_OP_MAX);
	result = array_index_nospec(result, PERF_COUNT_HW_CACHE_RESULT_MAX);

	if (cache != PERF_COUNT_HW_CACHE_LL && cache != PERF_COUNT_HW_CACHE_NODE) {
		request->config = counting->generic->cache[cache][op][result];
		return 0;
	}

	make_offcore(request);
	request->extra = (cache == PERF_COUNT_HW_CACHE_LL ? halves->llc : halves->node)[result];
	/* A client has no remote bits. */
	request->extra = (request->extra | halves->requests[op]) & request->reg->valid;
	return missing_from(request->extra) ? -ENOENT : 0;
}

/* perf's generic events. -ENOENT, which perf shows as "not supported", if the CPU lacks one. */
int pmux_core_generic_request(struct perf_event *event, struct core_request *request)
{
	const struct core_generic *generic = pmux_core.model->counting->generic;
	const struct perf_event_attr *attr = &event->attr;
	int err = -EINVAL;

	if (attr->config1 || attr->config2)
		return pmux_refuse(event, -EINVAL,
				   "a generic event takes no config1 or config2; use the offcore PMU");

	if (attr->type == PERF_TYPE_HW_CACHE) {
		err = generic_cache_request(attr->config, request);
	} else if (attr->config < PERF_COUNT_HW_MAX) {
		request->config = generic->hardware[array_index_nospec((unsigned long)attr->config,
								       PERF_COUNT_HW_MAX)];
		err = 0;
	}
	if (err == -EINVAL)
		return pmux_refuse(event, err, "there is no generic event %#llx; see perf list",
				   attr->config);
	if (err || !request->config)
		return -ENOENT;

	if (request->config == CORE_BRANCH_MISSES && pmux_core.bad_branch_misses)
		request->config = MISPREDICTS_EXECUTED;
	return pmux_check_high_config(event);
}

static u16 counters_for(u64 config, const struct core_rule *rule)
{
	static const u16 fixed[] = { CORE_INSTRUCTIONS, CORE_CYCLES, CORE_REF_CYCLES };
	u16 counters = rule ? rule->counters : CORE_GENERAL;
	int i;

	/* Event 0 exists only as a name for fixed counters. */
	if (!(config & SELECT_EVENT))
		counters = 0;
	for (i = 0; i < ARRAY_SIZE(fixed); i++) {
		if ((config & ~SELECT_ANY_THREAD) == fixed[i])
			counters |= BIT(CORE_FIXED + i);
	}
	return counters & pmux_core.counters;
}

static int check_drivable(struct perf_event *event, const struct core_request *request)
{
	unsigned int shortest = pmux_core.model->counting->shortest_period;
	const struct perf_event_attr *attr = &event->attr;

	if (attr->precise_ip || (request->reg && !core_row_is_ours(request->reg)))
		return pmux_refuse(event, -EOPNOTSUPP,
				   "this needs PEBS, which only the kernel's own driver has; drop :p and ldlat, or load us in front of that");
	if (has_branch_stack(event))
		return pmux_refuse(event, -EOPNOTSUPP,
				   "this needs LBR, which only the kernel's own driver has; drop -b, or load us in front of that");
	if (is_sampling_event(event) && !attr->freq && attr->sample_period < shortest)
		return pmux_refuse(event, -EINVAL, "the shortest period on %s is %u",
				   pmux_core.model->name, shortest);
	/* A child's event was allowed when its parent's was opened. */
	if (request->config & SELECT_ANY_THREAD && !event->parent && perf_allow_cpu())
		return pmux_refuse(event, -EACCES,
				   "'any' counts the sibling too, and needs CAP_PERFMON");
	/* Where all may read the counters, the kernel's driver zeroes those that it has used. */
	if (pmux_core.takeover && !event->parent && __read_cr4() & X86_CR4_PCE)
		return pmux_refuse(event, -EBUSY,
				   "the kernel's driver lets user space read the counters, and may clear them; end other perf sessions, and write 1 to /sys/devices/cpu/rdpmc");
	return pmux_check_overflow(event);
}

/* The checks that hold when we drive; then fill in event->hw. */
int pmux_core_set_up_event(struct perf_event *event, const struct core_request *request)
{
	const struct core_rule *rule = find_rule(pmux_core.model->counting->rules, request->config);
	struct hw_perf_event *hw = &event->hw;
	const struct core_extra_reg *reg;
	int err = check_drivable(event, request);

	if (err)
		return err;

	hw->config_base = counters_for(request->config, rule);
	if (!hw->config_base)
		return pmux_refuse(event, -EINVAL,
				   "no counter can count config %#llx; give an event code other than 0",
				   request->config);

	hw->config = request->config | SELECT_ENABLE | SELECT_INTERRUPT |
		     (event->attr.exclude_user ? 0 : SELECT_USER) |
		     (event->attr.exclude_kernel ? 0 : SELECT_KERNEL);
	if (rule && rule->leaks)
		hw->flags |= CORE_EVENT_LEAKS;

	hw->extra_reg.config = request->extra;
	for (reg = pmux_core.model->extra_regs; reg->code; reg++) {
		if (request->reg && reg->kind == request->reg->kind && reg->msr)
			hw->extra_reg.alloc |= BIT(reg - pmux_core.model->extra_regs);
	}
	return 0;
}

struct scratch_core {
	struct pmux_counters counters;
	struct pmux_shared_regs regs;
};

static int try_member(struct scratch_core *core, struct perf_event *member,
		      const struct perf_event *event)
{
	struct pmux_need need = { member->hw.extra_reg.config, member->hw.extra_reg.alloc };

	if (member->pmu != event->pmu)
		return 0;
	if (need.choices && pmux_shared_regs_claim(&core->regs, &need, 1))
		return pmux_refuse(event, -EINVAL,
				   "the group has more different masks than the %u that fit at once; split it",
				   hweight8(need.choices));
	if (pmux_counters_claim(&core->counters, member, member->hw.config_base, 0, NULL) < 0)
		return pmux_refuse(event, -EINVAL,
				   "the group's events do not fit the counters at once; split it");
	return 0;
}

/* Would @event's group fit on a core that had nothing else to do? */
int pmux_core_check_group(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *member;
	struct scratch_core core = {};
	int err;

	if (leader == event)
		return 0;

	err = try_member(&core, leader, event);
	for_each_sibling_event(member, leader)
		err = err ?: try_member(&core, member, event);
	return err ?: try_member(&core, event, event);
}
