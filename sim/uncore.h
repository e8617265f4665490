/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the uncore model share. */
#ifndef SIM_UNCORE_H
#define SIM_UNCORE_H

#include "qemu/bitops.h"
#include "model.h"
#include "abi_uncore.h"

#define BITS(high, low)		((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))

#define UNCORE_SOCKETS		4
#define UNCORE_COUNTERS		8
#define UNCORE_FILTERS		4
#define UNCORE_FIXED		UNCORE_COUNTERS	/* the fixed counter's index */

#define SELECT_EVENT		BITS(7, 0)
#define SELECT_UMASK		BITS(15, 8)
#define SELECT_RESET		BIT_ULL(17)
#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_THREAD		BIT_ULL(19)
#define SELECT_PMI		BIT_ULL(20)
#define SELECT_NINTH		BIT_ULL(21)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_INVERT		BIT_ULL(23)
#define SELECT_THRESHOLD5	BITS(28, 24)
#define SELECT_THRESHOLD8	BITS(31, 24)

#define CONTROL_RESET_SELECTS	BIT_ULL(0)
#define CONTROL_RESET_COUNTERS	BIT_ULL(1)
#define CONTROL_FREEZE		BIT_ULL(8)
#define CONTROL_MAY_FREEZE	BIT_ULL(16)

enum uncore_space {
	SPACE_MSR,
	SPACE_PCI,
	SPACE_MMIO,
};

/* What a counter looks for: its select, taken apart, and the filter bits that apply. */
struct uncore_selection {
	unsigned int event, umask, threshold;
	bool edge, invert, by_thread;
	uint64_t filter[UNCORE_FILTERS];
	bool blind;		/* nothing can pass the filter */
};

/* Events @first to @last count only on @counters; with a threshold, anywhere if so marked. */
struct uncore_constraint {
	uint8_t first, last, counters;
	bool unless_threshold;
};

struct uncore_filter {
	uint32_t address;
	uint64_t valid;
};

struct uncore_box;

/* Addresses are those of box 0, and 0 where there is no such register. */
struct uncore_type {
	const char *name;
	enum uncore_space space;
	int boxes, counters, width;
	bool per_core;		/* only as many boxes exist as "uncore.cbos" says */
	uint32_t stride;	/* between the MSRs of two boxes */
	uint32_t control, select, counter;
	const uint32_t *free_running;	/* counter i is here, and counts event i + 1 */
	uint64_t select_valid;
	bool no_box_reset;
	bool needs_threshold;	/* for edge and invert */

	uint32_t fixed_select, fixed_counter;
	uint64_t fixed_valid, fixed_enable, fixed_reset;
	bool fixed_width_varies;
	uint32_t residency;	/* the first of two read-only MSRs */

	/* Counter i needs bit i of the global control if this is set, and else bit 29. */
	bool enable_per_counter;
	uint64_t status_bit;	/* for overflow, where it is not the counter's own */

	uint64_t hz, top_rate;
	uint64_t cas_rate;	/* the top rate of event 04 */
	bool has_clock_event;
	unsigned int clock_event;
	const struct uncore_constraint *constraints;

	struct uncore_filter filter[UNCORE_FILTERS];
	bool filter_apart;	/* in a PCI function of its own */
	/* Amend a selection from the box's filter registers and its own select bits. */
	void (*refine)(const struct uncore_box *box, uint64_t select, struct uncore_selection *s);
	/* Replaces the plain test of event code and umask. */
	bool (*sees)(const struct uncore_selection *s, const struct sim_uncore_event *event);
};

enum uncore_role {
	FUNCTION_BOX,
	FUNCTION_FILTER,
	FUNCTION_TOPOLOGY,
	FUNCTION_CBO_MASK,
	FUNCTION_EMPTY,
};

struct uncore_function {
	enum uncore_role role;
	const char *box;
	int index;
	uint16_t id;
	uint8_t slot, function;
};

/* Lines that one socket asked for. @home has the DRAM or the cache that answered. */
struct uncore_lines {
	const struct model_cpu *cpu;
	const struct sim_traffic *traffic;
	int home;
	bool dram, write, miss;
};

/* Arrays end with an empty entry. */
struct uncore_generation {
	const struct uncore_type *const *types;
	const struct uncore_function *functions;
	uint16_t first_id;			/* added to the id of each function */
	uint32_t first_global, last_global;	/* MSRs of the socket, not of a box */
	uint32_t node_id, node_map;		/* offsets in the topology function */
	uint32_t bus_number_msr;
	uint64_t global_valid, status_valid;
	bool status_clear_msr;
	bool host_bridge;
	void (*traffic)(const struct uncore_lines *lines);
};

struct uncore_cpu {
	int model, channels;
	const struct uncore_generation *generation;
};

struct uncore_counter {
	uint64_t select, value;
	uint64_t reads_near_carry;
};

struct uncore_box {
	const struct uncore_type *type;
	struct uncore_socket *socket;
	int index;
	uint64_t control, filter[UNCORE_FILTERS];
	struct uncore_counter counter[UNCORE_COUNTERS + 1];
	uint64_t clock_seen, cycles;
	GArray *steady;
};

struct uncore_socket {
	int id;
	GPtrArray *boxes;
	uint64_t global, status;
	uint64_t channels;
};

enum uncore_absence {
	UNCORE_PRESENT,
	UNCORE_FAULTS,
	UNCORE_READS_ZERO,
};

struct uncore {
	const struct uncore_generation *generation;
	struct uncore_socket socket[UNCORE_SOCKETS];

	/* The settings of the same names. */
	uint64_t clock, preload, carry, carry_skip, carried, cbos, bus_order, node_ids;
	uint64_t ubox_fixed_width, host_bridge, bar_enabled, absent;
	uint64_t firmware_frozen, firmware_counter;
};

extern struct uncore uncore;

/* uncore.c */
void uncore_violation(const struct uncore_box *box, const char *format, ...) G_GNUC_PRINTF(2, 3);
struct uncore_box *uncore_find_box(int socket, const char *name, int index);
bool uncore_box_exists(const struct uncore_box *box);

/* uncore_count.c */
int uncore_width(const struct uncore_box *box, int counter);
uint64_t uncore_global_enable(const struct uncore_box *box, int counter);
bool uncore_running(const struct uncore_box *box, int counter);
struct uncore_selection uncore_selection(const struct uncore_box *box, int counter);
bool uncore_plain_match(const struct uncore_selection *s, unsigned int event, unsigned int umask);
void uncore_add(struct uncore_box *box, int counter, uint64_t amount);
void uncore_catch_up(struct uncore_box *box);
void uncore_announce(struct uncore_box *box, const struct sim_uncore_event *event);
void uncore_advance_clock(struct uncore_box *box, uint64_t cycles);
void uncore_fingerprint(struct uncore_box *box);
GArray *uncore_new_steady_events(void);
uint64_t uncore_steady_left(const struct uncore_box *box);

/* uncore_registers.c */
enum uncore_register {
	REGISTER_NONE,
	REGISTER_CONTROL,
	REGISTER_SELECT,
	REGISTER_COUNTER,
	REGISTER_FILTER,
	REGISTER_RESIDENCY,
};

/* @high is the upper half of a PCI counter. */
struct uncore_place {
	enum uncore_register kind;
	int index;
	bool high;
};

struct uncore_place uncore_decode(const struct uncore_box *box, uint32_t address);
uint64_t uncore_read(struct uncore_box *box, struct uncore_place place);
bool uncore_write(struct uncore_box *box, struct uncore_place place, uint64_t value);

/* uncore_msr.c */
enum model_access uncore_rdmsr(struct model_cpu *cpu, uint32_t msr, uint64_t *value);
enum model_access uncore_wrmsr(struct model_cpu *cpu, uint32_t msr, uint64_t value);

/* uncore_pci.c, uncore_host_bridge.c */
void uncore_create_pci(void);
bool uncore_hide(const char *name, uint64_t sockets);
void uncore_create_host_bridge(void);

/* uncore_cpus.c */
extern const struct uncore_cpu uncore_cpus[];

/* uncore_filters.c */
#define DECLARE_FILTER(name)								\
	void name##_refine(const struct uncore_box *box, uint64_t select,		\
			   struct uncore_selection *s);					\
	bool name##_sees(const struct uncore_selection *s, const struct sim_uncore_event *event)

DECLARE_FILTER(nehalem);
DECLARE_FILTER(cbo);
DECLARE_FILTER(pcu);
DECLARE_FILTER(ha);
DECLARE_FILTER(qpi);
bool client_cbo_sees(const struct uncore_selection *s, const struct sim_uncore_event *event);

/* uncore_traffic.c */
void nehalem_traffic(const struct uncore_lines *lines);
void client_traffic(const struct uncore_lines *lines);
void xeon_traffic(const struct uncore_lines *lines);
void snb_ep_traffic(const struct uncore_lines *lines);
void uncore_traffic(struct model_cpu *cpu, const struct sim_traffic *traffic);

#endif /* SIM_UNCORE_H */
