// SPDX-License-Identifier: GPL-2.0
/* The units whose boxes answer, as PMUs with their files in sysfs. */
#include "pmux.h"
#include "uncore.h"

/*
 * A box's PMU lists the sockets that have the box. The sum lists them all: to
 * refuse a socket is better than a total that leaves it out.
 */
static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct uncore_unit *unit = to_uncore_queue(dev_get_drvdata(dev))->unit;
	unsigned int socket;
	cpumask_var_t cpus;
	ssize_t length;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	for (socket = 0; socket < pmux_uncore.sockets; socket++) {
		const struct uncore_bank *bank = &unit->banks[socket];
		int cpu = READ_ONCE(bank->cpu);

		if (cpu >= 0 && (unit == pmux_uncore.memory ||
				 READ_ONCE(bank->boxes[__ffs(unit->boxes)].alive)))
			cpumask_set_cpu(cpu, cpus);
	}
	length = sysfs_emit(text, "%*pbl\n", cpumask_pr_args(cpus));
	free_cpumask_var(cpus);
	return length;
}
static DEVICE_ATTR_RO(cpumask);

static int register_unit(struct device *dev, struct uncore_unit *unit)
{
	bool sum = unit == pmux_uncore.memory;
	const struct uncore_type *type = uncore_events_of(unit);
	struct pmux_sysfs *sysfs = pmux_sysfs_new(dev);
	unsigned int socket;
	enum pmux_word word;
	int err = 0;

	for (word = PMUX_CONFIG; word < PMUX_WORDS; word++)
		unit->known_bits[word] = pmux_format_bits(type->formats, word);
	if (sum)
		unit->known_bits[PMUX_CONFIG2] |= pmux_uncore_memory_bits();

	/* These first, because socket 0's hands events to them. */
	for (socket = 1; !err && socket < pmux_uncore.sockets; socket++) {
		struct uncore_queue *queue = &unit->queues[socket];

		scnprintf(queue->name, sizeof(queue->name), "socket%u_%s", socket, unit->name);
		err = pmux_add_hidden_pmu(dev, &queue->pmu, queue->name);
	}

	pmux_sysfs_add(sysfs, PMUX_TOP, &dev_attr_cpumask.attr);
	pmux_sysfs_add_formats(sysfs, type->formats);
	if (!sum || !type->name)
		pmux_sysfs_add_aliases(sysfs, type->aliases);
	if (sum)
		pmux_uncore_add_memory_terms(sysfs);
	return err ?: pmux_add_pmu(&unit->queues->pmu, unit->name, -1, sysfs);
}

/* Tell the log of each box that should be there and is not. Returns the foreign counters. */
static int report_boxes(const struct uncore_unit *unit)
{
	char name[UNCORE_NAME_SIZE];
	unsigned int socket;
	int foreign = 0, i;

	for (socket = 0; socket < pmux_uncore.sockets; socket++) {
		const struct uncore_bank *bank = &unit->banks[socket];

		for (i = 0; bank->cpu >= 0 && unit->boxes >> i; i++) {
			foreign += hweight8(bank->boxes[i].foreign);
			if (bank->boxes[i].alive || (unit->type->one_per_core && unit->index))
				continue;
			pmux_uncore_name(name, unit->type, unit->index + i);
			pr_notice("%s: socket %u lacks this box, or firmware hides it%s\n",
				  name, socket, unit != pmux_uncore.memory || unit->seen & BIT(i) ?
				  "" : "; the PMU uncore cannot count its traffic");
		}
	}
	return foreign;
}

/* Returns the number of PMUs. */
static int register_seen(struct device *dev, struct list_head *units)
{
	struct uncore_unit *unit;
	int pmus = 0, err;

	list_for_each_entry(unit, units, node) {
		if (!(unit->boxes & unit->host->seen))
			continue;
		err = register_unit(dev, unit);
		if (err)
			return err;
		pmus++;
	}
	return pmus;
}

/* Likewise. */
int pmux_uncore_register_units(struct device *dev)
{
	int pmus = register_seen(dev, &pmux_uncore.units), channels, foreign = 0;
	struct uncore_unit *unit;

	if (pmus <= 0 || pmux_uncore.fronting)
		return pmus;
	channels = register_seen(dev, &pmux_uncore.channels);
	if (channels < 0)
		return channels;

	for_each_uncore_unit(unit)
		foreign += report_boxes(unit);
	if (foreign)
		pr_notice("uncore: firmware or another tool holds %d counters, which are left alone; uncore_reclaim=1 would take them\n",
			  foreign);
	return pmus + channels;
}
