// SPDX-License-Identifier: GPL-2.0
/* The uncore as a part of the model: its boxes, their reset, and the calls and settings. */
#include "qemu/osdep.h"
#include "qemu/seqlock.h"
#include "system/cpu-timers.h"
#include "system/cpu-timers-internal.h"
#include "qemu/cutils.h"
#include "qemu/error-report.h"
#include "uncore.h"

#define PREFIX		"uncore."
#define PRELOAD_GAP	1000

struct uncore uncore = {
	.clock = 1,
	.bus_order = 0x3210,
	.node_ids = 0x3210,
	.ubox_fixed_width = 48,
	.host_bridge = 0x0100,
	.bar_enabled = 1,
};

void uncore_violation(const struct uncore_box *box, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	model_violation("socket %d %s%d: %s", box->socket->id, box->type->name, box->index, text);
}

bool uncore_box_exists(const struct uncore_box *box)
{
	return !box->type->per_core || box->index < uncore.cbos;
}

struct uncore_box *uncore_find_box(int socket, const char *name, int index)
{
	GPtrArray *boxes = uncore.socket[socket].boxes;

	for (unsigned int i = 0; i < boxes->len; i++) {
		struct uncore_box *box = boxes->pdata[i];

		if (box->index == index && !strcmp(box->type->name, name))
			return uncore_box_exists(box) ? box : NULL;
	}
	return NULL;
}

/* The boxes of all sockets. */
static GPtrArray *all_boxes;

static struct uncore_box *box_at(unsigned int i)
{
	return i < all_boxes->len ? all_boxes->pdata[i] : NULL;
}

static void each_box(void (*action)(struct uncore_box *box))
{
	for (unsigned int i = 0; box_at(i); i++)
		action(box_at(i));
}

static void create_socket(int id, int channels)
{
	struct uncore_socket *socket = &uncore.socket[id];

	socket->id = id;
	socket->channels = BIT(channels) - 1;
	socket->boxes = g_ptr_array_new();
	for (const struct uncore_type *const *type = uncore.generation->types; *type; type++) {
		for (int i = 0; i < (*type)->boxes; i++) {
			struct uncore_box *box = g_new0(struct uncore_box, 1);

			box->type = *type;
			box->socket = socket;
			box->index = i;
			box->steady = uncore_new_steady_events();
			g_ptr_array_add(socket->boxes, box);
			g_ptr_array_add(all_boxes, box);
		}
		if ((*type)->per_core)
			uncore.cbos = MIN(uncore.cbos, (*type)->boxes);
	}
}

static bool probe(void)
{
	const struct uncore_cpu *cpu = uncore_cpus;

	while (cpu->generation && cpu->model != model_machine.model)
		cpu++;
	if (model_machine.amd || model_machine.family != 6 || !cpu->generation)
		return false;
	if (model_machine.sockets > UNCORE_SOCKETS) {
		error_report("the uncore model has at most %d sockets", UNCORE_SOCKETS);
		exit(EXIT_FAILURE);
	}

	uncore.generation = cpu->generation;
	uncore.cbos = model_machine.cores;
	all_boxes = g_ptr_array_new();
	for (int i = 0; i < model_machine.sockets; i++)
		create_socket(i, cpu->channels);
	uncore_create_pci();
	if (uncore.generation->host_bridge)
		uncore_create_host_bridge();
	return true;
}

static void preload(struct uncore_box *box)
{
	for (int i = 0; uncore.preload && i <= UNCORE_FIXED; i++) {
		int width = uncore_width(box, i);

		if (width)
			box->counter[i].value = (BIT_ULL(MIN(uncore.preload, width)) -
						 PRELOAD_GAP) & BITS(width - 1, 0);
	}
}

static void freeze_as_firmware(struct uncore_box *box)
{
	if (uncore.firmware_frozen && box->type->control)
		box->control = CONTROL_FREEZE | CONTROL_MAY_FREEZE;
}

static void count_as_firmware(struct uncore_box *box)
{
	if (!uncore.firmware_counter || !box->type->select)
		return;
	box->counter[0].select = SELECT_ENABLE | box->type->clock_event;
	if (uncore.generation->global_valid)
		box->socket->global |= uncore_global_enable(box, 0);
}

static void narrow_fixed_counter(struct uncore_box *box)
{
	box->counter[UNCORE_FIXED].value &= BITS(uncore_width(box, UNCORE_FIXED) - 1, 0);
}

static void end_steady_events(struct uncore_box *box)
{
	g_array_set_size(box->steady, 0);
}

static void clear_box(struct uncore_box *box)
{
	box->socket->global = 0;
	box->socket->status = 0;
	box->control = 0;
	memset(box->filter, 0, sizeof(box->filter));
	memset(box->counter, 0, sizeof(box->counter));
}

static void reset(void)
{
	each_box(uncore_catch_up);
	each_box(clear_box);
	each_box(preload);
	each_box(freeze_as_firmware);
	each_box(count_as_firmware);
}

static bool names_box(const struct sim_uncore_event *event, const struct uncore_box *box)
{
	return !strncmp(event->box, box->type->name, sizeof(event->box)) &&
	       (event->socket == SIM_UNCORE_ALL || event->socket == box->socket->id) &&
	       (event->index == SIM_UNCORE_ALL || event->index == box->index) &&
	       uncore_box_exists(box);
}

/* Returns the number of boxes that the event names. */
static uint64_t announce(const struct sim_uncore_event *event)
{
	uint64_t boxes = 0;

	for (unsigned int i = 0; box_at(i); i++) {
		if (names_box(event, box_at(i))) {
			uncore_announce(box_at(i), event);
			boxes++;
		}
	}
	return boxes;
}

static bool call(struct model_cpu *cpu, uint32_t number, uint64_t argument, uint64_t *result)
{
	struct sim_uncore_event event;
	uint64_t cycles;

	*result = 0;
	switch (number) {
	case SIM_UNCORE_EVENT:
		if (model_read_guest(cpu, argument, &event, sizeof(event)))
			*result = announce(&event);
		return true;
	case SIM_UNCORE_CLOCK:
		if (model_read_guest(cpu, argument, &cycles, sizeof(cycles)))
			for (unsigned int i = 0; box_at(i); i++)
				uncore_advance_clock(box_at(i), cycles);
		return true;
	case SIM_UNCORE_FINGERPRINT:
		each_box(uncore_fingerprint);
		return true;
	default:
		return false;
	}
}

/* @apply brings each box into line with a new value. */
static const struct setting {
	const char *name;
	uint64_t *value;
	void (*apply)(struct uncore_box *box);
} settings[] = {
	{ "absent", &uncore.absent },
	{ "bar_enabled", &uncore.bar_enabled },
	{ "bus_order", &uncore.bus_order },
	{ "carried", &uncore.carried },
	{ "carry", &uncore.carry },
	{ "carry_skip", &uncore.carry_skip },
	{ "cbos", &uncore.cbos },
	{ "clock", &uncore.clock },
	{ "firmware_counter", &uncore.firmware_counter, count_as_firmware },
	{ "firmware_frozen", &uncore.firmware_frozen, freeze_as_firmware },
	{ "host_bridge", &uncore.host_bridge },
	{ "node_ids", &uncore.node_ids },
	{ "preload", &uncore.preload, preload },
	{ "ubox_fixed_width", &uncore.ubox_fixed_width, narrow_fixed_counter },
};

static const struct setting *find_setting(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(settings); i++)
		if (!strcmp(name, settings[i].name))
			return &settings[i];
	return NULL;
}

static bool get(const char *name, int cpu, uint64_t *value)
{
	const struct setting *setting;

	if (!strstart(name, PREFIX, &name))
		return false;

	if (!strcmp(name, "steady_left")) {
		each_box(uncore_catch_up);
		*value = 0;
		for (unsigned int i = 0; box_at(i); i++)
			*value += uncore_steady_left(box_at(i));
		return true;
	}

	setting = find_setting(name);
	if (setting)
		*value = *setting->value;
	return setting;
}

/* Time passes, and the boxes count, while no CPU runs: a long SMI. */
static void stall(uint64_t nanoseconds)
{
	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qatomic_set_i64(&timers_state.qemu_icount_bias,
			timers_state.qemu_icount_bias + nanoseconds);
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qemu_clock_notify(QEMU_CLOCK_VIRTUAL);
}

static bool set(const char *name, int cpu, uint64_t value)
{
	const struct setting *setting;

	if (!strstart(name, PREFIX, &name))
		return false;
	if (strstart(name, "hide.", &name))
		return uncore_hide(name, value);

	each_box(uncore_catch_up);
	setting = find_setting(name);
	if (setting) {
		*setting->value = value;
		if (setting->apply)
			each_box(setting->apply);
	} else if (!strcmp(name, "channels")) {
		for (int i = 0; i < UNCORE_SOCKETS; i++)
			uncore.socket[i].channels = value;
	} else if (!strcmp(name, "steady_left") && !value) {
		each_box(end_steady_events);
	} else if (!strcmp(name, "stall") && icount_enabled()) {
		stall(value);
	} else if (!strcmp(name, "reset")) {
		reset();
	} else {
		return false;
	}
	return true;
}

static void print_register(GString *text, const struct uncore_box *box, const char *name,
			   int index, uint64_t value)
{
	if (value)
		g_string_append_printf(text, "socket%d %s%d %s%d %#" PRIx64 "\n", box->socket->id,
				       box->type->name, box->index, name, index, value);
}

static void state(GString *text)
{
	for (int i = 0; i < model_machine.sockets; i++)
		if (uncore.socket[i].global)
			g_string_append_printf(text, "socket%d uncore global %#" PRIx64 "\n", i,
					       uncore.socket[i].global);

	for (unsigned int n = 0; box_at(n); n++) {
		const struct uncore_box *box = box_at(n);

		print_register(text, box, "control", 0, box->control);
		print_register(text, box, "fixed_select", 0, box->counter[UNCORE_FIXED].select);
		for (int i = 0; i < UNCORE_COUNTERS; i++)
			print_register(text, box, "select", i, box->counter[i].select);
		for (int i = 0; i < UNCORE_FILTERS; i++)
			print_register(text, box, "filter", i, box->filter[i]);
	}
}

static const struct model_part uncore_part = {
	.probe = probe,
	.reset = reset,
	.rdmsr = uncore_rdmsr,
	.wrmsr = uncore_wrmsr,
	.traffic = uncore_traffic,
	.call = call,
	.get = get,
	.set = set,
	.state = state,
};

MODEL_PART(uncore_part)
