// SPDX-License-Identifier: GPL-2.0
/* The PMU "ibs": op sampling in words, handed to whichever driver has ibs_op. */
#include "ibs.h"

#define TAKE_OVER	"boot with initcall_blacklist=amd_ibs_init"

/* What the driver behind us cannot do. */
static struct {
	bool tasks, rings, latency;
} lacks;

static int front_event_init(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	bool rings = attr->exclude_user || attr->exclude_kernel;
	int err;

	if (attr->type != event->pmu->type)
		return -ENOENT;
	if (lacks.tasks && event->hw.target)
		return pmux_refuse(event, -EINVAL,
				   "the kernel's own driver cannot follow a task; use -a, or "
				   TAKE_OVER);
	if (lacks.rings && rings)
		return pmux_refuse(event, -EINVAL,
				   "the kernel's own driver cannot tell user from kernel; drop the u or k modifier, or "
				   TAKE_OVER);
	if (lacks.latency && attr->config1)
		return pmux_refuse(event, -EINVAL,
				   "the kernel's own driver would ignore ldlat; drop it, or "
				   TAKE_OVER);
	err = pmux_ibs_check_request(event, IBS_OP);
	if (err)
		return err;

	/* The kernel's driver refuses these even where there is nothing to leave out. */
	attr->exclude_guest = 0;
	attr->exclude_idle = 0;
	attr->exclude_hv = 0;
	attr->config2 = rings ? IBS_TERM_SWFILT : 0;
	return pmux_hand_over(event, pmux_ibs.engines[IBS_OP].type);
}

static struct pmu front = {
	.task_ctx_nr	= perf_invalid_context,
	.event_init	= front_event_init,
};

/* Returns 1 if the kernel's driver calls the request invalid, else 0 or an error. */
static int __init is_refused(struct task_struct *task, u64 latency, bool user_only)
{
	struct perf_event_attr attr = {
		.type		= pmux_ibs.engines[IBS_OP].type,
		.size		= sizeof(attr),
		.config1	= latency,
		.config2	= user_only ? IBS_TERM_SWFILT : 0,
		.sample_period	= pmux_ibs.engines[IBS_OP].longest,
		.exclude_kernel	= user_only,
		.disabled	= 1,
	};
	int cpu = task ? -1 : raw_smp_processor_id();
	struct perf_event *event = perf_event_create_kernel_counter(&attr, cpu, task, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event) == -EINVAL ? 1 : PTR_ERR(event);
	return perf_event_release_kernel(event);
}

static int __init try_built_in(void)
{
	int tasks = is_refused(current, 0, false);
	int rings = is_refused(NULL, 0, true);
	/* A driver that knows ldlat knows that this is out of range. */
	int bad_latency = is_refused(NULL, 1, false);

	lacks.tasks = tasks;
	lacks.rings = rings;
	lacks.latency = !bad_latency && pmux_ibs.caps & IBS_CAPS_OPLDLAT;
	return min(min3(tasks, rings, bad_latency), 0);
}

int __init pmux_ibs_add_front(struct device *dev, bool built_in)
{
	struct pmux_sysfs *sysfs = pmux_sysfs_new(dev);
	int err = built_in ? try_built_in() : 0;

	if (err)
		return err;

	pmux_sysfs_add_formats(sysfs, pmux_ibs.engines[IBS_OP].formats);
	if (pmux_ibs.caps & IBS_CAPS_OPCNT) {
		pmux_sysfs_add_text(sysfs, PMUX_EVENTS, "op_cycles", "cnt_ctl=0");
		pmux_sysfs_add_text(sysfs, PMUX_EVENTS, "op_uops", "cnt_ctl=1");
	} else {
		pmux_sysfs_add_text(sysfs, PMUX_EVENTS, "op_cycles", "config=0");
	}
	return pmux_add_pmu(&front, "ibs", -1, sysfs);
}
