/* SPDX-License-Identifier: GPL-2.0 */
/* What every part uses to come and go, and to say no. */
#ifndef PMUX_H
#define PMUX_H

#include <linux/device.h>
#include <linux/perf_event.h>
#include <linux/syscore_ops.h>

struct pmux_sysfs;

/*
 * Each part settles who owns its hardware, logs one line that says so, and
 * leaves the undoing of every step to @dev's managed resources. -ENODEV means
 * that it has nothing to do here; any other error fails the load.
 */
int pmux_core_probe(struct device *dev);
int pmux_uncore_probe(struct device *dev);
int pmux_ibs_probe(struct device *dev);

/* Managed: each is undone, in reverse order, when the part goes. */
int pmux_add_pmu(struct pmu *pmu, const char *name, int type, struct pmux_sysfs *sysfs);
/* A PMU that only takes what others hand over. Where it can, it stays out of sysfs. */
int pmux_add_hidden_pmu(struct device *dev, struct pmu *pmu, const char *name);
int pmux_add_hotplug(struct device *dev, const char *name,
		     int (*online)(unsigned int cpu), int (*offline)(unsigned int cpu));
int pmux_add_cpu_dead(struct device *dev, const char *name, int (*dead)(unsigned int cpu));
int pmux_add_syscore(struct device *dev, struct syscore *syscore);

extern bool pmux_loaded;

/*
 * A driver's event_init() answers -ENOENT until this holds. perf may publish a PMU
 * before its contexts exist, and a failed load frees the module even under open events.
 */
static inline bool pmux_is_loaded(void)
{
	/* All that the load has set up is visible after this. */
	return smp_load_acquire(&pmux_loaded);
}

int pmux_find_pmu_bus(void);

/* The PMU that is registered as @name, or NULL; its type, or -ENOENT. */
const struct pmu *pmux_find_pmu(const char *name);
int pmux_pmu_type(const char *name);

/* From a front's event_init(): return this, and the core opens @event on PMU @type. */
static inline int pmux_hand_over(struct perf_event *event, int type)
{
	event->attr.type = type;
	return -ENOENT;
}

/*
 * Log why @event cannot be honoured, with the cure and no newline, and return
 * @error. Process context.
 */
__printf(3, 4) int pmux_refuse(const struct perf_event *event, int error, const char *why, ...);

/* Refuse config3 and config4, which no PMU of ours has. */
int pmux_check_high_config(const struct perf_event *event);

/* For a front: refuse exclude_idle, which the kernel's x86 drivers accept and ignore. */
int pmux_check_idle(const struct perf_event *event);

/*
 * Refuse the filters that no driver of ours can apply: exclude_idle, exclude_host
 * and exclude_guest. Call it last: perf retries without exclude_guest, and the
 * user should see what else is wrong.
 */
int pmux_check_excludes(const struct perf_event *event);

#endif /* PMUX_H */
