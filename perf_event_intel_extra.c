// SPDX-License-Identifier: GPL-2.0
/*
 * The Intel core PMU, with the events that need an extra MSR.
 *
 * Who drives the counters is settled at load:
 *
 *   the built-in driver is active	"offcore" checks events and hands them to its "cpu"
 *   the same, with takeover=1		"offcore" drives, while it has events
 *   it is not				we drive as "cpu", and "offcore" hands over to that
 *
 * PEBS, LBR and counter reads from user space are the built-in driver's alone.
 */
#include <linux/moduleparam.h>

#include "core.h"
#include "marker.h"
#include "period.h"

struct core_hardware pmux_core __read_mostly;
DEFINE_PER_CPU(struct core_cpu, pmux_core_cpu);

static bool takeover;
module_param(takeover, bool, 0444);
MODULE_PARM_DESC(takeover, "Drive the Intel core counters although the kernel has a driver (no)");

/* Why the driver behind the front cannot count by a mask, and the cure; or NULL. */
static const char *no_masks;

static void core_destroy(struct perf_event *event)
{
	pmux_core_put_hardware();
	pmux_outlive_task(event);
}

static int core_event_init(struct perf_event *event)
{
	bool generic = event->attr.type == PERF_TYPE_HARDWARE ||
		       event->attr.type == PERF_TYPE_HW_CACHE;
	struct core_request request = {};
	int err;

	if (!pmux_is_loaded())
		return -ENOENT;
	if (pmux_is_marker(event))
		return 0;

	if (event->attr.type == event->pmu->type)
		err = pmux_core_check_request(event, &request);
	else if (generic && event->pmu->type == PERF_TYPE_RAW)
		err = pmux_core_generic_request(event, &request);
	else
		err = -ENOENT;

	err = err ?: pmux_core_set_up_event(event, &request) ?: pmux_core_check_group(event) ?:
	      pmux_check_excludes(event);
	if (err)
		return err;

	err = pmux_core_get_hardware();
	if (err == -EBUSY)
		return pmux_refuse(event, err,
				   "the kernel's driver is using the counters; run 'sysctl kernel.nmi_watchdog=0' and end other perf sessions");
	if (err)
		return pmux_refuse(event, err,
				   "the counters' MSRs do not work; give the virtual machine a PMU");
	event->destroy = core_destroy;
	return 0;
}

static int core_check_period(struct perf_event *event, u64 period)
{
	return period < pmux_core.model->counting->shortest_period;
}

static void core_disable(struct pmu *pmu)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);

	cpu->batching = true;
	/* In a borrowed context this is called for each event, and all is paused already. */
	if (cpu->running & cpu->moving && !pmux_batch_is_borrowed(pmu))
		pmux_core_pause(cpu);
}

static void core_enable(struct pmu *pmu)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);

	cpu->batching = false;
	if (unlikely(cpu->leaving) && !cpu->counters.used)
		pmux_core_return_cpu(cpu);
	if (cpu->taken)
		pmux_core_commit(cpu);
}

static __always_inline void start_event(struct core_cpu *cpu, struct perf_event *event)
{
	event->hw.state = 0;
	if (is_sampling_event(event))
		pmux_period_start(event);
	__set_bit(event->hw.idx, &cpu->pending);
	if (!cpu->batching)
		pmux_core_commit(cpu);
}

static void core_start(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED)
		start_event(this_cpu_ptr(&pmux_core_cpu), event);
}

static __always_inline void stop_event(struct core_cpu *cpu, struct perf_event *event)
{
	pmux_core_halt(cpu, event, event->hw.idx);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (!cpu->batching && !in_nmi())
		pmux_core_commit(cpu);
}

/* Also in NMI, which sees to the overflowed counter itself. */
static void core_stop(struct perf_event *event, int flags)
{
	stop_event(this_cpu_ptr(&pmux_core_cpu), event);
}

static void update_mapped_page(struct perf_event *event)
{
	if (READ_ONCE(event->rb))
		perf_event_update_userpage(event);
}

/* Allocates at once, because our transactions do nothing. */
static int core_add(struct perf_event *event, int flags)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);

	if (unlikely(pmux_is_marker(event)))
		return 0;
	if (unlikely(!cpu->taken))
		pmux_core_take_cpu(cpu);

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (pmux_core_claim(cpu, event))
		return -EAGAIN;
	if (flags & PERF_EF_START)
		start_event(cpu, event);
	update_mapped_page(event);
	return 0;
}

static void core_del(struct perf_event *event, int flags)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);

	if (unlikely(pmux_is_marker(event)))
		return;

	stop_event(cpu, event);
	if (is_sampling_event(event))
		pmux_forget_held(event);
	pmux_core_release(cpu, event);
	update_mapped_page(event);
}

/* Also in NMI, for a sample that carries its group's counts. */
static void core_read(struct perf_event *event)
{
	if (!(event->hw.state & PERF_HES_STOPPED) &&
	    this_cpu_read(pmux_core_cpu.running) & BIT(event->hw.idx))
		pmux_core_update(event, event->hw.idx);
}

static struct pmu driver = {
	.task_ctx_nr	= perf_hw_context,
	.capabilities	= PMUX_CAP_PER_TASK,
	.event_init	= core_event_init,
	.check_period	= core_check_period,
	.pmu_disable	= core_disable,
	.pmu_enable	= core_enable,
	.add		= core_add,
	.del		= core_del,
	.start		= core_start,
	.stop		= core_stop,
	.read		= core_read,
};

static int front_event_init(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	struct core_request request = {};
	int err;

	if (attr->type != event->pmu->type)
		return -ENOENT;

	err = pmux_core_check_request(event, &request) ?: pmux_check_idle(event);
	if (err)
		return err;
	if (request.reg && no_masks)
		return pmux_refuse(event, -EOPNOTSUPP, "%s", no_masks);

	attr->config = request.config;
	attr->config1 = request.extra;
	attr->config2 = 0;
	return pmux_hand_over(event, PERF_TYPE_RAW);
}

static struct pmu front = {
	.task_ctx_nr	= perf_invalid_context,
	.event_init	= front_event_init,
};

/* What the built-in driver answers to an offcore event with @mask. */
static int try_mask(u64 mask)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_RAW,
		.size		= sizeof(attr),
		.config		= pmux_core.model->extra_regs[0].code,
		.config1	= mask,
		.disabled	= 1,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	return IS_ERR(event) ? PTR_ERR(event) : perf_event_release_kernel(event);
}

static int probe_built_in_driver(void)
{
	int reserved = try_mask(BIT_ULL(63)), valid = try_mask(BIT_ULL(0));

	if (reserved == -ENOMEM || valid == -ENOMEM)
		return -ENOMEM;
	/* A driver that knows the offcore registers refuses a reserved bit in them. */
	if (reserved != -EINVAL)
		no_masks = "the kernel's driver ignores masks on this CPU; load us with takeover=1";
	else if (valid == -ENXIO)
		no_masks = "the hypervisor does not provide the offcore MSRs; measure on the host";
	return 0;
}

static int add_front(struct device *dev)
{
	return pmux_add_pmu(&front, "offcore", -1, pmux_core_offcore_sysfs(dev));
}

static int add_driver(struct device *dev, const char *name, int type, struct pmux_sysfs *sysfs)
{
	int err;

	pmux_core.driver = pmux_task_pmu(dev, &driver);
	if (!pmux_core.driver)
		return -ENOMEM;
	err = pmux_core_siblings_init(dev) ?: pmux_core_ownership_init(dev) ?:
	      pmux_core_debugfs_init(dev) ?: pmux_add_pmu(pmux_core.driver, name, type, sysfs);
	if (!err)
		pmux_core.borrowed_context = pmux_context_is_borrowed(pmux_core.driver);
	return err;
}

int pmux_core_probe(struct device *dev)
{
	bool built_in = pmux_pmu_type("cpu") >= 0, drivable;
	const char *how;
	int err;

	pmux_core.model = pmux_core_find_model();
	if (!pmux_core.model)
		return -ENODEV;
	drivable = pmux_core_can_drive();

	if (built_in && !takeover) {
		err = probe_built_in_driver() ?: add_front(dev);
		how = "offcore fronts the kernel's cpu";
	} else if (!drivable) {
		pr_err("core: cannot drive the counters of this %s; %s\n", pmux_core.model->name,
		       built_in ? "load without takeover=1" : "nor can the kernel");
		return built_in ? -EOPNOTSUPP : -ENODEV;
	} else if (built_in) {
		pmux_core.takeover = true;
		err = add_driver(dev, "offcore", -1, pmux_core_offcore_sysfs(dev));
		how = "offcore drives the counters while it has events";
	} else {
		err = add_driver(dev, "cpu", PERF_TYPE_RAW, pmux_core_cpu_sysfs(dev)) ?:
		      add_front(dev);
		how = "we drive the counters as cpu, and offcore fronts that";
	}

	if (!err)
		pr_info("core: %s: %s%s%s\n", pmux_core.model->name, how, no_masks ? ", but " : "",
			no_masks ?: "");
	return err;
}
