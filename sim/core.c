// SPDX-License-Identifier: GPL-2.0
/*
 * The registers of the Intel core PMU (Intel SDM volume 3B, "Performance
 * Monitoring"). There is no debug store, and the LBR stack records nothing.
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/i386/apic_internal.h"
#include "core.h"

enum {
	COUNTER		= 0xc1,
	SELECTOR	= 0x186,
	OFFCORE_0	= 0x1a6,
	OFFCORE_1	= 0x1a7,
	LBR_SELECT	= 0x1c8,
	LBR_TOP		= 0x1c9,
	DEBUG_CONTROL	= 0x1d9,
	FIXED_COUNTER	= 0x309,
	CAPABILITIES	= 0x345,
	FIXED_CONTROL	= 0x38d,
	GLOBAL_STATUS	= 0x38e,
	GLOBAL_CONTROL	= 0x38f,
	GLOBAL_ACK	= 0x390,
	NO_BYPASS	= 0x39c,
	PEBS_ENABLE	= 0x3f1,
	LOAD_LATENCY	= 0x3f6,
	FRONT_END	= 0x3f7,
	FULL_COUNTER	= 0x4c1,
	LBR_FROM	= 0x680,
	LBR_TO		= 0x6c0,
};

#define CAPABILITY_FULL_WIDTH	BIT_ULL(13)
#define CPUID_NO_ANY_THREAD	BIT(15)
#define RDPMC_FIXED		BIT(30)

/* The four bits of each counter in FIXED_CONTROL. */
#define FIXED_KERNEL		0x1
#define FIXED_USER		0x2
#define FIXED_ANY_THREAD	0x4
#define FIXED_INTERRUPT		0x8

/* An MSR that exists. A write that sets a bit outside @allowed raises #GP. */
struct msr {
	enum { ABSENT, CONTROL, COUNT, EXTRA, OTHER } group;
	uint64_t *storage;
	uint64_t allowed;
	bool read_only;
};

const struct core_chip *core_chip;
struct core_settings core_settings = { .reset_erratum = true };
struct core_pmu *core_pmus;

static unsigned int general_counters, fixed_counters;
static uint64_t all_counters, capabilities;

struct core_pmu *core_extra_owner(struct model_cpu *cpu)
{
	bool shared = core_chip->level <= WSM && !core_settings.offcore_per_thread;

	return core_pmu(shared ? model_first_thread(cpu) : cpu);
}

static struct msr find_counting_msr(struct core_pmu *pmu, uint32_t msr)
{
	uint64_t select_bits = UINT32_MAX & ~SELECT_PIN, fixed_bits = 0xfff;
	uint64_t ack_bits = all_counters | MAKE_64BIT_MASK(61, 3);

	if (core_chip->level >= SKL)
		ack_bits |= BIT_ULL(55) | MAKE_64BIT_MASK(58, 3);
	if (core_chip->level >= ICL) {
		select_bits &= ~SELECT_ANY_THREAD;
		fixed_bits = 0xbbbb;
	}
	if (msr - SELECTOR < general_counters)
		return (struct msr){ CONTROL, &pmu->select[msr - SELECTOR], select_bits };
	if (msr - COUNTER < general_counters)
		return (struct msr){ COUNT, &pmu->count[msr - COUNTER], UINT64_MAX };
	if (msr - FULL_COUNTER < general_counters && capabilities & CAPABILITY_FULL_WIDTH)
		return (struct msr){ COUNT, &pmu->count[msr - FULL_COUNTER], COUNTER_MASK };
	if (msr - FIXED_COUNTER < fixed_counters)
		return (struct msr){ COUNT, &pmu->count[FIRST_FIXED + msr - FIXED_COUNTER],
				     COUNTER_MASK };
	switch (msr) {
	case FIXED_CONTROL:
		return (struct msr){ CONTROL, &pmu->fixed_control, fixed_bits };
	case GLOBAL_STATUS:
		return (struct msr){ CONTROL, &pmu->status, .read_only = true };
	case GLOBAL_CONTROL:
		return (struct msr){ CONTROL, &pmu->global_control, all_counters };
	case GLOBAL_ACK:
		return (struct msr){ CONTROL, &pmu->status, ack_bits };
	}
	return (struct msr){ ABSENT };
}

static struct msr find_extra_msr(struct core_pmu *pmu, uint32_t msr)
{
	enum core_level level = core_chip->level;
	uint64_t offcore_bits = level <= WSM ? 0xffff :
				level <= SKL ? 0x3fffff8fff :
				level == ICL ? 0x3fffffbfff : 0x3fffffffff;

	if (msr == OFFCORE_0 || (msr == OFFCORE_1 && level >= WSM))
		return (struct msr){ EXTRA, &pmu->offcore[msr - OFFCORE_0], offcore_bits };
	if (msr == LOAD_LATENCY)
		return (struct msr){ EXTRA, &pmu->load_latency, UINT64_MAX };
	if (msr == FRONT_END && level >= SKL)
		return (struct msr){ EXTRA, &pmu->front_end, level == SPR ? 0x7fff1f : 0x7fff17 };
	return (struct msr){ ABSENT };
}

static struct msr find_other_msr(struct model_cpu *cpu, uint32_t msr)
{
	enum core_level level = core_chip->level;
	struct core_pmu *lbr = core_pmu(level <= WSM ? model_first_thread(cpu) : cpu);
	unsigned int depth = level <= BDW ? 16 : 32;
	struct core_pmu *pmu = core_pmu(cpu);

	if (msr == CAPABILITIES)
		return (struct msr){ OTHER, &capabilities, .read_only = true };
	if (msr == DEBUG_CONTROL)
		return (struct msr){ OTHER, &pmu->debug_control, 0x7fc3 };
	if (msr == PEBS_ENABLE)
		return (struct msr){ OTHER, &pmu->pebs_enable, 0 };
	if (msr == NO_BYPASS && core_chip->model == 0x2d)
		return (struct msr){ OTHER, &pmu->no_bypass, 1 };
	if (level == SPR)
		return (struct msr){ ABSENT };
	if (msr == LBR_SELECT)
		return (struct msr){ OTHER, &lbr->lbr_select, level >= HSW ? 0x3ff : 0x1ff };
	if (msr == LBR_TOP)
		return (struct msr){ OTHER, &pmu->lbr_top, depth - 1 };
	if (msr - LBR_FROM < depth)
		return (struct msr){ OTHER, &pmu->lbr_from[msr - LBR_FROM], UINT64_MAX };
	if (msr - LBR_TO < depth)
		return (struct msr){ OTHER, &pmu->lbr_to[msr - LBR_TO], UINT64_MAX };
	return (struct msr){ ABSENT };
}

static struct msr find_msr(struct model_cpu *cpu, uint32_t msr)
{
	struct msr found = find_counting_msr(core_pmu(cpu), msr);

	if (found.group == ABSENT)
		found = find_extra_msr(core_extra_owner(cpu), msr);
	return found.group == ABSENT ? find_other_msr(cpu, msr) : found;
}

static bool faults(const struct msr *msr)
{
	return (msr->group != OTHER && core_settings.core_msrs_fault) ||
	       (msr->group == EXTRA && core_settings.extra_msrs_fault);
}

static bool is_dead(const struct msr *msr)
{
	return (msr->group != OTHER && core_settings.core_msrs_zero) ||
	       (msr->group == COUNT && core_settings.count_msrs_zero) ||
	       (msr->group == EXTRA && core_settings.extra_msrs_zero);
}

static uint64_t fixed_selector(uint64_t control, int fixed)
{
	static const uint16_t codes[] = {
		CODE_INSTRUCTIONS, CODE_CYCLES, CODE_REFERENCE, CODE_SLOTS
	};
	unsigned int bits = extract64(control, 4 * fixed, 4);

	return codes[fixed] |
	       (bits & FIXED_KERNEL ? SELECT_KERNEL | SELECT_ENABLE : 0) |
	       (bits & FIXED_USER ? SELECT_USER | SELECT_ENABLE : 0) |
	       (bits & FIXED_ANY_THREAD ? SELECT_ANY_THREAD : 0) |
	       (bits & FIXED_INTERRUPT ? SELECT_INTERRUPT : 0);
}

static bool is_misplaced(struct model_cpu *cpu, int n)
{
	uint16_t code = core_pmu(cpu)->select[n];
	const struct core_constraint *constraint = core_find_constraint(code);

	if (n >= FIRST_FIXED || !constraint || constraint->counters & BIT(n))
		return false;
	if (!constraint->disputed)
		model_violation("CPU %d: event %#x umask %#x may not run on counter %d",
				cpu->index, code & 0xff, code >> 8, n);
	return true;
}

/* Work out from the control registers which counters run. */
static void apply_controls(struct model_cpu *cpu)
{
	struct core_pmu *pmu = core_pmu(cpu);

	for (int fixed = 0; fixed < fixed_counters; fixed++)
		pmu->select[FIRST_FIXED + fixed] = fixed_selector(pmu->fixed_control, fixed);
	pmu->running = 0;
	pmu->misplaced = 0;
	if (pmu->status & STATUS_FROZEN)
		return;
	for (int n = 0; n < COUNTER_NUMBERS; n++) {
		if (!(pmu->global_control & BIT_ULL(n)) || !(pmu->select[n] & SELECT_ENABLE))
			continue;
		pmu->running |= BIT_ULL(n);
		if (is_misplaced(cpu, n))
			pmu->misplaced |= BIT_ULL(n);
	}
}

static enum model_access core_rdmsr(struct model_cpu *cpu, uint32_t number, uint64_t *value)
{
	struct msr msr = find_msr(cpu, number);

	if (msr.group == ABSENT)
		return MODEL_NOT_MINE;
	if (faults(&msr))
		return MODEL_FAULT;
	*value = is_dead(&msr) || number == GLOBAL_ACK ? 0 : *msr.storage;
	return MODEL_DONE;
}

static enum model_access core_wrmsr(struct model_cpu *cpu, uint32_t number, uint64_t value)
{
	struct msr msr = find_msr(cpu, number);

	if (msr.group == ABSENT)
		return MODEL_NOT_MINE;
	if (faults(&msr))
		return MODEL_FAULT;
	if (is_dead(&msr))
		return MODEL_DONE;
	if (msr.read_only || value & ~msr.allowed)
		return MODEL_FAULT;
	if (number - COUNTER < general_counters)
		value = sextract64(value, 0, 32) & COUNTER_MASK;
	else if (number == GLOBAL_ACK)
		value = *msr.storage & ~value;
	else if (number == LOAD_LATENCY)
		value &= 0xffff;
	else if (number - SELECTOR < general_counters && (value ^ *msr.storage) & ~SELECT_ENABLE)
		core_pmu(cpu)->condition &= ~BIT_ULL(number - SELECTOR);
	*msr.storage = value;
	apply_controls(cpu);
	if (number == GLOBAL_CONTROL || number - SELECTOR < general_counters)
		core_erratum_check(cpu);
	return MODEL_DONE;
}

static enum model_access core_rdpmc(struct model_cpu *cpu, uint32_t counter, uint64_t *value)
{
	if (counter < general_counters)
		return core_rdmsr(cpu, COUNTER + counter, value);
	if (counter - RDPMC_FIXED < fixed_counters)
		return core_rdmsr(cpu, FIXED_COUNTER + counter - RDPMC_FIXED, value);
	return MODEL_FAULT;
}

static void core_cpuid(struct model_cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t regs[4])
{
	enum core_level level = core_chip->level;
	unsigned int version = level >= ICL ? 5 : level == SKL ? 4 : 3;
	unsigned int events = level >= ICL ? 8 : 7;

	if (leaf == 1)
		regs[2] |= CPUID_EXT_PDCM | (core_settings.vmx ? CPUID_EXT_VMX : 0);
	if (leaf != 0xa)
		return;
	regs[0] = version | general_counters << 8 | COUNTER_BITS << 16 | events << 24;
	/* Missing events: 2 is reference cycles, 6 mispredicted branches. */
	regs[1] = (level <= WSM ? BIT(2) : 0) | (level == NHM ? BIT(6) : 0);
	regs[2] = level >= ICL ? MAKE_64BIT_MASK(0, fixed_counters) : 0;
	regs[3] = fixed_counters | COUNTER_BITS << 5 | (level >= ICL ? CPUID_NO_ANY_THREAD : 0);
}

static void start_firmware_counters(struct model_cpu *cpu)
{
	struct core_pmu *pmu = core_pmu(cpu);

	for (int n = 0; n < COUNTER_NUMBERS; n++) {
		if (!(core_settings.firmware_counters & all_counters & BIT_ULL(n)))
			continue;
		if (n >= FIRST_FIXED)
			pmu->fixed_control |= (FIXED_KERNEL | FIXED_USER) << 4 * (n - FIRST_FIXED);
		else
			pmu->select[n] = CODE_CYCLES | SELECT_KERNEL | SELECT_USER | SELECT_ENABLE;
		pmu->global_control |= BIT_ULL(n);
		core_erratum_excuse(cpu, n);
	}
	apply_controls(cpu);
}

static uint64_t global_control_at_reset(void)
{
	return MAKE_64BIT_MASK(0, general_counters);
}

static void core_reset(void)
{
	for (int i = 0; i < model_machine.cpus; i++) {
		core_pmus[i] = (struct core_pmu){ .global_control = global_control_at_reset() };
		start_firmware_counters(&model_machine.cpu[i]);
	}
}

static void list_register(GString *text, int cpu, const char *name, uint64_t value, uint64_t reset)
{
	if (value != reset)
		g_string_append_printf(text, "cpu%d %s %#" PRIx64 "\n", cpu, name, value);
}

static void core_state(GString *text)
{
	for (int i = 0; i < model_machine.cpus; i++) {
		APICCommonState *apic = APIC_COMMON(model_machine.cpu[i].x86->apic_state);
		const struct core_pmu *pmu = &core_pmus[i];

		for (int n = 0; n < general_counters; n++) {
			g_autofree char *name = g_strdup_printf("evtsel%d", n);

			list_register(text, i, name, pmu->select[n], 0);
		}
		list_register(text, i, "fixed_ctrl", pmu->fixed_control, 0);
		list_register(text, i, "global_ctrl", pmu->global_control,
			      global_control_at_reset());
		list_register(text, i, "global_status", pmu->status, 0);
		list_register(text, i, "offcore_rsp0", pmu->offcore[0], 0);
		list_register(text, i, "offcore_rsp1", pmu->offcore[1], 0);
		list_register(text, i, "load_latency", pmu->load_latency, 0);
		list_register(text, i, "front_end", pmu->front_end, 0);
		list_register(text, i, "lbr_select", pmu->lbr_select, 0);
		list_register(text, i, "debugctl", pmu->debug_control, 0);
		list_register(text, i, "lvtpc", apic->lvt[APIC_LVT_PERFORM], APIC_LVT_MASKED);
	}
}

#define SETTING(name)	{ #name, &core_settings.name }

static uint64_t *find_setting(const char *name)
{
	static const struct {
		const char *name;
		uint64_t *value;
	} settings[] = {
		SETTING(offcore_per_thread), SETTING(offcore_on_counter_2), SETTING(reset_erratum),
		SETTING(pmi_delay), SETTING(firmware_counters), SETTING(vmx),
		SETTING(core_msrs_fault), SETTING(core_msrs_zero), SETTING(count_msrs_zero),
		SETTING(extra_msrs_fault), SETTING(extra_msrs_zero),
	};

	for (int i = 0; i < ARRAY_SIZE(settings); i++)
		if (!strcmp(name, settings[i].name))
			return settings[i].value;
	return NULL;
}

static bool core_get(const char *name, int cpu, uint64_t *value)
{
	uint64_t *setting = find_setting(name);

	if (setting)
		*value = *setting;
	return setting;
}

static bool core_set(const char *name, int cpu, uint64_t value)
{
	uint64_t *setting = find_setting(name);

	if (setting)
		*setting = value;
	return setting;
}

static bool core_probe(void)
{
	core_chip = core_find_chip();
	if (!core_chip)
		return false;
	if (model_machine.threads > MAX_THREADS)
		error_setg(&error_fatal, "an Intel core has at most %d threads", MAX_THREADS);
	/* From Sandy Bridge on, a core without SMT gives one thread its sibling's counters. */
	general_counters = core_chip->level >= (model_machine.threads > 1 ? ICL : SNB) ? 8 : 4;
	fixed_counters = core_chip->level >= ICL ? 4 : 3;
	all_counters = MAKE_64BIT_MASK(0, general_counters) |
		       MAKE_64BIT_MASK(FIRST_FIXED, fixed_counters);
	capabilities = core_chip->level >= SNB ? CAPABILITY_FULL_WIDTH : 0;
	core_pmus = g_new0(struct core_pmu, model_machine.cpus);
	core_count_init();
	core_erratum_init();
	return true;
}

static const struct model_part intel_core = {
	.probe		= core_probe,
	.reset		= core_reset,
	.cpuid		= core_cpuid,
	.rdmsr		= core_rdmsr,
	.wrmsr		= core_wrmsr,
	.rdpmc		= core_rdpmc,
	.run		= core_run,
	.horizon	= core_horizon,
	.traffic	= core_traffic,
	.call		= core_call,
	.get		= core_get,
	.set		= core_set,
	.state		= core_state,
};

MODEL_PART(intel_core)
