/* SPDX-License-Identifier: GPL-2.0 */
/* The Intel core PMU's files, among themselves. */
#ifndef PMUX_CORE_H
#define PMUX_CORE_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "core_model.h"
#include "counters.h"
#include "pmux.h"
#include "shared_regs.h"

/* Intel SDM vol. 3B, "Architectural Performance Monitoring". */
#define SELECT_CODE		GENMASK_ULL(15, 0)
#define SELECT_EVENT		GENMASK_ULL(7, 0)
#define SELECT_UMASK		GENMASK_ULL(15, 8)
#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ANY_THREAD	BIT_ULL(21)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_INVERT		BIT_ULL(23)
#define SELECT_CMASK		GENMASK_ULL(31, 24)

#define SELECT_RINGS		(SELECT_USER | SELECT_KERNEL)
#define SELECT_THRESHOLD	(SELECT_EDGE | SELECT_INVERT | SELECT_CMASK)

/* Our own terms, in config2. */
#define TERM_OFFCORE_RESPONSE	BIT_ULL(0)
#define TERM_ANY_RESPONSE	BIT_ULL(1)

/* Our numbering: general counters from 0, fixed ones from CORE_FIXED. */
#define CORE_FIXED		8
#define CORE_MAX_FIXED		3
#define CORE_COUNTERS		(CORE_FIXED + CORE_MAX_FIXED)
#define CORE_GENERAL		GENMASK(CORE_FIXED - 1, 0)
#define CORE_COUNTER_BITS	48

#define CORE_THREADS		2

/* How to reach a counter, and the periods that it can be armed with. */
struct core_counter {
	u32 msr, rdpmc;
	s64 shortest, longest;
};

/* Settled at load. */
struct core_hardware {
	const struct core_model *model;
	/* The one of our PMUs that drives, or NULL. */
	struct pmu *driver;
	bool takeover;
	u16 counters;
	struct core_counter counter[CORE_COUNTERS];
	bool any_thread;
	/* Erratum AAJ80. */
	bool bad_branch_misses;
	/* A borrowed context: the kernel has one for all PMUs, and it is the built-in driver's. */
	bool borrowed_context;
};

extern struct core_hardware pmux_core;

/* A request that has passed the checks, in its one canonical spelling. */
struct core_request {
	/* Event, umask, threshold and AnyThread. */
	u64 config;
	/* The row that takes @extra, or NULL. */
	const struct core_extra_reg *reg;
	u64 extra;
};

/*
 * Our events keep, in struct hw_perf_event:
 *   config		the selector; a claim sets the event code that goes with the register
 *   config_base	the counters that can count it
 *   idx		the counter that it has, or had last
 *   extra_reg.config	the value that it needs in an extra register
 *   extra_reg.alloc	the rows that would do, as bits; 0 if it needs none
 *   extra_reg.idx	the row that it has
 *   extra_reg.reg	that row's slot, while it is scheduled
 */
#define CORE_EVENT_LEAKS	0x1

/* What the threads of one core share. */
struct core_shared {
	/* Also covers each thread's @counters. */
	raw_spinlock_t lock;
	struct core_cpu *threads[CORE_THREADS];
	/* By slot. */
	struct pmux_shared_regs regs;
	/* Written without the lock, by a holder, once the register has the value. */
	u64 written[CORE_MAX_EXTRA_REGS];

	/* Threads, as bits: those that the sibling has kept out, and those that must yield. */
	u8 starved, barred;
	bool taking_turns;
	unsigned long turn_length;
	struct delayed_work next_turn;
};

/* The control registers of one thread. */
struct core_registers {
	/* Those of fixed counters are kept as if they had one. */
	u64 selector[CORE_COUNTERS];
	u64 fixed_control;
	u64 extra[CORE_MAX_EXTRA_REGS];
};

/*
 * Changed only on its own CPU, with IRQs off. The NMI touches the counters that are
 * @running and no others.
 */
struct core_cpu {
	struct pmux_counters counters;
	/* Counters whose event is counting, or is to start at the next commit. */
	unsigned long running, pending;
	/* Counters that are left near an overflow which nobody wants. */
	unsigned long to_park;
	/* Counters that advance while the kernel runs here, by their selectors. */
	unsigned long moving;
	/* Those of our counters that firmware is not using, and those with a leaking event. */
	u16 usable, leaking;
	/* The registers are ours; perf has disabled the PMU; the CPU is going off line. */
	bool taken, batching, leaving;
	/* GLOBAL_CTRL is off; it is off unless the built-in driver has turned it on. */
	bool paused, left_paused;
	/* As bits of the global registers: @usable, and what to write to resume and to pause. */
	u64 global_usable, global_on, global_off;
	struct core_registers programmed;
	struct core_shared *shared;
	/* Under its lock. */
	struct core_cpu *sibling;
	int number, thread;
	/* By row: where its extra register is accounted. A per-thread one has a slot for each. */
	u8 slot[CORE_MAX_EXTRA_REGS];

	/* The NMI's; on its stack this would be cleared each time. */
	struct perf_sample_data sample;

	struct core_registers found;
	u64 found_global;
	u32 found_lvt;
	struct irq_work report_firmware;
	/* Serves as @shared for this core if this thread comes first. */
	struct core_shared own_shared;
};

DECLARE_PER_CPU(struct core_cpu, pmux_core_cpu);

/* The rows that we can program: without PEBS, the others count nothing known. */
static inline bool core_row_is_ours(const struct core_extra_reg *reg)
{
	return reg->msr && reg->kind == CORE_OFFCORE;
}

/* request.c: process context. */
int pmux_core_check_request(struct perf_event *event, struct core_request *request);
int pmux_core_generic_request(struct perf_event *event, struct core_request *request);
int pmux_core_set_up_event(struct perf_event *event, const struct core_request *request);
int pmux_core_check_group(struct perf_event *event);

/* names.c */
struct pmux_sysfs *pmux_core_offcore_sysfs(struct device *dev);
struct pmux_sysfs *pmux_core_cpu_sysfs(struct device *dev);

/* ownership.c: an event holds the hardware from open to close. */
bool pmux_core_can_drive(void);
int pmux_core_ownership_init(struct device *dev);
int pmux_core_get_hardware(void);
void pmux_core_put_hardware(void);
/* IRQs off. */
void pmux_core_take_cpu(struct core_cpu *cpu);
void pmux_core_return_cpu(struct core_cpu *cpu);

/* siblings.c: IRQs off, but for the first. */
int pmux_core_siblings_init(struct device *dev);
void pmux_core_join_sibling(struct core_cpu *cpu);
void pmux_core_leave_sibling(struct core_cpu *cpu);
int pmux_core_claim(struct core_cpu *cpu, struct perf_event *event);
void pmux_core_release(struct core_cpu *cpu, struct perf_event *event);

/* counting.c: IRQs off. */
void pmux_core_pause(struct core_cpu *cpu);
void pmux_core_write_selector(struct core_cpu *cpu, int counter, u64 selector);
void pmux_core_write_extra(struct core_cpu *cpu, int row, u64 value);
void pmux_core_update(struct perf_event *event, int counter);
void pmux_core_halt(struct core_cpu *cpu, struct perf_event *event, int counter);
void pmux_core_commit(struct core_cpu *cpu);
int pmux_core_nmi(unsigned int type, struct pt_regs *regs);

/* debugfs.c */
int pmux_core_debugfs_init(struct device *dev);

/* Counters as bits of the global control and status registers. */
static inline u64 core_global_bits(unsigned long counters)
{
	return (counters & CORE_GENERAL) | (u64)(counters >> CORE_FIXED) << INTEL_PMC_IDX_FIXED;
}

static inline u64 core_read_counter(unsigned long counter)
{
	return native_read_pmc(pmux_core.counter[counter].rdpmc);
}

/* A fixed counter's four control bits. */
#define FIXED_KERNEL		BIT(0)
#define FIXED_USER		BIT(1)
#define FIXED_ANY_THREAD	BIT(2)
#define FIXED_INTERRUPT		BIT(3)
#define FIXED_FIELD		0xfULL

static inline int core_fixed_shift(int counter)
{
	return 4 * (counter - CORE_FIXED);
}

#endif /* PMUX_CORE_H */
