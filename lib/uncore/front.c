// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU "uncore" while the kernel's own driver has the hardware.
 *
 * A source is one config, counted on every channel of a socket by kernel counters,
 * its children. To the engine they are free-running counters, which any number of
 * events can read. They are pinned, because they would otherwise be multiplexed
 * without our events' times showing it.
 */
#include <linux/kref.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/slab.h>

#include "pmux.h"
#include "uncore.h"

struct uncore_source {
	struct list_head node;
	struct kref users;
	struct uncore_bank *bank;
	unsigned long boxes;
	u64 config;
	/* Its children were closed for a suspend. */
	bool asleep;
	/* The client's memory controller PMU does not hold its own module. */
	struct module *driver;
	/* NULL without its device, and in a suspend. Set under the bank's lock and sources_lock. */
	struct perf_event *children[UNCORE_MAX_BOXES];
};

static DEFINE_MUTEX(sources_lock);
static LIST_HEAD(sources);
/* A device that the driver is giving up; no child may be made meanwhile. */
static struct device *leaving;

static int type_of(const struct uncore_type *type, int index)
{
	char name[UNCORE_NAME_SIZE];

	pmux_uncore_name(name, type, index);
	return pmux_pmu_type(name);
}

/* The boxes of @type for which there is a PMU. */
unsigned long pmux_uncore_registered_boxes(const struct uncore_type *type)
{
	unsigned long boxes = 0;
	int i;

	for (i = 0; i < type->boxes; i++) {
		if (type_of(type, i) >= 0)
			boxes |= BIT(i);
	}
	return boxes;
}

/* Is that what the driver last read? It is what a device gives that no longer answers. */
static bool read_all_ones(struct perf_event *child)
{
	return local64_read(&child->hw.prev_count) ==
	       (pmux_uncore.platform->memory->width == 32 ? U32_MAX : U64_MAX);
}

/* A child is read on its own CPU, with IRQs off, so its driver cannot be busy with it. */
static int count_child(struct uncore_tap *tap, bool stopped)
{
	struct perf_event *child = *tap->child;
	u64 before, raw;
	int cpu;

	if (!child)
		return -EIO;
	/* When a CPU leaves, our events move before the children do. */
	cpu = READ_ONCE(child->cpu);
	if (cpu != smp_processor_id())
		return cpumask_test_cpu(cpu, &pmux_uncore.cpus) ? -EIO : -EAGAIN;
	if (READ_ONCE(child->state) < PERF_EVENT_STATE_INACTIVE)
		return -EIO;

	/*
	 * A carry between the halves of a PCI counter makes the driver read 2^32 too
	 * much. To read again replaces that error with one of 2^48, which we mask off.
	 */
	raw = local64_read(&child->hw.prev_count);
	while (READ_ONCE(child->state) == PERF_EVENT_STATE_ACTIVE) {
		before = raw;
		child->pmu->read(child);
		if (read_all_ones(child))
			return -EIO;
		raw = local64_read(&child->hw.prev_count);
		if (upper_32_bits(raw) == upper_32_bits(before))
			break;
	}
	tap->last = local64_read(&child->count);
	return 0;
}

const struct uncore_access pmux_uncore_children = {
	.count = count_child,
};

static void set_child(struct uncore_source *source, int channel, struct perf_event *child)
{
	struct perf_event *old = source->children[channel];

	scoped_guard(bank_irqsave, source->bank)
		source->children[channel] = child;
	if (old)
		perf_event_release_kernel(old);
}

static void release_children(struct uncore_source *source)
{
	int i;

	for (i = 0; i < UNCORE_MAX_BOXES; i++)
		set_child(source, i, NULL);
}

static void free_source(struct uncore_source *source)
{
	release_children(source);
	module_put(source->driver);
	kfree(source);
}

static void last_user_gone(struct kref *users)
{
	struct uncore_source *source = container_of(users, struct uncore_source, users);

	list_del(&source->node);
	free_source(source);
}

/* Pinned counters that do not fit are put in error, and those of a socket that left are off. */
static bool is_counting(const struct uncore_source *source)
{
	int i;

	guard(bank_irqsave)(source->bank);
	for_each_set_bit(i, &source->boxes, UNCORE_MAX_BOXES) {
		const struct perf_event *child = source->children[i];

		if (!child || READ_ONCE(child->state) < PERF_EVENT_STATE_INACTIVE ||
		    !(READ_ONCE(child->attach_state) & PERF_ATTACH_CONTEXT))
			return false;
	}
	return true;
}

static int create_children(struct uncore_source *source, int cpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .pinned = 1 };
	struct perf_event *child;
	int type, i;

	for_each_set_bit(i, &source->boxes, UNCORE_MAX_BOXES) {
		type = type_of(pmux_uncore.platform->memory, i);
		if (type < 0 || READ_ONCE(leaving))
			return -ENODEV;
		attr.type = type;
		attr.config = source->config;
		child = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
		if (IS_ERR(child))
			return PTR_ERR(child);
		set_child(source, i, child);
		if (read_all_ones(child))
			return -ENODEV;
	}
	return is_counting(source) ? 0 : -EBUSY;
}

static bool serves(const struct uncore_source *source, const struct uncore_request *request,
		   u64 config)
{
	return source && source->bank == request->bank && source->boxes == request->boxes &&
	       source->config == config && is_counting(source);
}

static struct uncore_source *get_source(const struct uncore_request *request, u64 config, int cpu)
{
	struct uncore_source *source;
	struct module *driver;
	int err;

	guard(mutex)(&sources_lock);
	list_for_each_entry(source, &sources, node) {
		if (serves(source, request, config)) {
			kref_get(&source->users);
			return source;
		}
	}

	driver = pmux_uncore_get_rival();
	if (IS_ERR(driver))
		return ERR_PTR(-ENODEV);
	source = kzalloc_obj(*source);
	if (!source) {
		module_put(driver);
		return ERR_PTR(-ENOMEM);
	}
	kref_init(&source->users);
	source->bank = request->bank;
	source->boxes = request->boxes;
	source->config = config;
	source->driver = driver;

	err = create_children(source, cpu);
	if (err) {
		free_source(source);
		return ERR_PTR(err);
	}
	list_add(&source->node, &sources);
	return source;
}

static struct uncore_source *source_in(const struct perf_event *member,
				       const struct uncore_request *request, u64 config)
{
	const struct pmu *pmu = &request->bank->unit->queues[request->bank->socket].pmu;
	const struct uncore_event *ue = member->pmu_private;
	int i;

	for (i = 0; member->pmu == pmu && i < UNCORE_MAX_SIGNALS; i++) {
		if (serves(ue->sources[i], request, config))
			return ue->sources[i];
	}
	return NULL;
}

/*
 * perf holds the context's mutex while a member joins a group, and creating a
 * child would take it again. So members can only share their leader's sources.
 */
static int borrow_sources(struct uncore_event *ue, const struct uncore_request *request)
{
	int i;

	for (i = 0; i < request->nr_signals; i++) {
		ue->sources[i] = source_in(ue->event->group_leader, request, request->signals[i]);
		if (!ue->sources[i])
			return pmux_refuse(ue->event, -EINVAL,
					   "while intel_uncore is active, only reads and writes can be grouped; drop the braces, or rmmod intel_uncore and load again");
	}
	for (i = 0; i < request->nr_signals; i++)
		kref_get(&ue->sources[i]->users);
	return 0;
}

static int refuse_source(struct perf_event *event, int err)
{
	if (err == -EBUSY)
		return pmux_refuse(event, err,
				   "a channel has no counter to pin; count fewer events, or rmmod intel_uncore and load again");
	if (err == -ENOMEM || err == -EACCES)
		return err;
	return pmux_refuse(event, -ENODEV,
			   "intel_uncore cannot count on every channel of CPU %d's socket (error %d); use the uncore_imc PMUs one by one",
			   event->cpu, err);
}

static int get_sources(struct uncore_event *ue, const struct uncore_request *request)
{
	const struct uncore_platform *platform = pmux_uncore.platform;
	u64 config = request->signals[0];
	struct uncore_source *source;
	int i;

	for (i = 0; i < request->nr_signals; i++) {
		source = get_source(request, request->signals[i], ue->event->cpu);
		if (IS_ERR(source)) {
			pmux_uncore_close_children(ue);
			return refuse_source(ue->event, PTR_ERR(source));
		}
		ue->sources[i] = source;
	}

	/* In case members follow, reads bring writes along if there is room, and writes reads. */
	if (i == 1 && ue->event->attr.config2 && config != UNCORE_CLOCKTICKS) {
		config ^= platform->dram_read ^ platform->dram_write;
		source = get_source(request, config, ue->event->cpu);
		ue->sources[1] = IS_ERR(source) ? NULL : source;
	}
	return 0;
}

/* The driver may have been reloaded, so look again. No channel that it ever had may be missing. */
int pmux_uncore_find_children(struct perf_event *event, struct uncore_request *request)
{
	unsigned long boxes = pmux_uncore_registered_boxes(pmux_uncore.platform->memory);

	if (request->boxes & ~boxes)
		return pmux_refuse(event, -ENODEV,
				   "intel_uncore or one of its channels has gone; load pmu_extra again");
	request->boxes = boxes;
	return 0;
}

int pmux_uncore_open_children(struct uncore_event *ue, const struct uncore_request *request)
{
	int channels = ue->nr_taps / request->nr_signals, err, i;
	const struct perf_event *child;

	if (ue->event->group_leader == ue->event)
		err = get_sources(ue, request);
	else
		err = borrow_sources(ue, request);
	if (err)
		return err;

	for (i = 0; i < ue->nr_taps; i++)
		ue->taps[i].child = &ue->sources[i / channels]->children[ue->taps[i].channel];

	/* Our events go where the driver has put the children, unless that CPU is leaving. */
	guard(bank_irqsave)(ue->bank);
	child = *ue->taps[0].child;
	if (child && cpumask_test_cpu(READ_ONCE(child->cpu), &pmux_uncore.cpus))
		WRITE_ONCE(ue->bank->cpu, READ_ONCE(child->cpu));
	return 0;
}

void pmux_uncore_close_children(struct uncore_event *ue)
{
	int i;

	for (i = 0; i < UNCORE_MAX_SIGNALS && ue->sources[i]; i++) {
		guard(mutex)(&sources_lock);
		kref_put(&ue->sources[i]->users, last_user_gone);
	}
}

/* The driver's events do not survive a suspend: it restores no register, and moves no event. */
void pmux_uncore_suspend_children(void)
{
	struct uncore_source *source;

	guard(mutex)(&sources_lock);
	list_for_each_entry(source, &sources, node) {
		source->asleep = is_counting(source);
		release_children(source);
	}
}

/* Where this fails, the source's events find no child, and say so. */
static void recreate_children(struct work_struct *work)
{
	struct uncore_source *source;

	guard(mutex)(&sources_lock);
	list_for_each_entry(source, &sources, node) {
		int cpu = READ_ONCE(source->bank->cpu);

		if (source->asleep && cpu >= 0 && create_children(source, cpu))
			release_children(source);
	}
}

static DECLARE_WORK(recreation, recreate_children);

/* In a kernel thread, because whoever has suspended the machine may have no right to count. */
void pmux_uncore_resume_children(void)
{
	schedule_work(&recreation);
	flush_work(&recreation);
}

/* The driver frees a box with its device, though events still point to it. Close ours first. */
static int device_leaves(struct notifier_block *block, unsigned long action, void *data)
{
	struct device *dev = data;
	struct uncore_source *source;
	struct perf_event *child;
	int i;

	if (action == BUS_NOTIFY_UNBOUND_DRIVER)
		cmpxchg(&leaving, dev, NULL);
	if (action != BUS_NOTIFY_UNBIND_DRIVER || strcmp(dev->driver->mod_name ?: "", UNCORE_RIVAL))
		return NOTIFY_DONE;

	guard(mutex)(&sources_lock);
	WRITE_ONCE(leaving, dev);
	list_for_each_entry(source, &sources, node) {
		for (i = 0; i < UNCORE_MAX_BOXES; i++) {
			child = source->children[i];
			if (child && child->pmu_private == dev_get_drvdata(dev))
				set_child(source, i, NULL);
		}
	}
	return NOTIFY_OK;
}

static struct notifier_block device_watch = { .notifier_call = device_leaves };

static void stop_watching(void *block)
{
	bus_unregister_notifier(&pci_bus_type, block);
}

int pmux_uncore_watch_devices(struct device *dev)
{
	return bus_register_notifier(&pci_bus_type, &device_watch) ?:
	       devm_add_action_or_reset(dev, stop_watching, &device_watch);
}
