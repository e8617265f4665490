// SPDX-License-Identifier: GPL-2.0
/*
 * The pmu-model device: it finds the parts that the machine has, serves them,
 * and answers the calls of abi.h.
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/cutils.h"
#include "qemu/main-loop.h"
#include "hw/boards.h"
#include "hw/i386/apic_internal.h"
#include "hw/qdev-properties.h"
#include "system/reset.h"
#include "system/runstate.h"
#include "frame.h"

#define MAX_PARTS	16
#define EXIT_VIOLATION	70

struct model_device {
	DeviceState parent;
	char *settings;
};

struct model_machine model_machine;
struct model_part model_parts[MAX_PARTS + 1];

static const struct model_part *known_parts[MAX_PARTS];
static int known_part_count;
static uint64_t (*tallies)[TALLY_KINDS];
/* While the setting "tolerate" is on, violations are only counted: for tests of the model. */
static uint64_t tolerate, violations;

static const char *const tally_names[TALLY_KINDS] = {
	[TALLY_MSR_READS]	= "msr_reads",
	[TALLY_MSR_WRITES]	= "msr_writes",
	[TALLY_RDPMC]		= "rdpmc",
	[TALLY_LVT]		= "lvt",
	[TALLY_PCI_READS]	= "pci_reads",
	[TALLY_PCI_WRITES]	= "pci_writes",
	[TALLY_MMIO_READS]	= "mmio_reads",
	[TALLY_IPIS]		= "ipis",
	[TALLY_NMIS]		= "nmis",
};

void model_add_part(const struct model_part *part)
{
	assert(known_part_count < MAX_PARTS);
	known_parts[known_part_count++] = part;
}

void model_tally(enum model_tally kind)
{
	if (tallies && current_cpu)
		tallies[current_cpu->cpu_index][kind]++;
}

void model_violation(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	violations++;
	if (tolerate)
		return;
	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	fprintf(stderr, "pmu-model: violation: %s\n", text);
	exit(EXIT_VIOLATION);
}

static void copy_guest(struct model_cpu *cpu, uint64_t address, void *data, size_t size, bool write)
{
	if (cpu_memory_rw_debug(CPU(cpu->x86), address, data, size, write))
		model_violation("a call's argument at %#" PRIx64 " is not paged in", address);
}

bool model_read_guest(struct model_cpu *cpu, uint64_t address, void *to, size_t size)
{
	copy_guest(cpu, address, to, size, false);
	return true;
}

void model_nmi(struct model_cpu *cpu)
{
	cpu_interrupt(CPU(cpu->x86), CPU_INTERRUPT_NMI);
}

void model_pmi(struct model_cpu *cpu)
{
	apic_deliver_pmi(cpu->x86->apic_state);
	if (!model_machine.amd)
		APIC_COMMON(cpu->x86->apic_state)->lvt[APIC_LVT_PERFORM] |= APIC_LVT_MASKED;
}

/* Add one CPU's share of the tally @name to @sum; false if there is no such tally. */
static bool add_tally(const char *name, struct model_cpu *cpu, uint64_t *sum)
{
	bool accesses = !strcmp(name, "accesses"), known = false;

	if (!strcmp(name, "instructions")) {
		*sum += clock_instructions(cpu);
		return true;
	}
	for (int kind = 0; kind < TALLY_KINDS; kind++) {
		if (accesses ? kind <= TALLY_MMIO_READS : !strcmp(name, tally_names[kind])) {
			*sum += tallies[cpu->index][kind];
			known = true;
		}
	}
	return known;
}

static bool get_value(const char *name, int cpu, uint64_t *value)
{
	bool known = false;

	if (!strcmp(name, "violations")) {
		*value = violations;
		return true;
	}
	*value = 0;
	for (int i = 0; i < model_machine.cpus; i++)
		if (cpu == SIM_ALL_CPUS || cpu == i)
			known = add_tally(name, &model_machine.cpu[i], value);
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->get)
			known = known || part->get(name, cpu, value);
	return known;
}

static bool set_value(const char *name, int cpu, uint64_t value)
{
	bool known = false;

	if (!strcmp(name, "tolerate")) {
		tolerate = value;
		return true;
	}
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->set)
			known |= part->set(name, cpu, value);
	return known;
}

static uint64_t call_value(struct model_cpu *cpu, uint32_t call, uint64_t argument)
{
	struct sim_value v;

	model_read_guest(cpu, argument, &v, sizeof(v));
	v.name[sizeof(v.name) - 1] = 0;
	if (v.cpu < SIM_ALL_CPUS || v.cpu >= model_machine.cpus)
		model_violation("'%s' of CPU %" PRId64 ", which does not exist", v.name, v.cpu);
	if (call == SIM_GET ? !get_value(v.name, v.cpu, &v.value) :
			      !set_value(v.name, v.cpu, v.value))
		model_violation("this machine has no %s '%s'",
				call == SIM_GET ? "value" : "setting", v.name);
	return v.value;
}

static uint64_t call_state(struct model_cpu *cpu, uint64_t argument)
{
	g_autoptr(GString) text = g_string_new("");
	struct sim_buffer buffer;

	model_read_guest(cpu, argument, &buffer, sizeof(buffer));
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->state)
			part->state(text);
	copy_guest(cpu, buffer.address, text->str, MIN(buffer.size, text->len + 1), true);
	return text->len;
}

static uint64_t call_traffic(struct model_cpu *cpu, uint64_t argument)
{
	struct sim_traffic traffic;

	model_read_guest(cpu, argument, &traffic, sizeof(traffic));
	if (traffic.request > SIM_PREFETCH_READ || traffic.source > SIM_REMOTE_DRAM)
		model_violation("traffic of unknown request %u or source %u",
				traffic.request, traffic.source);
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->traffic)
			part->traffic(cpu, &traffic);
	return 0;
}

uint64_t model_call(struct model_cpu *cpu, uint32_t call, uint64_t argument)
{
	uint64_t result = 0;

	switch (call) {
	case SIM_PROBE:
		return SIM_SIGNATURE;
	case SIM_GET:
	case SIM_SET:
		return call_value(cpu, call, argument);
	case SIM_STATE:
		return call_state(cpu, argument);
	case SIM_TRAFFIC:
		return call_traffic(cpu, argument);
	}
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->call && part->call(cpu, call, argument, &result))
			return result;
	model_violation("this machine has no call %#x", call);
	return 0;
}

static void describe_machine(struct model_machine *machine)
{
	CPUX86State *env = cpu_env(first_cpu);
	uint32_t version = env->cpuid_version;
	CPUState *cs;

	machine->amd = IS_AMD_CPU(env);
	machine->family = extract32(version, 8, 4) + extract32(version, 20, 8);
	machine->model = extract32(version, 4, 4) | extract32(version, 16, 4) << 4;
	machine->sockets = current_machine->smp.sockets;
	machine->cores = current_machine->smp.cores;
	machine->threads = current_machine->smp.threads;
	machine->cpus = current_machine->smp.cpus;
	machine->cpu = g_new0(struct model_cpu, machine->cpus);
	CPU_FOREACH(cs) {
		X86CPU *x86 = X86_CPU(cs);

		machine->cpu[cs->cpu_index] = (struct model_cpu){
			x86, cs->cpu_index, x86->socket_id, x86->core_id, x86->thread_id
		};
	}
}

/* @settings is "name=value:name=value". */
static void apply_settings(const char *settings, Error **errp)
{
	g_auto(GStrv) list = g_strsplit(settings ?: "", ":", 0);

	for (char **setting = list; *setting; setting++) {
		g_auto(GStrv) pair = g_strsplit(*setting, "=", 2);
		uint64_t value;

		if (g_strv_length(pair) != 2 || qemu_strtou64(pair[1], NULL, 0, &value)) {
			error_setg(errp, "setting '%s' is not name=number", *setting);
			return;
		}
		if (!set_value(pair[0], SIM_ALL_CPUS, value)) {
			error_setg(errp, "this machine has no setting '%s'", pair[0]);
			return;
		}
	}
}

static void reset_parts(void *unused)
{
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->reset)
			part->reset();
}

static void wake_up(void *unused)
{
	qemu_system_wakeup_request(QEMU_WAKEUP_REASON_OTHER, &error_fatal);
}

/*
 * Under -icount no time passes while every CPU sleeps, so no alarm would ever come.
 * The wait lets QEMU's CPU thread come to rest, without which a run could not be repeated.
 */
static void suspended(Notifier *notifier, void *unused)
{
	static QEMUTimer *alarm;

	alarm = alarm ?: timer_new_ms(QEMU_CLOCK_REALTIME, wake_up, NULL);
	timer_mod(alarm, qemu_clock_get_ms(QEMU_CLOCK_REALTIME) + 100);
}

static Notifier suspend_notifier = { .notify = suspended };

static void model_realize(DeviceState *device, Error **errp)
{
	int present = 0;

	describe_machine(&model_machine);
	tallies = g_malloc0_n(model_machine.cpus, sizeof(*tallies));
	clock_init();
	for (int i = 0; i < known_part_count; i++)
		if (known_parts[i]->probe())
			model_parts[present++] = *known_parts[i];
	apply_settings(container_of(device, struct model_device, parent)->settings, errp);
	qemu_register_reset(reset_parts, NULL);
	qemu_register_suspend_notifier(&suspend_notifier);
}

static const Property model_properties[] = {
	DEFINE_PROP_STRING("settings", struct model_device, settings),
};

static void model_class_init(ObjectClass *class, void *unused)
{
	DeviceClass *device = DEVICE_CLASS(class);

	device->realize = model_realize;
	device->hotpluggable = false;
	device_class_set_props(device, model_properties);
}

static const TypeInfo model_types[] = {
	{
		.name = "pmu-model",
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct model_device),
		.class_init = model_class_init,
	},
};

DEFINE_TYPES(model_types)
