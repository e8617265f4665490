// SPDX-License-Identifier: GPL-2.0
/* A sample's way to the CPU: the LVT offset, the extended LVT, and an NMI that may be late. */
#include "qemu/osdep.h"
#include "ibs.h"

#define CONTROL_OFFSET		0xf
#define CONTROL_VALID		BIT(8)

#define APIC_FEATURES		0x400
#define APIC_FIRST_LVT		0x500
#define APIC_STRIDE		0x10

#define LVT_VECTOR		0xff
#define LVT_TYPE		0x700
#define LVT_TYPE_NMI		0x400
#define LVT_MASKED		BIT(16)
/* Machine-check thresholding. */
#define LVT_FIRMWARE_VECTOR	0xf9

uint32_t ibs_control(const struct ibs *ibs)
{
	if (amd_has(AMD_NORTHBRIDGE_LVT))
		return northbridge_ibs_control(ibs->cpu->socket);
	return ibs_settings.firmware_ctl;
}

uint32_t ibs_firmware_lvt(int entry)
{
	return ibs_settings.lvt_taken & BIT(entry) ? LVT_FIRMWARE_VECTOR : LVT_MASKED;
}

static uint32_t lvt_entry_at(uint32_t offset)
{
	return (offset - APIC_FIRST_LVT) / APIC_STRIDE;
}

enum model_access ibs_apic_read(const struct ibs *ibs, uint32_t offset, uint32_t *value)
{
	if (offset < APIC_FEATURES)
		return MODEL_NOT_MINE;
	if (offset == APIC_FEATURES)
		*value = IBS_LVT_ENTRIES << 16;
	else if (lvt_entry_at(offset) < IBS_LVT_ENTRIES)
		*value = ibs->lvt[lvt_entry_at(offset)];
	else
		return MODEL_FAULT;
	return MODEL_DONE;
}

enum model_access ibs_apic_write(struct ibs *ibs, uint32_t offset, uint32_t value)
{
	if (offset < APIC_FEATURES)
		return MODEL_NOT_MINE;
	if (lvt_entry_at(offset) >= IBS_LVT_ENTRIES ||
	    value & ~(LVT_VECTOR | LVT_TYPE | LVT_MASKED))
		return MODEL_FAULT;
	ibs->lvt[lvt_entry_at(offset)] = value;
	return MODEL_DONE;
}

static bool can_interrupt(const struct ibs *ibs)
{
	uint32_t control = ibs_control(ibs), entry = control & CONTROL_OFFSET;

	if (!(control & CONTROL_VALID) || entry >= IBS_LVT_ENTRIES || ibs->lvt[entry] & LVT_MASKED)
		return false;
	if ((ibs->lvt[entry] & LVT_TYPE) == LVT_TYPE_NMI)
		return true;
	model_violation("CPU %d: IBS interrupts through LVT entry %u, which holds %#x",
			ibs->cpu->index, entry, ibs->lvt[entry]);
	return false;
}

static void deliver(struct ibs *ibs)
{
	ibs->tally[IBS_NMIS]++;
	ibs->tally[IBS_SHARED_NMIS] += ctpop32(ibs->nmi.engines) > 1;
	ibs->nmi = (struct ibs_nmi){};
	model_nmi(ibs->cpu);
}

static bool held(const struct ibs *ibs)
{
	return ibs->nmi.engines && !ibs->nmi.delay;
}

static bool held_for(const struct ibs *ibs, enum sim_nmi_hold hold)
{
	return held(ibs) && ibs_settings.nmi_hold == hold;
}

void ibs_nmi_release(struct ibs *ibs)
{
	if (!held(ibs))
		return;
	ibs->nmi.delay = ibs_settings.nmi_delay;
	if (!ibs->nmi.delay)
		deliver(ibs);
}

void ibs_nmi_raise(struct ibs *ibs, unsigned int engines)
{
	bool more_to_come = ibs_counting(ibs, IBS_FETCH) || ibs_counting(ibs, IBS_OP);

	if (!can_interrupt(ibs))
		return;
	ibs->nmi.engines |= engines;
	ibs->nmi.user = model_in_user(ibs->cpu);
	if (held_for(ibs, SIM_HOLD_NONE) || (held_for(ibs, SIM_HOLD_OTHER_ENGINE) && !more_to_come))
		ibs_nmi_release(ibs);
}

bool ibs_nmi_first(struct ibs *ibs)
{
	if (!ibs->nmi.engines || held_for(ibs, SIM_HOLD_STOP) ||
	    held_for(ibs, SIM_HOLD_OTHER_ENGINE))
		return false;
	if (!held_for(ibs, SIM_HOLD_RING_CHANGE))
		ibs_nmi_release(ibs);
	return true;
}

static bool ring_changed(const struct ibs *ibs, bool user)
{
	return held_for(ibs, SIM_HOLD_RING_CHANGE) && user != ibs->nmi.user;
}

void ibs_nmi_run(struct ibs *ibs, bool user, uint64_t instructions)
{
	if (ring_changed(ibs, user))
		ibs_nmi_release(ibs);
	else if (ibs->nmi.delay > instructions)
		ibs->nmi.delay -= instructions;
	else if (ibs->nmi.delay)
		deliver(ibs);
}

uint64_t ibs_nmi_horizon(const struct ibs *ibs, bool user)
{
	return ring_changed(ibs, user) ? 1 : ibs->nmi.delay ?: MODEL_NEVER;
}
