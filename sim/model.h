/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The frame that the parts of the model plug into. Every callback runs under
 * QEMU's big lock.
 */
#ifndef SIM_MODEL_H
#define SIM_MODEL_H

#include "cpu.h"
#include "abi.h"

enum model_access {
	MODEL_NOT_MINE,
	MODEL_DONE,
	MODEL_FAULT,		/* #GP */
};

enum model_tally {
	TALLY_MSR_READS,
	TALLY_MSR_WRITES,
	TALLY_RDPMC,
	TALLY_LVT,
	TALLY_PCI_READS,
	TALLY_PCI_WRITES,
	TALLY_MMIO_READS,
	TALLY_IPIS,
	TALLY_NMIS,
	TALLY_KINDS
};

/* Where a logical CPU sits. @index is QEMU's cpu_index, @core counts within a socket. */
struct model_cpu {
	X86CPU *x86;
	int index, socket, core, thread;
};

/* What the command line asked for; @cpu[] is by index. */
struct model_machine {
	bool amd;
	int family, model;
	int sockets, cores, threads, cpus;
	struct model_cpu *cpu;
};

extern struct model_machine model_machine;

#define MODEL_NEVER	UINT64_MAX

/* One kind of hardware. Any callback but @probe may be NULL. */
struct model_part {
	/* Once, when the CPUs and the PCI root bus exist: does this machine have the part? */
	bool (*probe)(void);
	/* At power-on and on waking from suspend to RAM. */
	void (*reset)(void);
	/* Amend QEMU's answer: EAX, EBX, ECX, EDX. */
	void (*cpuid)(struct model_cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t regs[4]);
	/* The frame tallies each of these five accesses that a part claims. */
	enum model_access (*rdmsr)(struct model_cpu *cpu, uint32_t msr, uint64_t *value);
	enum model_access (*wrmsr)(struct model_cpu *cpu, uint32_t msr, uint64_t value);
	enum model_access (*rdpmc)(struct model_cpu *cpu, uint32_t counter, uint64_t *value);
	/* @offset is the xAPIC one, in x2APIC mode too. */
	enum model_access (*apic_read)(struct model_cpu *cpu, uint32_t offset, uint32_t *value);
	enum model_access (*apic_write)(struct model_cpu *cpu, uint32_t offset, uint32_t value);
	/*
	 * The CPU has executed @instructions more, all in ring 0 or all outside it.
	 * A core is brought up to date before each access by any of its threads.
	 */
	void (*run)(struct model_cpu *cpu, bool user, uint64_t instructions);
	/*
	 * After how many more instructions there, at most, @run is due; MODEL_NEVER
	 * if nothing counts them. Exact under -icount. Asked again after each access.
	 */
	uint64_t (*horizon)(struct model_cpu *cpu, bool user);
	void (*traffic)(struct model_cpu *cpu, const struct sim_traffic *traffic);
	/* A call from the part's own range; false if it is not one. */
	bool (*call)(struct model_cpu *cpu, uint32_t call, uint64_t argument, uint64_t *result);
	/*
	 * Named values; false if the name is unknown. @set also receives the
	 * command line's settings, after @probe and before the first @reset.
	 */
	bool (*get)(const char *name, int cpu, uint64_t *value);
	bool (*set)(const char *name, int cpu, uint64_t value);
	/* Append the lines for SIM_STATE. */
	void (*state)(GString *text);
};

void model_add_part(const struct model_part *part);

#define MODEL_PART(part)							\
	static void __attribute__((constructor)) add_##part(void)		\
	{									\
		model_add_part(&(part));					\
	}

/* Count one access against the running CPU. */
void model_tally(enum model_tally kind);

/* The guest did what the hardware leaves undefined: say so, and fail the run. */
void model_violation(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Copy a call's argument from the guest; a bad address is a violation. */
bool model_read_guest(struct model_cpu *cpu, uint64_t address, void *to, size_t size);

/* Send an NMI, which the CPU takes before its next instruction. */
void model_nmi(struct model_cpu *cpu);

/* Raise the performance counter LVT entry, unless it is masked. On Intel that masks it. */
void model_pmi(struct model_cpu *cpu);

static inline bool model_in_user(const struct model_cpu *cpu)
{
	return cpu->x86->env.hflags & HF_CPL_MASK;
}

/* The first of the model_machine.threads CPUs of a core, whose indexes are consecutive. */
static inline struct model_cpu *model_first_thread(struct model_cpu *cpu)
{
	return cpu - cpu->thread;
}

#endif /* SIM_MODEL_H */
