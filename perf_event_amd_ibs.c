// SPDX-License-Identifier: GPL-2.0
/*
 * AMD Instruction-Based Sampling, from family 10h to Zen 5: the PMUs ibs_op and
 * ibs_fetch.
 *
 * Each CPU has an op engine and a fetch engine. An engine counts up to MaxCnt, tags
 * the next op or fetch, fills its data registers, sets Val and raises an NMI; then it
 * waits to be armed again. One such run is a leg. The way to a sample is one leg, or
 * several if it is too long for MaxCnt or the event is stopped in between.
 *
 * Not used: Zen 6's Dis bit and its further filters.
 * Documentation/ibs.rst is the manual.
 */
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/random.h>
#include <asm/cpuid/api.h>
#include <asm/hardirq.h>
#include <asm/nmi.h>

#include "ibs_period.h"

/* No bound is known on how late an NMI can be. The kernel's own amd/core.c allows as much. */
#define STRAGGLER_MS	100
#define MAX_STRAGGLERS	(2 * IBS_KINDS)

/* One engine of one CPU. */
struct ibs_slot {
	/* From add() to del(). */
	struct perf_event *event;
	/* The same, while the NMI may touch the engine. */
	struct perf_event *armed;
	/* The length of this leg, and what hw.prev_count will be at its end. */
	u64 leg, end;
};

/* Changed only on its own CPU: with IRQs off, and by the NMI. */
struct ibs_cpu {
	struct ibs_slot slots[IBS_KINDS];
	/* NMIs that may yet come with no tag to show for themselves, and until when. */
	unsigned int stragglers;
	unsigned long deadline;
	/* Our LVT entry, or an error if firmware has left this CPU none. */
	int lvt_offset;
};

static DEFINE_PER_CPU(struct ibs_cpu, ibs_cpus);
DEFINE_PER_CPU(u64, pmux_ibs_random);

struct ibs_hardware pmux_ibs __read_mostly;
static struct pmu ibs_pmus[IBS_KINDS];

static const struct ibs_control {
	u32 msr;
	u64 enable, valid;
} controls[IBS_KINDS] = {
	[IBS_OP]	= { MSR_AMD64_IBSOPCTL, IBS_OP_ENABLE, IBS_OP_VAL },
	[IBS_FETCH]	= { MSR_AMD64_IBSFETCHCTL, IBS_FETCH_ENABLE, IBS_FETCH_VAL },
};

static struct ibs_slot *slot_of(const struct perf_event *event)
{
	return this_cpu_ptr(&ibs_cpus.slots[event->hw.idx]);
}

/* Choose the next leg, and return its counts as the control register has them. */
static __always_inline u64 plan_leg(struct ibs_slot *slot, struct perf_event *event,
				    enum ibs_kind kind)
{
	const struct ibs_engine *engine = &pmux_ibs.engines[kind];
	u64 distance = pmux_period_to_arm(event, IBS_STEP, engine->longest);
	bool selective = event->hw.flags & IBS_EVENT_SELECTIVE;
	u64 max_count, start = 0, skipped = 0;

	/* RandEn starts the count a little way in. How far is not told, so guess alike. */
	if (kind == IBS_FETCH && event->hw.config & IBS_FETCH_RAND_EN)
		skipped = ibs_random(IBS_STEP);
	/* After a tag that it drops, the engine counts all of MaxCnt. */
	max_count = max(distance + skipped, selective ? event->hw.last_period : engine->shortest);
	max_count = min_t(u64, round_up(max_count, IBS_STEP), engine->longest);

	if (kind == IBS_OP && pmux_ibs.caps & IBS_CAPS_RDWROPCNT)
		start = max_count - distance;
	else if (kind == IBS_FETCH && selective && max_count > distance + skipped)
		start = round_down(max_count - distance - skipped, IBS_STEP);

	slot->leg = max_count - start - skipped;
	return ibs_to_max_count(max_count) | ibs_to_count(kind, start);
}

/* The engine is off, or holds a tag that has been dealt with. */
static __always_inline void arm(struct ibs_slot *slot, struct perf_event *event, enum ibs_kind kind)
{
	u64 control = event->hw.config | plan_leg(slot, event, kind);

	WRITE_ONCE(slot->end, local64_read(&event->hw.prev_count) + slot->leg);
	event->hw.state = 0;
	if (kind == IBS_OP && pmux_ibs.quirks & IBS_STICKY_TLB_BITS &&
	    event->hw.flags & IBS_EVENT_DETAILED)
		wrmsrq(MSR_AMD64_IBSOPDATA3, 0);
	barrier();
	WRITE_ONCE(slot->armed, event);
	native_wrmsrq(controls[kind].msr, control | controls[kind].enable);
}

/* What is left of the leg. A blind event's answer is only good for telling if it is 0. */
static u64 leg_left(const struct ibs_slot *slot, enum ibs_kind kind, u64 control)
{
	u64 max_count = ibs_from_max_count(control & pmux_ibs.engines[kind].max_count);
	union ibs_fetch_ctl fetch = { .val = control };
	union ibs_op_ctl op = { .val = control };
	u64 count = kind == IBS_OP ? op.opcurcnt : fetch.fetch_cnt * IBS_STEP;

	if (control & controls[kind].valid)
		return 0;
	return clamp_t(s64, max_count - count, 1, slot->leg);
}

/* Bring the count up to @position. An NMI may have got further meanwhile. */
static void count_up_to(struct perf_event *event, u64 position)
{
	u64 counted;

	do {
		counted = local64_read(&event->hw.prev_count);
		if (position <= counted)
			return;
	} while (local64_cmpxchg(&event->hw.prev_count, counted, position) != counted);
	local64_add(position - counted, &event->count);
}

static void expect_straggler(void)
{
	struct ibs_cpu *cpu = this_cpu_ptr(&ibs_cpus);
	unsigned int expected = time_before(jiffies, cpu->deadline) ? cpu->stragglers : 0;

	WRITE_ONCE(cpu->deadline, jiffies + msecs_to_jiffies(STRAGGLER_MS));
	WRITE_ONCE(cpu->stragglers, min_t(unsigned int, expected + 1, MAX_STRAGGLERS));
}

/* @control is what the register holds. */
static void switch_off(enum ibs_kind kind, u64 control)
{
	if (pmux_ibs.quirks & IBS_STOP_IN_TWO_STEPS && !(control & controls[kind].valid))
		wrmsrq(controls[kind].msr, control & controls[kind].enable);
	wrmsrq(controls[kind].msr, 0);
}

static void warn_of_wipe(struct irq_work *work)
{
	pr_warn_once("IBS: an engine has stopped by itself, so counts and samples are missing; does another tool write its registers?\n");
}

/* The scheduler's locks may be held where this is found. */
static DEFINE_IRQ_WORK(report_wipe, warn_of_wipe);

/* Take the engine from the NMI, switch it off, and account for the leg so far. */
static void halt_engine(struct ibs_slot *slot, struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	enum ibs_kind kind = hw->idx;
	u64 control, left;

	if (!READ_ONCE(slot->armed))
		return;
	/* Called from the engine's own NMI, which has done the accounting. */
	if (hw->state == PERF_HES_UPTODATE) {
		slot->armed = NULL;
		switch_off(kind, controls[kind].valid);
		return;
	}

	expect_straggler();
	/* An NMI may have stopped the event by now. */
	if (!this_cpu_xchg(ibs_cpus.slots[kind].armed, NULL))
		return;
	rdmsrq(controls[kind].msr, control);
	switch_off(kind, control);

	left = leg_left(slot, kind, control);
	if (unlikely(!(control & (controls[kind].enable | controls[kind].valid)))) {
		left = slot->leg;
		irq_work_queue(&report_wipe);
	}
	if (hw->flags & IBS_EVENT_ESTIMATED)
		/* The core ignores a tick that counted nothing, and so would overrate the rest. */
		ibs_period_steer(event, 1);
	else
		count_up_to(event, slot->end - left);

	if (left && hw->flags & IBS_EVENT_BLIND) {
		local64_set(&hw->period_left, 0);
		return;
	}
	ibs_period_advance(event, slot->leg - left);
	/* A tag that we have just wiped is made up for at the next start. */
	if (!local64_read(&hw->period_left))
		local64_set(&hw->period_left, 1);
}

static void start_engine(struct ibs_slot *slot, struct perf_event *event)
{
	ibs_period_resume(event);
	if (event->hw.idx == IBS_OP)
		arm(slot, event, IBS_OP);
	else
		arm(slot, event, IBS_FETCH);
}

static __always_inline int serve_engine(struct ibs_slot *slot, enum ibs_kind kind,
					struct pt_regs *regs)
{
	struct perf_event *event = slot->armed;
	struct hw_perf_event *hw;
	u64 control;

	if (!event)
		return 0;
	control = native_rdmsrq(controls[kind].msr);
	if (!(control & controls[kind].valid))
		return 0;

	hw = &event->hw;
	hw->state = PERF_HES_UPTODATE;
	if (!(hw->flags & IBS_EVENT_ESTIMATED)) {
		local64_add(slot->end - local64_read(&hw->prev_count), &event->count);
		local64_set(&hw->prev_count, slot->end);
	}
	ibs_period_advance(event, slot->leg);
	if (pmux_period_is_over(event))
		pmux_ibs_take_sample(event, control, regs);

	if (slot->armed) {
		if (kind == IBS_FETCH && pmux_ibs.quirks & IBS_FETCH_NEEDS_EDGE)
			wrmsrq(controls[kind].msr, 0);
		arm(slot, event, kind);
	}
	return 1;
}

/*
 * An NMI may come after its tag was wiped by a stop, or served with the other engine's.
 * To claim it as NMI_UNKNOWN would be too late: a watchdog's handler there would panic.
 */
static __always_inline int claim_straggler(struct ibs_cpu *cpu)
{
	if (!cpu->stragglers || !time_before(jiffies, cpu->deadline))
		return NMI_DONE;
	cpu->stragglers--;
	return NMI_HANDLED;
}

static int ibs_nmi(unsigned int type, struct pt_regs *regs)
{
	struct ibs_cpu *cpu = this_cpu_ptr(&ibs_cpus);
	int handled;
	u64 entered;

	if (!cpu->slots[IBS_OP].armed && !cpu->slots[IBS_FETCH].armed)
		return claim_straggler(cpu);

	entered = pmux_nmi_enter();
	handled = serve_engine(&cpu->slots[IBS_FETCH], IBS_FETCH, regs);
	handled += serve_engine(&cpu->slots[IBS_OP], IBS_OP, regs);
	if (handled)
		inc_perf_irq_stat();
	if (handled > 1)
		expect_straggler();
	pmux_nmi_exit(entered);
	return handled ?: claim_straggler(cpu);
}
NOKPROBE_SYMBOL(ibs_nmi);

static void ibs_start(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED)
		start_engine(slot_of(event), event);
}

static void ibs_stop(struct perf_event *event, int flags)
{
	halt_engine(slot_of(event), event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int ibs_add(struct perf_event *event, int flags)
{
	struct ibs_slot *slot = slot_of(event);

	if (slot->event || __this_cpu_read(ibs_cpus.lvt_offset) < 0)
		return -EAGAIN;

	slot->event = event;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		start_engine(slot, event);
	perf_event_update_userpage(event);
	return 0;
}

static void ibs_del(struct perf_event *event, int flags)
{
	ibs_stop(event, PERF_EF_UPDATE);
	pmux_forget_held(event);
	slot_of(event)->event = NULL;
}

static void ibs_read(struct perf_event *event)
{
	struct ibs_slot *slot = slot_of(event);
	/* First, so that an NMI in between can only make the position too low. */
	u64 end = READ_ONCE(slot->end);
	u64 control;

	if (READ_ONCE(slot->armed) != event || event->hw.state & PERF_HES_UPTODATE ||
	    event->hw.flags & IBS_EVENT_ESTIMATED)
		return;
	rdmsrq(controls[event->hw.idx].msr, control);
	/* Off already, or not yet on, if an NMI has stopped the event or is reading it. */
	if (control & controls[event->hw.idx].enable)
		count_up_to(event, end - min(end, leg_left(slot, event->hw.idx, control)));
}

static int ibs_event_init(struct perf_event *event)
{
	enum ibs_kind kind;
	int err;

	if (!pmux_is_loaded() || event->attr.type != event->pmu->type)
		return -ENOENT;
	kind = event->pmu->type == pmux_ibs.engines[IBS_OP].type ? IBS_OP : IBS_FETCH;
	err = pmux_check_overflow(event) ?: pmux_ibs_check_request(event, kind);
	if (err)
		return err;
	if (event->cpu >= 0 && per_cpu(ibs_cpus.lvt_offset, event->cpu) < 0)
		return pmux_refuse(event, -EBUSY,
				   "firmware has left CPU %d no LVT entry for IBS; use the other CPUs",
				   event->cpu);

	pmux_ibs_set_up_event(event, kind);
	event->destroy = pmux_outlive_task;
	return 0;
}

/* The CPU goes off line or to sleep, and may forget its registers. Its events are still here. */
static int ibs_cpu_down(void *unused)
{
	struct ibs_cpu *cpu = this_cpu_ptr(&ibs_cpus);
	struct ibs_slot *slot;

	lockdep_assert_irqs_disabled();
	for (slot = cpu->slots; slot < cpu->slots + IBS_KINDS; slot++) {
		if (slot->event)
			halt_engine(slot, slot->event);
	}
	if (cpu->lvt_offset >= 0)
		pmux_ibs_mask_interrupt(cpu->lvt_offset);
	return 0;
}

static bool has_engine(enum ibs_kind kind)
{
	return kind == IBS_OP || pmux_ibs.caps & IBS_CAPS_FETCHSAM;
}

/* The kernel that ran before a kexec may have left an engine on, or disabled. */
static void reset_engine(enum ibs_kind kind)
{
	u64 control;

	rdmsrq(controls[kind].msr, control);
	if (control & (controls[kind].enable | controls[kind].valid)) {
		pr_notice_once("IBS: stopping an engine that was left running on CPU %d\n",
			       smp_processor_id());
		expect_straggler();
		switch_off(kind, control);
	}
	if (pmux_ibs.caps & IBS_CAPS_DIS)
		wrmsrq(kind == IBS_OP ? MSR_AMD64_IBSOPCTL2 : MSR_AMD64_IBSFETCHCTL2, 0);
}

static void ibs_cpu_up(void)
{
	struct ibs_cpu *cpu = this_cpu_ptr(&ibs_cpus);
	enum ibs_kind kind;

	lockdep_assert_irqs_disabled();
	cpu->lvt_offset = pmux_ibs_unmask_interrupt();
	if (cpu->lvt_offset < 0) {
		pr_warn("IBS: firmware has left CPU %d no LVT entry, so it takes no samples\n",
			smp_processor_id());
		return;
	}

	for (kind = IBS_OP; kind < IBS_KINDS && has_engine(kind); kind++) {
		struct ibs_slot *slot = &cpu->slots[kind];
		struct perf_event *event = slot->event;

		/* If it was started while the entry was masked, its NMI may be lost. */
		if (event)
			halt_engine(slot, event);
		reset_engine(kind);
		if (event && !(event->hw.state & PERF_HES_STOPPED))
			start_engine(slot, event);
	}
}

static int ibs_cpu_online(unsigned int cpu)
{
	this_cpu_write(pmux_ibs_random, get_random_u64() | 1);
	local_irq_disable();
	ibs_cpu_up();
	local_irq_enable();
	return 0;
}

static int ibs_cpu_offline(unsigned int cpu)
{
	local_irq_disable();
	ibs_cpu_down(NULL);
	local_irq_enable();
	return 0;
}

static void ibs_resume(void *unused)
{
	pmux_ibs_resume_nodes();
	ibs_cpu_up();
}

static const struct syscore_ops ibs_syscore_ops = {
	.suspend	= ibs_cpu_down,
	.resume		= ibs_resume,
};

static struct syscore ibs_syscore = {
	.ops		= &ibs_syscore_ops,
};

static void remove_handler(void *unused)
{
	int number;

	for_each_online_cpu(number) {
		struct ibs_cpu *cpu = per_cpu_ptr(&ibs_cpus, number);

		while (READ_ONCE(cpu->stragglers) && time_before(jiffies, READ_ONCE(cpu->deadline)))
			msleep(STRAGGLER_MS / 4);
	}
	unregister_nmi_handler(NMI_LOCAL, "pmu_extra_ibs");
	irq_work_sync(&report_wipe);
}

static int __init add_handler(struct device *dev)
{
	return register_nmi_handler(NMI_LOCAL, ibs_nmi, 0, "pmu_extra_ibs") ?:
	       devm_add_action_or_reset(dev, remove_handler, NULL);
}

static int __init add_pmu(struct device *dev, enum ibs_kind kind)
{
	struct ibs_engine *engine = &pmux_ibs.engines[kind];
	struct pmu *pmu;
	int err;

	pmu = pmux_task_pmu(dev, &ibs_pmus[kind]);
	if (!pmu)
		return -ENOMEM;
	*pmu = (struct pmu){
		.task_ctx_nr	= perf_hw_context,
		.capabilities	= PMUX_CAP_PER_TASK,
		.event_init	= ibs_event_init,
		.add		= ibs_add,
		.del		= ibs_del,
		.start		= ibs_start,
		.stop		= ibs_stop,
		.read		= ibs_read,
		.check_period	= pmux_ibs_check_period,
	};
	err = pmux_add_pmu(pmu, engine->name, -1, pmux_ibs_sysfs(dev, kind));
	engine->type = pmu->type;
	return err;
}

static int __init drive(struct device *dev)
{
	int err = pmux_ibs_find_interrupt(dev) ?: add_handler(dev) ?:
		  pmux_add_hotplug(dev, "pmu_extra/ibs:online", ibs_cpu_online, ibs_cpu_offline) ?:
		  pmux_add_syscore(dev, &ibs_syscore);
	enum ibs_kind kind;

	for (kind = IBS_OP; !err && kind < IBS_KINDS && has_engine(kind); kind++)
		err = add_pmu(dev, kind);
	return err;
}

/* Family 10h revision B has IBS, but not the leaf that describes it. */
static u32 __init read_caps(void)
{
	u32 caps = 0;

	if (boot_cpu_data.extended_cpuid_level >= IBS_CPUID_FEATURES)
		caps = cpuid_eax(IBS_CPUID_FEATURES);
	return caps & IBS_CAPS_AVAIL ? caps : IBS_CAPS_DEFAULT;
}

static bool __init should_have_ibs(void)
{
	return (boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
		boot_cpu_data.x86_vendor == X86_VENDOR_HYGON) &&
	       boot_cpu_data.x86 >= 0x10 && boot_cpu_data.x86 != 0x11;
}

int __init pmux_ibs_probe(struct device *dev)
{
	struct ibs_engine *op = &pmux_ibs.engines[IBS_OP];
	bool built_in;
	u64 control;
	int err;

	if (!boot_cpu_has(X86_FEATURE_IBS)) {
		if (should_have_ibs())
			pr_notice("IBS: %s\n", boot_cpu_has(X86_FEATURE_HYPERVISOR) ?
				  "the hypervisor hides it; profile on the host" :
				  "firmware has turned it off; enable it in the firmware's set-up");
		return -ENODEV;
	}

	if (rdmsrq_safe(MSR_AMD64_IBSOPCTL, &control)) {
		pr_notice("IBS: its registers do not work; if this is a virtual machine, profile on the host\n");
		return -ENODEV;
	}

	pmux_ibs.caps = read_caps();
	pmux_ibs.quirks = pmux_ibs_find_quirks();
	pmux_ibs_describe_engines();

	op->type = pmux_pmu_type(op->name);
	built_in = op->type >= 0;
	err = (built_in ? 0 : drive(dev)) ?: pmux_ibs_add_front(dev, built_in);
	if (err)
		return err;

	if (built_in)
		pr_info("IBS: ibs fronts the kernel's own ibs_op; to drive it, boot with initcall_blacklist=amd_ibs_init\n");
	else
		pr_info("IBS: driving it (capabilities %#x); for cycles:p use ibs/op_cycles/%s\n",
			pmux_ibs.caps,
			pmux_ibs.caps & IBS_CAPS_OPCNT ? ", for r0c1:p ibs/op_uops/" : "");
	return 0;
}
