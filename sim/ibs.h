/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the IBS model share. */
#ifndef SIM_IBS_H
#define SIM_IBS_H

#include "abi_ibs.h"
#include "amd.h"

#define IBS_FIRST_MSR	0xc0011030

/* In the order of their MSRs. */
enum ibs_register {
	FETCH_CTL,
	FETCH_LINEAR,
	FETCH_PHYSICAL,
	OP_CTL,
	OP_RIP,
	OP_DATA,
	OP_DATA2,
	OP_DATA3,
	OP_LINEAR,
	OP_PHYSICAL,
	IBS_CONTROL,
	OP_TARGET,
	FETCH_EXTENDED,
	OP_DATA4,
	IBS_REGISTERS
};

enum ibs_engine {
	IBS_FETCH,
	IBS_OP,
	IBS_ENGINES
};

enum ibs_tally {
	IBS_TAGGED,
	IBS_CYCLES = IBS_TAGGED + IBS_ENGINES,
	IBS_NMIS,
	IBS_SHARED_NMIS,
	IBS_TALLIES
};

#define IBS_LVT_ENTRIES	4

/* An NMI between the sample and the CPU. It is held while @delay is 0. */
struct ibs_nmi {
	unsigned int engines;
	uint64_t delay;
	bool user;
};

/* One hardware thread. */
struct ibs {
	struct model_cpu *cpu;
	uint64_t reg[IBS_REGISTERS];
	uint64_t count[IBS_ENGINES];
	uint64_t random[IBS_ENGINES];
	uint32_t lvt[IBS_LVT_ENTRIES];
	struct ibs_nmi nmi;
	uint64_t accesses_to_foreign_nmi;
	uint64_t tally[IBS_TALLIES];
};

struct ibs_settings {
	uint64_t seed, free_running, nmi_hold, nmi_delay, stop_race, firmware_ctl, lvt_taken;
};

extern struct ibs_settings ibs_settings;

/* ibs_engine.c */
bool ibs_counting(const struct ibs *ibs, enum ibs_engine engine);
bool ibs_counts_cycles(const struct ibs *ibs, enum ibs_engine engine);
/* How much more a counting engine counts before it tags. */
uint64_t ibs_distance(const struct ibs *ibs, enum ibs_engine engine);
/* Let time pass, ending within @op. No engine may be nearer than that, unless it runs freely. */
void ibs_advance(struct ibs *ibs, uint64_t cycles, uint64_t instructions, const struct sim_op *op);
uint64_t ibs_read_ctl(const struct ibs *ibs, enum ibs_engine engine);
enum model_access ibs_write_ctl(struct ibs *ibs, enum ibs_engine engine, uint64_t value);

/* ibs_sample.c */
void ibs_record_fetch(struct ibs *ibs, const struct sim_op *op);
void ibs_record_op(struct ibs *ibs, const struct sim_op *op);

/* ibs_stream.c */
uint64_t ibs_run_stream(struct ibs *ibs, uint64_t argument);

/* ibs_interrupt.c */
uint32_t ibs_control(const struct ibs *ibs);
uint32_t ibs_firmware_lvt(int entry);
enum model_access ibs_apic_read(const struct ibs *ibs, uint32_t offset, uint32_t *value);
enum model_access ibs_apic_write(struct ibs *ibs, uint32_t offset, uint32_t value);
void ibs_nmi_raise(struct ibs *ibs, unsigned int engines);
void ibs_nmi_release(struct ibs *ibs);
/* A stream has been announced; true if it must wait for an NMI. */
bool ibs_nmi_first(struct ibs *ibs);
void ibs_nmi_run(struct ibs *ibs, bool user, uint64_t instructions);
uint64_t ibs_nmi_horizon(const struct ibs *ibs, bool user);

#endif /* SIM_IBS_H */
