// SPDX-License-Identifier: GPL-2.0
/* From a platform's tables to units, banks and boxes. */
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
	INIT_LIST_HEAD(&bank->queues);
	INIT_LIST_HEAD(&bank->open);
	INIT_LIST_HEAD(&bank->starting);
	INIT_LIST_HEAD(&bank->started);
	bank->unit = unit;
	bank->socket = socket;
	bank->cpu = -1;
	bank->refuge = -1;
	bank->dirty_on = -1;
	bank->commits = 1;
	/* Until the socket's first CPU finds what is there. */
	bank->asleep = unit->type->access != &pmux_uncore_pci;
	pmux_uncore_init_counting(bank);

	if (unit->type->access == &pmux_uncore_mmio && !socket)
		err = pmux_uncore_map_imc(dev, bank->boxes);
	return err ?: devm_add_action_or_reset(dev, quiesce_bank, bank);
}

static int add_queues(struct device *dev, struct uncore_unit *unit)
{
	unsigned int socket;

	unit->queues = devm_kcalloc(dev, pmux_uncore.sockets, sizeof(*unit->queues), GFP_KERNEL);
	if (!unit->queues)
		return -ENOMEM;
	for (socket = 0; socket < pmux_uncore.sockets; socket++) {
		struct uncore_queue *queue = &unit->queues[socket];

		queue->pmu = pmux_uncore_pmu;
		queue->unit = unit;
		queue->bank = &unit->banks[socket];
		list_add_tail(&queue->node, &queue->bank->queues);
	}
	return 0;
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
	return err ?: add_queues(dev, unit);
}

static int add_channel(struct device *dev, struct uncore_unit *memory, int index)
{
	struct uncore_unit *unit = new_unit(dev, memory->type, index);

	if (!unit)
		return -ENOMEM;
	unit->host = memory;
	unit->banks = memory->banks;
	unit->boxes = BIT(index);
	list_add_tail(&unit->node, &pmux_uncore.channels);
	return add_queues(dev, unit);
}

/* @others may be NULL. */
int pmux_uncore_create_units(struct device *dev, const struct uncore_type *memory,
			     const struct uncore_type *const *others)
{
	int err, i;

	pmux_uncore.sockets = topology_max_packages() * topology_max_dies_per_package();
	INIT_LIST_HEAD(&pmux_uncore.units);
	INIT_LIST_HEAD(&pmux_uncore.channels);
	err = add_unit(dev, memory, 0, memory->boxes);
	if (err)
		return err;
	pmux_uncore.memory = list_first_entry(&pmux_uncore.units, struct uncore_unit, node);
	strscpy(pmux_uncore.memory->name, "uncore", UNCORE_NAME_SIZE);

	for (i = 0; !err && memory->name && i < memory->boxes; i++)
		err = add_channel(dev, pmux_uncore.memory, i);
	for (; others && *others; others++) {
		for (i = 0; !err && i < (*others)->boxes; i++)
			err = add_unit(dev, *others, i, 1);
	}
	return err ?: pmux_uncore_init_turns(dev);
}
