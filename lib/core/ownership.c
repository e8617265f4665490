// SPDX-License-Identifier: GPL-2.0
/*
 * Borrowing the core counters. They are reserved from the first event's open to
 * the last one's close. A CPU's registers are taken when an event first runs on
 * it, and put back as they were at that close, or when it goes off line or to sleep.
 */
#include <linux/delay.h>
#include <linux/reboot.h>
#include <linux/topology.h>
#include <asm/apic.h>
#include <asm/cpuid/api.h>
#include <asm/nmi.h>

#include "core.h"

#define CPUID_PERFMON		0xa
#define FULL_WIDTH_WRITES	BIT_ULL(13)

/* Far longer than an overflow's NMI is known to take. */
#define LATE_NMI_US		50

static DEFINE_MUTEX(reserve_lock);
static atomic_t users;
static bool verified;

static void describe_counters(bool full_width)
{
	int i;

	for (i = 0; i < CORE_COUNTERS; i++) {
		struct core_counter *counter = &pmux_core.counter[i];

		if (i >= CORE_FIXED) {
			counter->msr = MSR_CORE_PERF_FIXED_CTR0 + i - CORE_FIXED;
			counter->rdpmc = INTEL_PMC_FIXED_RDPMC_BASE | (i - CORE_FIXED);
		} else {
			counter->msr = (full_width ? MSR_IA32_PMC0 : MSR_IA32_PERFCTR0) + i;
			counter->rdpmc = i;
		}
		/* The kernel's driver never arms with 1, for CPUs that it does not name. */
		counter->shortest = max_t(u8, pmux_core.model->counting->shortest_period, 2);
		/* Without full-width writes, a general counter extends the sign of 32 bits. */
		counter->longest = full_width || i >= CORE_FIXED ?
				   BIT_ULL(CORE_COUNTER_BITS - 1) - 1 : S32_MAX;
	}
}

/* Fill in what CPUID tells, and say whether these counters are ones that we can drive. */
bool pmux_core_can_drive(void)
{
	union cpuid10_eax eax = {};
	union cpuid10_ebx ebx = {};
	union cpuid10_edx edx = {};
	u64 capabilities = 0;
	unsigned int ecx, fixed;

	if (boot_cpu_data.cpuid_level >= CPUID_PERFMON)
		cpuid(CPUID_PERFMON, &eax.full, &ebx.full, &ecx, &edx.full);
	if (boot_cpu_has(X86_FEATURE_PDCM))
		rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities);

	pmux_core.any_thread = eax.split.version_id >= 3 && !edx.split.anythread_deprecated;
	pmux_core.bad_branch_misses = ebx.split.no_branch_misses_retired;

	/* From version 6 there are other ways to the counters, which no reservation covers. */
	if (!pmux_core.model->counting || eax.split.version_id < 2 || eax.split.version_id > 5 ||
	    eax.split.num_counters < 4 || eax.split.bit_width != CORE_COUNTER_BITS)
		return false;

	fixed = edx.split.bit_width_fixed == CORE_COUNTER_BITS ? edx.split.num_counters_fixed : 0;
	pmux_core.counters = (BIT(min_t(int, eax.split.num_counters, CORE_FIXED)) - 1) |
			     (BIT(min_t(int, fixed, CORE_MAX_FIXED)) - 1) << CORE_FIXED;
	describe_counters(capabilities & FULL_WIDTH_WRITES);
	return true;
}

static int general_counters(void)
{
	return hweight16(pmux_core.counters & CORE_GENERAL);
}

/* A hypervisor may fault on a register, or accept writes and forget them. */
static bool keeps_value(u32 msr)
{
	u64 before, after;

	if (rdmsrq_safe(msr, &before) || wrmsrq_safe(msr, before ^ 1) || rdmsrq_safe(msr, &after))
		return false;
	wrmsrq(msr, before);
	/* A counter may take only its low half from a write. */
	return (u32)after == (u32)(before ^ 1);
}

/* Preemption off. Returns an MSR that does not work, or 0. */
static u32 find_broken_register(void)
{
	const struct core_extra_reg *reg;
	u64 selector;
	int counter;

	for (counter = 0; counter < general_counters(); counter++) {
		u32 msr = MSR_ARCH_PERFMON_EVENTSEL0 + counter;

		if (rdmsrq_safe(msr, &selector))
			return msr;
		if (selector & SELECT_ENABLE)
			continue;
		if (!keeps_value(msr))
			return msr;
		if (!keeps_value(pmux_core.counter[counter].msr))
			return pmux_core.counter[counter].msr;
	}
	for (reg = pmux_core.model->extra_regs; reg->code; reg++) {
		if (core_row_is_ours(reg) && !keeps_value(reg->msr))
			return reg->msr;
	}
	return 0;
}

static void unreserve(int counters)
{
	while (counters--) {
		release_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0 + counters);
		release_perfctr_nmi(MSR_ARCH_PERFMON_PERFCTR0 + counters);
	}
}

static int reserve(void)
{
	int counter;
	u32 broken;

	lockdep_assert_held(&reserve_lock);

	for (counter = 0; counter < general_counters(); counter++) {
		if (!reserve_perfctr_nmi(MSR_ARCH_PERFMON_PERFCTR0 + counter))
			goto busy;
		if (!reserve_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0 + counter)) {
			release_perfctr_nmi(MSR_ARCH_PERFMON_PERFCTR0 + counter);
			goto busy;
		}
	}
	if (verified)
		return 0;

	preempt_disable();
	broken = find_broken_register();
	preempt_enable();
	verified = !broken;
	if (verified)
		return 0;
	pr_err_once("core: MSR %#x does not work; is this a virtual machine without a PMU?\n",
		    broken);
	unreserve(counter);
	return -ENODEV;
busy:
	unreserve(counter);
	return -EBUSY;
}

int pmux_core_get_hardware(void)
{
	int err = 0;

	if (atomic_inc_not_zero(&users))
		return 0;

	mutex_lock(&reserve_lock);
	if (!atomic_read(&users))
		err = reserve();
	if (!err)
		atomic_inc(&users);
	mutex_unlock(&reserve_lock);
	return err;
}

static bool is_taken(int number, void *unused)
{
	return per_cpu(pmux_core_cpu.taken, number);
}

static void return_this_cpu(void *unused)
{
	pmux_core_return_cpu(this_cpu_ptr(&pmux_core_cpu));
}

void pmux_core_put_hardware(void)
{
	if (!atomic_dec_and_mutex_lock(&users, &reserve_lock))
		return;
	on_each_cpu_cond(is_taken, return_this_cpu, NULL, true);
	unreserve(general_counters());
	mutex_unlock(&reserve_lock);
}

/* Read the controls, and return the counters that are already counting for someone. */
static u16 survey(struct core_registers *found)
{
	const struct core_extra_reg *reg;
	u16 in_use = 0;
	int counter;

	for (counter = 0; counter < general_counters(); counter++) {
		rdmsrq(MSR_ARCH_PERFMON_EVENTSEL0 + counter, found->selector[counter]);
		if (found->selector[counter] & SELECT_ENABLE)
			in_use |= BIT(counter);
	}

	if (pmux_core.counters & ~CORE_GENERAL)
		rdmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, found->fixed_control);
	for (counter = CORE_FIXED; counter < CORE_COUNTERS; counter++) {
		if (found->fixed_control >> core_fixed_shift(counter) & (FIXED_KERNEL | FIXED_USER))
			in_use |= BIT(counter);
	}

	for (reg = pmux_core.model->extra_regs; reg->code; reg++) {
		if (core_row_is_ours(reg))
			rdmsrq(reg->msr, found->extra[reg - pmux_core.model->extra_regs]);
	}
	return in_use;
}

static void report_firmware(struct irq_work *work)
{
	struct core_cpu *cpu = container_of(work, struct core_cpu, report_firmware);

	pr_warn_once("core: firmware is using counters %#llx of CPU %d, so we are not; turn off its power monitoring to free them\n",
		     core_global_bits(pmux_core.counters & ~cpu->usable), cpu->number);
}

/* What a thread that comes second finds in a per-core register is its sibling's doing. */
static void inherit_found_extra(struct core_cpu *cpu)
{
	const struct core_extra_reg *regs = pmux_core.model->extra_regs;
	const struct core_cpu *sibling;
	int row;

	raw_spin_lock(&cpu->shared->lock);
	sibling = cpu->sibling;
	for (row = 0; sibling && regs[row].code; row++) {
		if (regs[row].per_core)
			cpu->found.extra[row] = sibling->found.extra[row];
	}
	raw_spin_unlock(&cpu->shared->lock);
}

static void take_registers(struct core_cpu *cpu)
{
	u16 firmware = survey(&cpu->found);

	cpu->programmed = cpu->found;
	cpu->moving = 0;
	cpu->usable = pmux_core.counters & ~firmware;
	/* The scheduler's locks may be held, so no printing from here. */
	if (firmware)
		irq_work_queue(&cpu->report_firmware);

	rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL, cpu->found_global);
	/* The built-in driver has paused for this reschedule, and will turn everything on. */
	if (pmux_core.takeover && !cpu->found_global)
		cpu->found_global = core_global_bits(pmux_core.counters);
	cpu->global_off = cpu->found_global & core_global_bits(firmware);
	cpu->global_usable = core_global_bits(cpu->usable);
	cpu->global_on = cpu->global_off | cpu->global_usable;
	cpu->paused = false;
	pmux_core_pause(cpu);

	cpu->found_lvt = apic->read(APIC_LVTPC);
	if (cpu->found_lvt != APIC_DM_NMI)
		apic->write(APIC_LVTPC, APIC_DM_NMI);
	WRITE_ONCE(cpu->taken, true);
}

static void return_extra_regs(struct core_cpu *cpu)
{
	const struct core_extra_reg *regs = pmux_core.model->extra_regs;
	int row;

	/* The sibling may be counting by one, if we are only going off line. */
	raw_spin_lock(&cpu->shared->lock);
	for (row = 0; regs[row].code; row++) {
		if (cpu->programmed.extra[row] != cpu->found.extra[row] &&
		    !cpu->shared->regs.users[cpu->slot[row]])
			pmux_core_write_extra(cpu, row, cpu->found.extra[row]);
	}
	raw_spin_unlock(&cpu->shared->lock);
}

static void return_registers(struct core_cpu *cpu)
{
	u64 status;
	int counter;

	pmux_core_pause(cpu);
	for (counter = 0; counter < general_counters(); counter++) {
		if (cpu->programmed.selector[counter] != cpu->found.selector[counter])
			pmux_core_write_selector(cpu, counter, cpu->found.selector[counter]);
	}
	if (cpu->programmed.fixed_control != cpu->found.fixed_control)
		wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, cpu->found.fixed_control);
	cpu->to_park = 0;

	/* Let an NMI that is on its way land while we still claim it. */
	rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS, status);
	if (status & cpu->global_usable) {
		udelay(LATE_NMI_US);
		wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, cpu->global_usable);
	}
	WRITE_ONCE(cpu->taken, false);

	if (cpu->found_lvt != APIC_DM_NMI)
		apic->write(APIC_LVTPC, cpu->found_lvt);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, cpu->found_global);
}

void pmux_core_take_cpu(struct core_cpu *cpu)
{
	take_registers(cpu);
	pmux_core_join_sibling(cpu);
	inherit_found_extra(cpu);
}

void pmux_core_return_cpu(struct core_cpu *cpu)
{
	if (!cpu->taken)
		return;
	return_registers(cpu);
	return_extra_regs(cpu);
	pmux_core_leave_sibling(cpu);
}

static int cpu_online_callback(unsigned int number)
{
	if (cpumask_weight(topology_sibling_cpumask(number)) > CORE_THREADS) {
		pr_err("core: CPU %u claims more than %d threads on its core\n", number,
		       CORE_THREADS);
		return -ENODEV;
	}
	per_cpu(pmux_core_cpu.leaving, number) = false;
	return 0;
}

/* perf removes the CPU's events only after this; the last to go returns the registers. */
static void leave_this_cpu(void *unused)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);

	cpu->leaving = true;
	if (!cpu->counters.used)
		pmux_core_return_cpu(cpu);
}

static int cpu_offline_callback(unsigned int number)
{
	local_irq_disable();
	leave_this_cpu(NULL);
	local_irq_enable();
	return 0;
}

/* After a kexec, the next kernel would take our idle selectors for firmware's. */
static int leave_all_cpus(struct notifier_block *block, unsigned long action, void *unused)
{
	on_each_cpu(leave_this_cpu, NULL, true);
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = { .notifier_call = leave_all_cpus };

/* The boot CPU keeps its events through a suspend, and loses its registers. */
static int suspend_boot_cpu(void *unused)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);
	unsigned long running = cpu->running;
	int counter;

	if (!cpu->taken)
		return 0;
	for_each_set_bit(counter, &running, CORE_COUNTERS)
		pmux_core_halt(cpu, cpu->counters.event[counter], counter);
	return_registers(cpu);
	cpu->pending = running;
	return 0;
}

static void resume_boot_cpu(void *unused)
{
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);
	struct core_registers before = cpu->found;

	if (!cpu->shared)
		return;
	take_registers(cpu);
	/* If the suspend was called off, the extra registers still hold our values. */
	memcpy(cpu->found.extra, before.extra, sizeof(before.extra));
	pmux_core_commit(cpu);
}

static const struct syscore_ops sleep_ops = {
	.suspend	= suspend_boot_cpu,
	.resume		= resume_boot_cpu,
};

static struct syscore sleeper = { .ops = &sleep_ops };

static void stop_listening(void *unused)
{
	int number;

	unregister_nmi_handler(NMI_LOCAL, "pmu_extra_core");
	for_each_possible_cpu(number)
		irq_work_sync(per_cpu_ptr(&pmux_core_cpu.report_firmware, number));
}

int pmux_core_ownership_init(struct device *dev)
{
	int number, err;

	/* Find broken hardware now if we can; behind the NMI watchdog, at the first open. */
	err = pmux_core_get_hardware();
	if (!err)
		pmux_core_put_hardware();
	else if (err != -EBUSY)
		return err;

	for_each_possible_cpu(number) {
		struct core_cpu *cpu = per_cpu_ptr(&pmux_core_cpu, number);

		cpu->number = number;
		init_irq_work(&cpu->report_firmware, report_firmware);
	}

	/* First, ahead of the built-in handler, which clears every overflow while it traces. */
	return register_nmi_handler(NMI_LOCAL, pmux_core_nmi, NMI_FLAG_FIRST, "pmu_extra_core") ?:
	       devm_add_action_or_reset(dev, stop_listening, NULL) ?:
	       pmux_add_hotplug(dev, "perf/x86/pmu_extra/core:online",
				cpu_online_callback, cpu_offline_callback) ?:
	       devm_register_reboot_notifier(dev, &reboot_notifier) ?:
	       pmux_add_syscore(dev, &sleeper);
}
