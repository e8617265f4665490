// SPDX-License-Identifier: GPL-2.0
/* Route the guest's register accesses to the part that claims them. */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "tcg/helper-tcg.h"
#include "frame.h"

#define APIC_ICR	0x300
#define APIC_LVTPC	0x340
#define APIC_SELF_IPI	0x3f0

/* PMU registers of any CPU. QEMU would read one that no part claims as zero. */
static const struct {
	uint32_t first, last;
} pmu_msrs[] = {
	{ 0xc1, 0xc8 },			/* Intel counters */
	{ 0x186, 0x18d },		/* their selectors */
	{ 0x1a6, 0x1a7 },		/* offcore response */
	{ 0x1c8, 0x1c9 },		/* LBR control */
	{ 0x300, 0x3f7 },		/* fixed and global, client uncore, PEBS */
	{ 0x4c1, 0x4c8 },		/* full-width counters */
	{ 0x600, 0x600 },		/* debug store */
	{ 0x680, 0x6df },		/* LBR stack */
	{ 0x700, 0x7ff },		/* uncore boxes */
	{ 0xc00, 0xd8f },
	{ 0xda4, 0xfff },
	{ 0xc0000300, 0xc0000303 },	/* AMD global control */
	{ 0xc0010000, 0xc0010007 },	/* legacy counters */
	{ 0xc0010200, 0xc001020b },	/* core counters */
	{ 0xc0010230, 0xc001025f },	/* cache and northbridge counters */
	{ 0xc0011030, 0xc001103f },	/* IBS */
};

static bool is_pmu_msr(uint32_t msr)
{
	for (int i = 0; i < ARRAY_SIZE(pmu_msrs); i++)
		if (msr >= pmu_msrs[i].first && msr <= pmu_msrs[i].last)
			return true;
	return false;
}

static struct model_cpu *begin_access(CPUX86State *env)
{
	struct model_cpu *cpu = model_cpu_of(env);

	for (int i = 0; i < model_machine.threads; i++)
		clock_advance(model_first_thread(cpu) + i);
	return cpu;
}

static void end_access(struct model_cpu *cpu)
{
	for (int i = 0; i < model_machine.threads; i++)
		clock_plan(model_first_thread(cpu) + i);
}

static enum model_access offer(const struct model_part *part, struct model_cpu *cpu,
			       enum model_tally kind, uint32_t number, uint64_t *value)
{
	if (kind == TALLY_MSR_READS && part->rdmsr)
		return part->rdmsr(cpu, number, value);
	if (kind == TALLY_MSR_WRITES && part->wrmsr)
		return part->wrmsr(cpu, number, *value);
	if (kind == TALLY_RDPMC && part->rdpmc)
		return part->rdpmc(cpu, number, value);
	return MODEL_NOT_MINE;
}

static enum model_access ask_parts(CPUX86State *env, enum model_tally kind, uint64_t *value)
{
	enum model_access result = MODEL_NOT_MINE;
	struct model_cpu *cpu;

	BQL_LOCK_GUARD();
	cpu = begin_access(env);
	for (int i = 0; model_parts[i].probe && result == MODEL_NOT_MINE; i++)
		result = offer(&model_parts[i], cpu, kind, env->regs[R_ECX], value);
	if (result != MODEL_NOT_MINE)
		model_tally(kind);
	end_access(cpu);
	return result;
}

/* RDMSR, WRMSR and RDPMC all take the register in ECX and the value in EDX:EAX. */
static bool access_register(CPUX86State *env, enum model_tally kind, uintptr_t pc)
{
	enum model_access result = MODEL_NOT_MINE;
	uint64_t value = 0;

	if (kind == TALLY_MSR_WRITES)
		value = deposit64(env->regs[R_EAX], 32, 32, env->regs[R_EDX]);
	if (model_machine.cpu)
		result = ask_parts(env, kind, &value);
	if (result == MODEL_NOT_MINE && kind != TALLY_RDPMC && !is_pmu_msr(env->regs[R_ECX]))
		return false;
	if (result != MODEL_DONE)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, pc);
	if (kind != TALLY_MSR_WRITES) {
		env->regs[R_EAX] = (uint32_t)value;
		env->regs[R_EDX] = value >> 32;
	}
	return true;
}

bool hook_rdmsr(CPUX86State *env, uintptr_t pc)
{
	return access_register(env, TALLY_MSR_READS, pc);
}

bool hook_wrmsr(CPUX86State *env, uintptr_t pc)
{
	return access_register(env, TALLY_MSR_WRITES, pc);
}

void hook_rdpmc(CPUX86State *env, uintptr_t pc)
{
	access_register(env, TALLY_RDPMC, pc);
}

/* QEMU holds the big lock here, and keeps LVTPC itself unless a part claims it. */
static bool access_apic(uint32_t offset, uint32_t *value, bool write)
{
	enum model_access result = MODEL_NOT_MINE;
	struct model_cpu *cpu;

	if (!model_machine.cpu)
		return false;
	cpu = begin_access(cpu_env(current_cpu));
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->apic_write && write && result == MODEL_NOT_MINE)
			result = part->apic_write(cpu, offset, *value);
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->apic_read && !write && result == MODEL_NOT_MINE)
			result = part->apic_read(cpu, offset, value);
	if (result == MODEL_FAULT)
		model_violation("CPU %d: bad access to APIC register %#x", cpu->index, offset);
	if (result == MODEL_DONE || offset == APIC_LVTPC)
		model_tally(TALLY_LVT);
	if (write && (offset == APIC_ICR || offset == APIC_SELF_IPI))
		model_tally(TALLY_IPIS);
	end_access(cpu);
	return result == MODEL_DONE;
}

bool hook_apic_read(uint32_t offset, uint64_t *value)
{
	uint32_t word = 0;
	bool served = access_apic(offset, &word, false);

	*value = word;
	return served;
}

bool hook_apic_write(uint32_t offset, uint32_t value)
{
	return access_apic(offset, &value, true);
}

void hook_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
	uint32_t leaf = env->regs[R_EAX], subleaf = env->regs[R_ECX];
	uint32_t regs[4] = { *eax, *ebx, *ecx, *edx };
	struct model_cpu *cpu;

	if (!model_machine.cpu)
		return;
	BQL_LOCK_GUARD();
	cpu = begin_access(env);
	if (leaf == SIM_LEAF) {
		uint64_t result = model_call(cpu, subleaf, env->regs[R_ESI]);

		regs[0] = result;
		regs[3] = result >> 32;
	} else {
		for (struct model_part *part = model_parts; part->probe; part++)
			if (part->cpuid)
				part->cpuid(cpu, leaf, subleaf, regs);
	}
	end_access(cpu);
	*eax = regs[0];
	*ebx = regs[1];
	*ecx = regs[2];
	*edx = regs[3];
}

void hook_nmi_taken(void)
{
	model_tally(TALLY_NMIS);
}
