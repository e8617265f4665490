/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What qemu.patch adds to QEMU. Most of the x86 target includes this file, so
 * a change here is slow to build.
 */
#ifndef SIM_HOOKS_H
#define SIM_HOOKS_H

/* These return true if the model served the access; @pc is for raising #GP. */
bool hook_rdmsr(CPUArchState *env, uintptr_t pc);
bool hook_wrmsr(CPUArchState *env, uintptr_t pc);
bool hook_apic_read(uint32_t offset, uint64_t *value);
bool hook_apic_write(uint32_t offset, uint32_t value);

void hook_rdpmc(CPUArchState *env, uintptr_t pc);
void hook_cpuid(CPUArchState *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx);
void hook_nmi_taken(void);
void hook_pause(void);

/* The privilege level may have changed. */
void hook_ring(CPUArchState *env);

/* The CPU starts or stops executing: it halts, or its time slice ends. */
void hook_running(CPUArchState *env, bool running);

/* Under -icount, the CPU has run the instructions that it was allowed, and got more. */
void hook_refill(CPUArchState *env);

/* The one call in the other direction: raise the performance counter LVT entry. */
void apic_deliver_pmi(DeviceState *apic);

#endif /* SIM_HOOKS_H */
