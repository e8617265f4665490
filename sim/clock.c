// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's count of executed instructions. Under -icount it is exact: QEMU
 * counts down a budget, and the CPU is stopped at the very instruction that a
 * part waits for. Otherwise a CPU that is not halted executes one instruction
 * per nanosecond of the virtual clock, and a timer stands in for the stop.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "qemu/seqlock.h"
#include "system/cpu-timers.h"
#include "system/cpu-timers-internal.h"
#include "frame.h"

struct clock {
	bool running, user;
	bool watched;		/* some part counts instructions, in either ring */
	int64_t mark;		/* the position up to which the parts have been told */
	uint64_t instructions;
	QEMUTimer *timer;
};

#define BOOT_PAUSE_NS	1000

static struct clock *clocks;
static bool booted;

static int64_t position(struct model_cpu *cpu)
{
	CPUState *cs = CPU(cpu->x86);

	if (icount_enabled())
		return -(cs->neg.icount_decr.u16.low + cs->icount_extra);
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

void clock_advance(struct model_cpu *cpu)
{
	struct clock *clock = &clocks[cpu->index];
	int64_t executed = clock->running ? position(cpu) - clock->mark : 0;

	/* QEMU takes back an instruction that faults. */
	if (executed <= 0)
		return;
	clock->mark += executed;
	clock->instructions += executed;
	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->run)
			part->run(cpu, clock->user, executed);
}

static uint64_t horizon(struct model_cpu *cpu, bool user)
{
	uint64_t nearest = MODEL_NEVER;

	for (struct model_part *part = model_parts; part->probe; part++)
		if (part->horizon)
			nearest = MIN(nearest, part->horizon(cpu, user));
	return MAX(nearest, 1);
}

void clock_plan(struct model_cpu *cpu)
{
	struct clock *clock = &clocks[cpu->index];
	uint64_t left = horizon(cpu, clock->user);
	CPUState *cs = CPU(cpu->x86);

	qatomic_set(&clock->watched,
		    left != MODEL_NEVER || horizon(cpu, !clock->user) != MODEL_NEVER);
	if (!clock->running || left == MODEL_NEVER)
		return;
	if (!icount_enabled()) {
		timer_mod_anticipate(clock->timer, clock->mark + MIN(left, INT32_MAX));
	} else if (left < cs->neg.icount_decr.u16.low) {
		/* Hold the rest back, so that the CPU keeps its time slice. */
		cs->icount_extra += cs->neg.icount_decr.u16.low - left;
		cs->neg.icount_decr.u16.low = left;
	}
}

uint64_t clock_instructions(struct model_cpu *cpu)
{
	clock_advance(cpu);
	return clocks[cpu->index].instructions;
}

static void catch_up(void *cpu)
{
	BQL_LOCK_GUARD();
	clock_advance(cpu);
	clock_plan(cpu);
}

void hook_refill(CPUX86State *env)
{
	if (clocks && clocks[env_cpu(env)->cpu_index].watched)
		catch_up(model_cpu_of(env));
}

void hook_ring(CPUX86State *env)
{
	struct model_cpu *cpu;
	struct clock *clock;

	if (!clocks)
		return;
	cpu = model_cpu_of(env);
	clock = &clocks[cpu->index];
	if (clock->user == model_in_user(cpu))
		return;
	qatomic_set(&booted, true);
	if (qatomic_read(&clock->watched)) {
		BQL_LOCK_GUARD();
		clock_advance(cpu);
		clock->user = !clock->user;
		clock_plan(cpu);
	} else {
		qatomic_set(&clock->user, !clock->user);
	}
}

/* Each PAUSE costs QEMU a turn of its scheduler, and delay loops would be half of a boot. */
void hook_pause(void)
{
	if (!icount_enabled() || booted)
		return;
	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qatomic_set_i64(&timers_state.qemu_icount_bias,
			timers_state.qemu_icount_bias + BOOT_PAUSE_NS);
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
}

void hook_running(CPUX86State *env, bool running)
{
	struct model_cpu *cpu;
	struct clock *clock;

	if (!clocks)
		return;
	BQL_LOCK_GUARD();
	cpu = model_cpu_of(env);
	clock = &clocks[cpu->index];
	clock_advance(cpu);
	clock->running = running;
	if (running) {
		clock->mark = position(cpu);
		clock_plan(cpu);
	}
}

void clock_init(void)
{
	clocks = g_new0(struct clock, model_machine.cpus);
	for (int i = 0; i < model_machine.cpus; i++)
		clocks[i].timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, catch_up, &model_machine.cpu[i]);
}
