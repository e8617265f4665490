// SPDX-License-Identifier: GPL-2.0
/* AMD Instruction-Based Sampling as a part of the model: its MSRs, settings and tallies. */
#include "qemu/osdep.h"
#include "ibs.h"

#define OFFSET_0_VALID	0x100
/* A driver that passes on an address that is marked invalid leaks this. */
#define STALE_ADDRESS	0xffff888000dead00

static const struct register_row {
	const char *name;
	enum ibs_engine engine;
	enum ibs_cap needs;
	uint64_t reset;
} registers[IBS_REGISTERS] = {
	[FETCH_CTL]	 = { "IbsFetchCtl",	IBS_FETCH },
	[FETCH_LINEAR]	 = { "IbsFetchLinAd",	IBS_FETCH, 0, STALE_ADDRESS },
	[FETCH_PHYSICAL] = { "IbsFetchPhysAd",	IBS_FETCH, 0, STALE_ADDRESS },
	[OP_CTL]	 = { "IbsOpCtl",	IBS_OP },
	[OP_RIP]	 = { "IbsOpRip",	IBS_OP, 0, STALE_ADDRESS },
	[OP_DATA]	 = { "IbsOpData",	IBS_OP },
	[OP_DATA2]	 = { "IbsOpData2",	IBS_OP },
	[OP_DATA3]	 = { "IbsOpData3",	IBS_OP },
	[OP_LINEAR]	 = { "IbsDcLinAd",	IBS_OP, 0, STALE_ADDRESS },
	[OP_PHYSICAL]	 = { "IbsDcPhysAd",	IBS_OP, 0, STALE_ADDRESS },
	[IBS_CONTROL]	 = { "IbsControl" },
	[OP_TARGET]	 = { "IbsBrTarget",	IBS_OP, IBS_CAP_BRANCH_TARGET, STALE_ADDRESS },
	[FETCH_EXTENDED] = { "IbsFetchExtdCtl",	IBS_FETCH, IBS_CAP_FETCH_EXTENDED },
	[OP_DATA4]	 = { "IbsOpData4",	IBS_OP, IBS_CAP_OP_DATA4 },
};

static const char *const tally_names[IBS_TALLIES] = {
	[IBS_TAGGED + IBS_FETCH]	= "ibs_fetches_tagged",
	[IBS_TAGGED + IBS_OP]		= "ibs_ops_tagged",
	[IBS_CYCLES]			= "ibs_cycles",
	[IBS_NMIS]			= "ibs_nmis",
	[IBS_SHARED_NMIS]		= "ibs_shared_nmis",
};

struct ibs_settings ibs_settings = { .seed = 1 };

static struct ibs *threads;

/* The next thread after @ibs, or the first, that @cpu names: an index or SIM_ALL_CPUS. */
static struct ibs *next_of(struct ibs *ibs, int cpu)
{
	if (cpu != SIM_ALL_CPUS)
		return ibs ? NULL : &threads[cpu];
	ibs = ibs ? ibs + 1 : threads;
	return ibs < threads + model_machine.cpus ? ibs : NULL;
}

#define for_each_ibs(cpu) for (struct ibs *ibs = NULL; (ibs = next_of(ibs, cpu));)

static bool exists(uint32_t reg)
{
	return reg < IBS_REGISTERS && !amd.ibs_off &&
	       (!registers[reg].needs || ibs_has(registers[reg].needs));
}

static uint64_t *data_register(struct ibs *ibs, enum ibs_register reg)
{
	if (ibs_counting(ibs, registers[reg].engine))
		model_violation("CPU %d: %s accessed while its engine may overwrite it",
				ibs->cpu->index, registers[reg].name);
	return &ibs->reg[reg];
}

static void count_access(struct ibs *ibs)
{
	if (ibs->accesses_to_foreign_nmi && !--ibs->accesses_to_foreign_nmi)
		model_nmi(ibs->cpu);
}

/* The frame makes an IBS register fault if no part claims it. */
static enum model_access ibs_rdmsr(struct model_cpu *cpu, uint32_t msr, uint64_t *value)
{
	struct ibs *ibs = &threads[cpu->index];
	uint32_t reg = msr - IBS_FIRST_MSR;

	if (!exists(reg))
		return MODEL_NOT_MINE;
	count_access(ibs);
	if (reg == FETCH_CTL || reg == OP_CTL)
		*value = ibs_read_ctl(ibs, registers[reg].engine);
	else if (reg == IBS_CONTROL)
		*value = ibs_control(ibs);
	else
		*value = *data_register(ibs, reg);
	return MODEL_DONE;
}

static enum model_access ibs_wrmsr(struct model_cpu *cpu, uint32_t msr, uint64_t value)
{
	struct ibs *ibs = &threads[cpu->index];
	uint32_t reg = msr - IBS_FIRST_MSR;

	if (!exists(reg))
		return MODEL_NOT_MINE;
	count_access(ibs);
	if (reg == FETCH_CTL || reg == OP_CTL)
		return ibs_write_ctl(ibs, registers[reg].engine, value);
	if (reg != OP_DATA3)
		return MODEL_FAULT;
	*data_register(ibs, reg) = value;
	return MODEL_DONE;
}

static enum model_access apic_read(struct model_cpu *cpu, uint32_t offset, uint32_t *value)
{
	return ibs_apic_read(&threads[cpu->index], offset, value);
}

static enum model_access apic_write(struct model_cpu *cpu, uint32_t offset, uint32_t value)
{
	return ibs_apic_write(&threads[cpu->index], offset, value);
}

static void ibs_run(struct model_cpu *cpu, bool user, uint64_t instructions)
{
	struct ibs *ibs = &threads[cpu->index];

	ibs_nmi_run(ibs, user, instructions);
	if (ibs_settings.free_running)
		ibs_advance(ibs, instructions, instructions,
			    &(struct sim_op){ .address = cpu->x86->env.eip, .cycles = 1 });
}

static uint64_t ibs_horizon(struct model_cpu *cpu, bool user)
{
	const struct ibs *ibs = &threads[cpu->index];
	uint64_t nearest = ibs_nmi_horizon(ibs, user);

	for (int engine = 0; engine < IBS_ENGINES; engine++)
		if (ibs_settings.free_running && ibs_counting(ibs, engine))
			nearest = MIN(nearest, ibs_distance(ibs, engine));
	return nearest;
}

static bool ibs_call(struct model_cpu *cpu, uint32_t call, uint64_t argument, uint64_t *result)
{
	if (call != SIM_IBS_STREAM)
		return false;
	*result = ibs_run_stream(&threads[cpu->index], argument);
	return true;
}

static void apply_seed(void)
{
	for_each_ibs(SIM_ALL_CPUS)
		for (int engine = 0; engine < IBS_ENGINES; engine++)
			ibs->random[engine] = ibs_settings.seed * IBS_ENGINES + engine;
}

static void apply_firmware_ctl(void)
{
	if (amd_has(AMD_NORTHBRIDGE_LVT))
		northbridge_set_ibs_control(ibs_settings.firmware_ctl);
}

/* Firmware takes and gives up entries, but leaves alone the rest. */
static void apply_lvt_taken(uint64_t changed)
{
	for_each_ibs(SIM_ALL_CPUS)
		for (int entry = 0; entry < IBS_LVT_ENTRIES; entry++)
			if (changed & BIT(entry))
				ibs->lvt[entry] = ibs_firmware_lvt(entry);
}

static uint64_t *find_setting(const char *name)
{
	static const struct {
		const char *name;
		uint64_t *value;
	} settings[] = {
		{ "ibs_seed",		&ibs_settings.seed },
		{ "ibs_free_running",	&ibs_settings.free_running },
		{ "ibs_nmi_hold",	&ibs_settings.nmi_hold },
		{ "ibs_nmi_delay",	&ibs_settings.nmi_delay },
		{ "ibs_stop_race",	&ibs_settings.stop_race },
		{ "ibs_firmware_ctl",	&ibs_settings.firmware_ctl },
		{ "ibs_lvt_taken",	&ibs_settings.lvt_taken },
	};

	for (int i = 0; i < ARRAY_SIZE(settings); i++)
		if (!strcmp(name, settings[i].name))
			return settings[i].value;
	return NULL;
}

static void change_setting(uint64_t *setting, uint64_t value)
{
	uint64_t changed = *setting ^ value;

	*setting = value;
	if (setting == &ibs_settings.seed)
		apply_seed();
	else if (setting == &ibs_settings.firmware_ctl)
		apply_firmware_ctl();
	else if (setting == &ibs_settings.lvt_taken)
		apply_lvt_taken(changed);
}

static int find_tally(const char *name)
{
	for (int tally = 0; tally < IBS_TALLIES; tally++)
		if (!strcmp(name, tally_names[tally]))
			return tally;
	return -1;
}

static bool ibs_get(const char *name, int cpu, uint64_t *value)
{
	uint64_t *setting = find_setting(name);
	int tally = find_tally(name);
	uint64_t sum = 0;

	if (!setting && tally < 0)
		return false;
	if (tally >= 0)
		for_each_ibs(cpu)
			sum += ibs->tally[tally];
	*value = setting ? *setting : sum;
	return true;
}

static bool ibs_set(const char *name, int cpu, uint64_t value)
{
	uint64_t *setting = find_setting(name);
	int tally = find_tally(name);

	if (setting) {
		change_setting(setting, value);
	} else if (tally >= 0) {
		for_each_ibs(cpu)
			ibs->tally[tally] = value;
	} else if (!strcmp(name, "foreign_nmi")) {
		for_each_ibs(cpu) {
			ibs->accesses_to_foreign_nmi = value;
			if (!value)
				model_nmi(ibs->cpu);
		}
	} else if (!strcmp(name, "ibs_nb_locked") && amd_has(AMD_NORTHBRIDGE_LVT)) {
		northbridge_lock(value);
	} else {
		return false;
	}
	return true;
}

static void state_line(GString *text, const struct ibs *ibs, const char *name, uint64_t value,
		       uint64_t reset)
{
	if (value != reset)
		g_string_append_printf(text, "cpu%d %s %#" PRIx64 "\n",
				       ibs->cpu->index, name, value);
}

static void ibs_state(GString *text)
{
	static const char *const lvt_names[IBS_LVT_ENTRIES] = {
		"ExtLvt0", "ExtLvt1", "ExtLvt2", "ExtLvt3"
	};

	for_each_ibs(SIM_ALL_CPUS) {
		state_line(text, ibs, registers[FETCH_CTL].name, ibs_read_ctl(ibs, IBS_FETCH), 0);
		state_line(text, ibs, registers[OP_CTL].name, ibs_read_ctl(ibs, IBS_OP), 0);
		state_line(text, ibs, registers[IBS_CONTROL].name, ibs_control(ibs),
			   ibs_settings.firmware_ctl);
		for (int entry = 0; entry < IBS_LVT_ENTRIES; entry++)
			state_line(text, ibs, lvt_names[entry], ibs->lvt[entry],
				   ibs_firmware_lvt(entry));
	}
}

static void ibs_reset(void)
{
	for_each_ibs(SIM_ALL_CPUS) {
		for (int reg = 0; reg < IBS_REGISTERS; reg++)
			ibs->reg[reg] = registers[reg].reset;
		ibs->nmi = (struct ibs_nmi){};
	}
	apply_firmware_ctl();
	apply_lvt_taken(UINT64_MAX);
}

static bool ibs_probe(void)
{
	if (!amd_identify())
		return false;
	threads = g_new0(struct ibs, model_machine.cpus);
	for (int i = 0; i < model_machine.cpus; i++)
		threads[i].cpu = &model_machine.cpu[i];
	apply_seed();
	if (amd_has(AMD_NORTHBRIDGE_LVT))
		northbridge_create();
	else
		ibs_settings.firmware_ctl = OFFSET_0_VALID;
	return true;
}

static const struct model_part ibs_part = {
	.probe		= ibs_probe,
	.reset		= ibs_reset,
	.rdmsr		= ibs_rdmsr,
	.wrmsr		= ibs_wrmsr,
	.apic_read	= apic_read,
	.apic_write	= apic_write,
	.run		= ibs_run,
	.horizon	= ibs_horizon,
	.call		= ibs_call,
	.get		= ibs_get,
	.set		= ibs_set,
	.state		= ibs_state,
};

MODEL_PART(ibs_part)
