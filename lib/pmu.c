// SPDX-License-Identifier: GPL-2.0
/* Registering our PMUs, and finding those of others. */
#include <linux/module.h>

#include "pmux.h"
#include "pmux_sysfs.h"

static typeof_member(struct device, bus) pmu_bus;

static void remove_pmu(void *pmu)
{
	pmux_vacate_pmu(pmu);
	perf_pmu_unregister(pmu);
}

/*
 * Our add() allocates at once, and wherever a transaction reaches us perf has the PMU
 * disabled already. So there is nothing to do, not even what perf's default would.
 */
static void start_no_txn(struct pmu *pmu, unsigned int flags)
{
}

static int commit_no_txn(struct pmu *pmu)
{
	return 0;
}

static void cancel_no_txn(struct pmu *pmu)
{
}

static int add_pmu(struct device *dev, struct pmu *pmu, const char *name, int type)
{
	pmu->module = THIS_MODULE;
	pmu->start_txn = start_no_txn;
	pmu->commit_txn = commit_no_txn;
	pmu->cancel_txn = cancel_no_txn;
	return perf_pmu_register(pmu, name, type) ?: devm_add_action_or_reset(dev, remove_pmu, pmu);
}

int pmux_add_pmu(struct pmu *pmu, const char *name, int type, struct pmux_sysfs *sysfs)
{
	if (!sysfs || sysfs->incomplete)
		return -ENOMEM;
	pmu->attr_groups = sysfs->groups;
	return add_pmu(sysfs->dev, pmu, name, type);
}

int pmux_add_hidden_pmu(struct device *dev, struct pmu *pmu, const char *name)
{
	pmu->dev = PMU_NULL_DEV;
	return add_pmu(dev, pmu, name, -1);
}

static int take_no_event(struct perf_event *event)
{
	return -ENOENT;
}

/* perf's bus is private, but every PMU's device points at it. */
int __init pmux_find_pmu_bus(void)
{
	static struct pmu scout = {
		.module		= THIS_MODULE,
		.task_ctx_nr	= perf_invalid_context,
		.event_init	= take_no_event,
	};
	int err = perf_pmu_register(&scout, KBUILD_MODNAME, -1);

	if (err)
		return err;
	pmu_bus = scout.dev->bus;
	perf_pmu_unregister(&scout);
	return 0;
}

const struct pmu *pmux_find_pmu(const char *name)
{
	struct device *dev = bus_find_device_by_name(pmu_bus, NULL, name);
	const struct pmu *pmu = dev ? dev_get_drvdata(dev) : NULL;

	put_device(dev);
	return pmu;
}

int pmux_pmu_type(const char *name)
{
	const struct pmu *pmu = pmux_find_pmu(name);

	return pmu ? pmu->type : -ENOENT;
}
