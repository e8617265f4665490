/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Intel uncore driver's state.
 *
 * A unit is what users know as a PMU. It has a bank on each socket, and a bank has one
 * box, or one per channel of the memory controller. An event reads one tap, or adds up
 * several. To perf a unit is a PMU for each socket, called a queue, because perf can
 * only move all of a PMU's events at once. Users see socket 0's, which hands over.
 *
 * Lock order: hotplug lock or the front's mutex, perf's context mutex, its context
 * lock, a bank's lock, a timer's lock or PCI's. Nothing here runs in NMI context.
 */
#ifndef PMUX_UNCORE_H
#define PMUX_UNCORE_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "counters.h"
#include "shared_regs.h"
#include "uncore_tables.h"

/* The most configs that an event adds up, and the most counters or filter fields it takes. */
#define UNCORE_MAX_SIGNALS	2
#define UNCORE_MAX_SEATS	4

#define UNCORE_NAME_SIZE	32

/* A box's control registers. Its selects come first. */
enum {
	UNCORE_CLOCK_SWITCH = UNCORE_MAX_COUNTERS,
	UNCORE_GATE,
	UNCORE_FILTER,
	UNCORE_CONTROLS = UNCORE_FILTER + UNCORE_MAX_FILTER_REGS
};

struct uncore_control {
	/* What it holds, and what it held before we came. */
	u64 value;
	u64 found;
	/* 0 if this type has none. */
	u32 reg;
};

struct uncore_box {
	const struct uncore_type *type;
	u32 first_counter;
	struct pci_dev *functions[2];
	void __iomem *mapping;

	bool alive;
	bool has_filters;
	bool gate_open;
	/* Counters that were running when we came, and those that we have started. */
	u8 foreign;
	u8 running;
	/* Only ever compared: the tap may be gone. */
	const struct uncore_tap *started_for[UNCORE_MAX_COUNTERS];
	struct uncore_control controls[UNCORE_CONTROLS];
};

/* One counter's part in an event. */
struct uncore_tap {
	struct uncore_box *box;
	u64 config;
	/* The general counters that it can use; 0 for one that needs no allocation. */
	u8 allowed;
	/* The box's place in the bank. */
	u8 channel;

	u32 reg;
	/* In place of a register, when we front the kernel's driver. */
	struct perf_event *const *child;
	u64 last;
	/* Until this TSC value, the counter cannot be 2^32 beyond @last. */
	u64 near_until;
};

/* How registers are reached. -ENODEV means that the box has stopped answering. */
struct uncore_access {
	int (*read)(struct uncore_box *box, u32 reg, u64 *value);
	int (*write)(struct uncore_box *box, u32 reg, u64 value);
	/* Update @tap->last. -EAGAIN: not just now, for a reason that is no fault. */
	int (*count)(struct uncore_tap *tap, bool stopped);
	/* If not, only from the box's own socket. */
	bool from_anywhere;
};

/* What a box's events have been given. The hardware follows at the next commit. */
struct uncore_seats {
	struct pmux_counters counters;
	struct pmux_shared_regs filters;
	/* With those that need no counter of their own. */
	unsigned int taps;
};

/* The two sides that compete for a memory controller's counters, as bits. */
enum { UNCORE_SUMS = 1, UNCORE_CHANNELS = 2 };

struct uncore_turns {
	/* Sides: those kept out since the last turn, that turn's, and one that must yield now. */
	u8 waiting, went_first, barred;
	/* Channels: those fought over since the last turn, and those that it was about. */
	u8 contested, at_stake;
	unsigned long length;
	struct delayed_work next;
};

struct uncore_bank {
	/* Guards the bank, its boxes and its events. */
	raw_spinlock_t lock;
	struct uncore_unit *unit;
	unsigned int socket;
	/* Where new events go; -1 while the socket has no CPU. */
	int cpu;
	/* Where its events are while a suspend has taken all its CPUs, or -1. */
	int refuge;
	bool asleep;
	/* The unit's queue for this socket, and those of its channels. */
	struct list_head queues;

	/* Set while this task takes the bank's events off CPU @moving_from. */
	struct task_struct *mover;
	int moving_from;

	/* Every event; those that wait for a commit; those that are on the hardware. */
	struct list_head open, starting, started;
	/* The CPU that owes a commit, or -1. */
	int dirty_on;
	u64 commits;
	/* The boxes in which an event has left a counter since the last commit. */
	unsigned long vacated;

	/* Guards the timer, and is taken before @lock. */
	raw_spinlock_t poll_lock;
	struct hrtimer poll;
	/* -1 while it does not run. */
	int poll_cpu;

	/* printk() may not be called under perf's context lock. */
	struct irq_work report;
	const char *trouble;

	/* Only in the memory controller's. */
	struct uncore_turns turns;
	struct uncore_seats *seats;
	struct uncore_box *boxes;
};

struct uncore_queue {
	struct pmu pmu;
	struct uncore_unit *unit;
	struct uncore_bank *bank;
	struct list_head node;
	char name[UNCORE_NAME_SIZE];
};

struct uncore_unit {
	struct list_head node;
	char name[UNCORE_NAME_SIZE];
	const struct uncore_type *type;
	/* The number of its first box among those of its type. */
	int index;
	/* For a channel, the memory controller, whose banks it shares. Otherwise itself. */
	struct uncore_unit *host;
	/* Both by socket. */
	struct uncore_bank *banks;
	struct uncore_queue *queues;
	/* Its boxes in each bank, and those of them that some socket has been seen to have. */
	unsigned long boxes;
	unsigned long seen;
	/* The bits of each attribute word that some term sets. */
	u64 known_bits[PMUX_WORDS];
	u64 poll_ns;
};

/* What an event needs of its boxes' seats, and what it was last given. */
struct uncore_claim {
	s8 counter[UNCORE_MAX_SEATS];
	int nr_filters;
	struct pmux_need filters[UNCORE_MAX_SEATS];
};

/* An attribute that has passed every check. */
struct uncore_request {
	struct uncore_bank *bank;
	unsigned long boxes;
	u64 signals[UNCORE_MAX_SIGNALS];
	/* For each, as in struct uncore_tap. */
	u8 allowed[UNCORE_MAX_SIGNALS];
	int nr_signals;
	struct uncore_claim claim;
};

struct uncore_event {
	struct perf_event *event;
	struct uncore_bank *bank;
	struct list_head open_node, node;
	struct uncore_claim claim;

	/* The commit before which it can go on as if it had never been scheduled out. */
	u64 resumes_in;
	/* What perf has not heard of yet, and its time_running when it last heard. */
	u64 pending;
	u64 vouched;

	u64 counter_mask;
	/* TSC: when it was last read, and how long 32 bits and the whole counter last. */
	u64 read_at, near_for, wraps_in;
	struct uncore_source *sources[UNCORE_MAX_SIGNALS];

	/* Its taps' last values are good to count from. */
	bool counting;
	/* Part of what happened since perf last heard from it is unknown. */
	bool lost;
	/* perf's states, to be put back after a move if they are "off" or "error". */
	s8 kept_state, kept_leader_state;

	int nr_taps;
	struct uncore_tap taps[];
};

/* The module of the kernel's own driver. */
#define UNCORE_RIVAL	"intel_uncore"

struct uncore_machine {
	const struct uncore_platform *platform;
	bool fronting;
	/* Written under the hotplug lock. */
	bool suspended;
	unsigned int sockets;
	/* The units that have banks of their own. @memory is one of them. */
	struct list_head units;
	struct uncore_unit *memory;
	/* Those that share its banks. */
	struct list_head channels;
	/* The CPUs that are on line and not leaving. */
	struct cpumask cpus;
};

extern struct uncore_machine pmux_uncore;

/*
 * A tracepoint can ask to read an event, under any lock. So a bank's lock is taken only
 * through these, which count how many this CPU holds or waits for; and its holder takes
 * no lock but PCI's, not even a timer's.
 */
DECLARE_PER_CPU(unsigned int, pmux_uncore_locks);

static __always_inline void uncore_lock(struct uncore_bank *bank)
{
	__this_cpu_inc(pmux_uncore_locks);
	raw_spin_lock(&bank->lock);
}

static __always_inline void uncore_unlock(struct uncore_bank *bank)
{
	raw_spin_unlock(&bank->lock);
	__this_cpu_dec(pmux_uncore_locks);
}

DEFINE_LOCK_GUARD_1(bank, struct uncore_bank, uncore_lock(_T->lock), uncore_unlock(_T->lock))
DEFINE_LOCK_GUARD_1(bank_irqsave, struct uncore_bank,
		    local_irq_save(_T->flags); uncore_lock(_T->lock),
		    uncore_unlock(_T->lock); local_irq_restore(_T->flags),
		    unsigned long flags)

#define for_each_uncore_unit(unit)	list_for_each_entry(unit, &pmux_uncore.units, node)

static inline struct uncore_queue *to_uncore_queue(struct pmu *pmu)
{
	return container_of(pmu, struct uncore_queue, pmu);
}

static inline struct uncore_unit *uncore_unit_of(const struct perf_event *event)
{
	return to_uncore_queue(event->pmu)->unit;
}

/* A package with two dies has two uncores, and counts as two sockets here. */
static inline unsigned int uncore_socket_of(int cpu)
{
	return topology_logical_die_id(cpu);
}

static inline unsigned int uncore_event_code(u64 config)
{
	return (config & UNCORE_EVENT) | (config & UNCORE_NINTH_BIT ? 0x100 : 0);
}

static inline u64 uncore_attr_word(const struct perf_event_attr *attr, enum pmux_word word)
{
	return word == PMUX_CONFIG ? attr->config :
	       word == PMUX_CONFIG1 ? attr->config1 : attr->config2;
}

/* What @unit's events are. A front's own type describes its children, not what they count. */
static inline const struct uncore_type *uncore_events_of(const struct uncore_unit *unit)
{
	return unit == pmux_uncore.memory ? pmux_uncore.platform->memory : unit->type;
}

/* perf_event_intel_uncore.c */
extern const struct pmu pmux_uncore_pmu;
void pmux_uncore_catch_up(void *bank);
void pmux_uncore_sleep(struct uncore_bank *bank);
void pmux_uncore_survey_bank(struct uncore_bank *bank);
void pmux_uncore_set_function(struct uncore_bank *bank, struct uncore_box *box, int function,
			      struct pci_dev *pdev);

/* access.c */
int pmux_uncore_map_imc(struct device *dev, struct uncore_box *box);

/* box.c */
void pmux_uncore_init_box(struct uncore_box *box, const struct uncore_type *type, int index);
void pmux_uncore_survey(struct uncore_box *box);
int pmux_uncore_set_control(struct uncore_box *box, int index, u64 value);
int pmux_uncore_start_tap(struct uncore_tap *tap, int counter, u64 config);
bool pmux_uncore_tap_ran_on(const struct uncore_tap *tap, int counter, u64 config);
void pmux_uncore_stop_unused(struct uncore_box *box, const struct uncore_seats *seats);
void pmux_uncore_put_back(struct uncore_box *box);

/* count.c */
void pmux_uncore_init_counting(struct uncore_bank *bank);
void pmux_uncore_set_limits(struct uncore_event *ue);
void pmux_uncore_start(struct uncore_event *ue, bool may_resume);
void pmux_uncore_collect(struct uncore_event *ue);
void pmux_uncore_publish(struct uncore_event *ue);
void pmux_uncore_lose(struct uncore_event *ue, const char *why);
void pmux_uncore_keep_polling(struct uncore_bank *bank);

/* filters.c */
int pmux_uncore_parse_filters(struct perf_event *event, const struct uncore_type *type,
			      struct uncore_request *request);
u64 pmux_uncore_filtered_config(const struct uncore_event *ue, const struct uncore_tap *tap);
int pmux_uncore_write_filters(struct uncore_event *ue);

/* front.c */
extern const struct uncore_access pmux_uncore_children;
unsigned long pmux_uncore_registered_boxes(const struct uncore_type *type);
int pmux_uncore_watch_devices(struct device *dev);
int pmux_uncore_find_children(struct perf_event *event, struct uncore_request *request);
int pmux_uncore_open_children(struct uncore_event *ue, const struct uncore_request *request);
void pmux_uncore_close_children(struct uncore_event *ue);
void pmux_uncore_suspend_children(void);
void pmux_uncore_resume_children(void);

/* hotplug.c */
int pmux_uncore_follow_cpus(struct device *dev);

/* memory.c */
void pmux_uncore_add_memory_terms(struct pmux_sysfs *sysfs);
u64 pmux_uncore_memory_bits(void);
int pmux_uncore_parse_memory_terms(struct perf_event *event, struct uncore_request *request);

/* move.c */
void pmux_uncore_move_events(struct uncore_bank *bank, int from, int to);
void pmux_uncore_note_states(struct uncore_queue *queue);
void pmux_uncore_restore_states(struct uncore_queue *queue);

/* owner.c */
struct module *pmux_uncore_get_rival(void);

/* pci.c */
int pmux_uncore_bind_pci(struct device *dev);

/* pmus.c */
int pmux_uncore_register_units(struct device *dev);

/* request.c */
int pmux_uncore_parse(struct perf_event *event, struct uncore_request *request);
const struct uncore_constraint *pmux_uncore_constraint(const struct uncore_type *type, u64 config);

/* seats.c */
int pmux_uncore_take_seats(struct uncore_event *ue, pmux_moved_fn *moved);
void pmux_uncore_leave_seats(struct uncore_event *ue);
int pmux_uncore_check_group(struct uncore_event *ue);

/* turns.c */
int pmux_uncore_init_turns(struct device *dev);
void pmux_uncore_ask_for_turn(const struct uncore_event *ue);
bool pmux_uncore_must_yield(const struct uncore_event *ue);
void pmux_uncore_keep_seats(struct uncore_queue *queue, bool keep);

/* units.c */
void pmux_uncore_name(char *name, const struct uncore_type *type, int index);
int pmux_uncore_create_units(struct device *dev, const struct uncore_type *memory,
			     const struct uncore_type *const *others);

#endif /* PMUX_UNCORE_H */
