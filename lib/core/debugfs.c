// SPDX-License-Identifier: GPL-2.0
/* pmu_extra/core in debugfs: what each CPU's registers really hold, and for whom. */
#include <linux/cpu.h>
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "core.h"

static void print_name(struct seq_file *file, const struct core_cpu *cpu, int counter)
{
	if (counter < CORE_FIXED)
		seq_printf(file, "cpu%d/pmc%d", cpu->number, counter);
	else
		seq_printf(file, "cpu%d/fixed%d", cpu->number, counter - CORE_FIXED);
}

static void print_counter(struct seq_file *file, const struct core_cpu *cpu, int counter)
{
	struct perf_event *event = cpu->counters.event[counter];
	u64 control;

	print_name(file, cpu, counter);
	if (counter < CORE_FIXED) {
		rdmsrq(MSR_ARCH_PERFMON_EVENTSEL0 + counter, control);
	} else {
		rdmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, control);
		control = control >> core_fixed_shift(counter) & FIXED_FIELD;
	}
	seq_printf(file, " control=%#llx value=%#llx id=%llu\n", control,
		   core_read_counter(counter), (event->parent ?: event)->id);
}

static void print_holders(struct seq_file *file, const struct core_cpu *cpu, int slot)
{
	int counter;

	for (counter = 0; cpu && counter < CORE_FIXED; counter++) {
		const struct perf_event *event = cpu->counters.event[counter];

		if (event && event->hw.extra_reg.alloc &&
		    event->hw.extra_reg.reg == slot) {
			seq_putc(file, ' ');
			print_name(file, cpu, counter);
		}
	}
}

/* On the CPU itself, with IRQs off. */
static void print_cpu(void *file)
{
	const struct core_extra_reg *regs = pmux_core.model->extra_regs;
	struct core_cpu *cpu = this_cpu_ptr(&pmux_core_cpu);
	int counter, row, thread;
	u64 value;

	if (!cpu->running)
		return;

	for_each_set_bit(counter, &cpu->running, CORE_COUNTERS)
		print_counter(file, cpu, counter);

	raw_spin_lock(&cpu->shared->lock);
	for (row = 0; regs[row].code; row++) {
		if (!cpu->shared->regs.users[cpu->slot[row]])
			continue;
		rdmsrq(regs[row].msr, value);
		seq_printf(file, "cpu%d/%#x value=%#llx scope=%s holders:", cpu->number,
			   regs[row].msr, value, regs[row].per_core ? "core" : "thread");
		for (thread = 0; thread < CORE_THREADS; thread++)
			print_holders(file, cpu->shared->threads[thread], cpu->slot[row]);
		seq_putc(file, '\n');
	}
	raw_spin_unlock(&cpu->shared->lock);
}

static int registers_show(struct seq_file *file, void *unused)
{
	int number;

	/* A CPU that goes off line meanwhile just fails the call. */
	for_each_online_cpu(number)
		smp_call_function_single(number, print_cpu, file, true);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(registers);

static void remove_directory(void *directory)
{
	debugfs_remove(directory);
}

int pmux_core_debugfs_init(struct device *dev)
{
	struct dentry *directory = debugfs_create_dir(KBUILD_MODNAME, NULL);

	debugfs_create_file("core", 0400, directory, NULL, &registers_fops);
	return devm_add_action_or_reset(dev, remove_directory, directory);
}
