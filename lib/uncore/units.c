// SPDX-License-Identifier: GPL-2.0
/* From a platform's tables to units, banks and boxes, and from those that answer to PMUs. */
#include "pmux.h"
#include "uncore.h"

struct uncore_machine pmux_uncore;

void pmux_uncore_name(char *name, const struct uncore_type *type, int index)
{
	if (!type->name)
		strscpy(name, "uncore", UNCORE_NAME_SIZE);
	else if (type->boxes == 1)
		snprintf(name, UNCORE_NAME_SIZE, "uncore_%s", type->name);
	else
		snprintf(name, UNCORE_NAME_SIZE, "uncore_%s_%d", type->name, index);
}

static struct uncore_unit *new_unit(struct device *dev, const struct uncore_type *type, int index)
{
	struct uncore_unit *unit = devm_kzalloc(dev, sizeof(*unit), GFP_KERNEL);

	if (!unit)
		return NULL;
	unit->pmu = pmux_uncore_pmu;
	unit->type = type;
	unit->index = index;
	unit->host = unit;
	pmux_uncore_name(unit->name, type, index);
	return unit;
}

static void quiesce_bank(void *data)
{
	struct uncore_bank *bank = data;

	hrtimer_cancel(&bank->poll);
	irq_work_sync(&bank->report);
}

static int init_bank(struct device *dev, struct uncore_unit *unit, unsigned int socket)
{
	struct uncore_bank *bank = &unit->banks[socket];
	int boxes = fls(unit->boxes), err = 0, i;

	bank->seats = devm_kcalloc(dev, boxes, sizeof(*bank->seats), GFP_KERNEL);
	bank->boxes = devm_kcalloc(dev, boxes, sizeof(*bank->boxes), GFP_KERNEL);
	if (!bank->seats || !bank->boxes)
		return -ENOMEM;
	for (i = 0; i < boxes; i++)
		pmux_uncore_init_box(&bank->boxes[i], unit->type, unit->index + i);

	raw_spin_lock_init(&bank->lock);
	INIT_LIST_HEAD(&bank->open);
	INIT_LIST_HEAD(&bank->starting);
	INIT_LIST_HEAD(&bank->started);
	bank->unit = unit;
	bank->socket = socket;
	bank->cpu = -1;
	bank->dirty_on = -1;
	bank->commits = 1;
	/* Until the socket's first CPU finds what is there. */
	bank->asleep = unit->type->access != &pmux_uncore_pci;
	pmux_uncore_init_counting(bank);

	if (unit->type->access == &pmux_uncore_mmio && !socket)
		err = pmux_uncore_map_imc(dev, bank->boxes);
	return err ?: devm_add_action_or_reset(dev, quiesce_bank, bank);
}

/* A unit for @boxes boxes of @type, from number @index. */
static int add_unit(struct device *dev, const struct uncore_type *type, int index, int boxes)
{
	struct uncore_unit *unit = new_unit(dev, type, index);
	unsigned int socket;
	int err = 0;

	if (!unit)
		return -ENOMEM;
	unit->boxes = BIT(boxes) - 1;
	unit->banks = devm_kcalloc(dev, pmux_uncore.sockets, sizeof(*unit->banks), GFP_KERNEL);
	if (!unit->banks)
		return -ENOMEM;
	for (socket = 0; !err && socket < pmux_uncore.sockets; socket++)
		err = init_bank(dev, unit, socket);
	list_add_tail(&unit->node, &pmux_uncore.units);
	return err;
}

/* @others may be NULL. */
int pmux_uncore_create_units(struct device *dev, const struct uncore_type *memory,
			     const struct uncore_type *const *others)
{
	int err, i;

	pmux_uncore.sockets = topology_max_packages() * topology_max_dies_per_package();
	INIT_LIST_HEAD(&pmux_uncore.units);
	err = add_unit(dev, memory, 0, memory->boxes);
	if (err)
		return err;
	pmux_uncore.memory = list_first_entry(&pmux_uncore.units, struct uncore_unit, node);
	strscpy(pmux_uncore.memory->name, "uncore", UNCORE_NAME_SIZE);

	for (; others && *others; others++) {
		for (i = 0; !err && i < (*others)->boxes; i++)
			err = add_unit(dev, *others, i, 1);
	}
	return err;
}

/*
 * A box's PMU lists the sockets that have the box. The sum lists them all: to
 * refuse a socket is better than a total that leaves it out.
 */
static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct uncore_unit *unit = to_uncore_unit(dev_get_drvdata(dev));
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
	const struct uncore_type *type = sum ? pmux_uncore.platform->memory : unit->type;
	struct pmux_sysfs *sysfs = pmux_sysfs_new(dev);

	pmux_sysfs_add(sysfs, PMUX_TOP, &dev_attr_cpumask.attr);
	pmux_sysfs_add_formats(sysfs, type->formats);
	if (!sum || !type->name)
		pmux_sysfs_add_aliases(sysfs, type->aliases);
	if (sum)
		pmux_uncore_add_memory_terms(sysfs);
	return pmux_add_pmu(&unit->pmu, unit->name, -1, sysfs);
}

static int register_channel(struct device *dev, struct uncore_unit *memory, int index)
{
	struct uncore_unit *unit = new_unit(dev, memory->type, index);

	if (!unit)
		return -ENOMEM;
	unit->host = memory;
	unit->banks = memory->banks;
	unit->boxes = BIT(index);
	return register_unit(dev, unit);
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
int pmux_uncore_register_units(struct device *dev)
{
	struct uncore_unit *memory = pmux_uncore.memory, *unit;
	int pmus = 0, foreign = 0, err, i;

	for_each_uncore_unit(unit) {
		if (!unit->seen)
			continue;
		err = register_unit(dev, unit);
		if (err)
			return err;
		pmus++;
	}
	if (!pmus || pmux_uncore.fronting)
		return pmus;

	for_each_set_bit(i, &memory->seen, memory->type->name ? UNCORE_MAX_BOXES : 0) {
		err = register_channel(dev, memory, i);
		if (err)
			return err;
		pmus++;
	}

	for_each_uncore_unit(unit)
		foreign += report_boxes(unit);
	if (foreign)
		pr_notice("uncore: firmware or another tool holds %d counters, which are left alone; uncore_reclaim=1 would take them\n",
			  foreign);
	return pmus;
}
