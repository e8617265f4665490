// SPDX-License-Identifier: GPL-2.0
/* Uncore MSRs: those of the socket as a whole, and the way to those of its boxes. */
#include "qemu/osdep.h"
#include "uncore.h"

#define MSR_GLOBAL_CONTROL	0x391
#define MSR_GLOBAL_STATUS	0x392
#define MSR_STATUS_CLEAR	0x393
#define MSR_CBO_CONFIG		0x396

/* No uncore has an MSR outside these bounds. */
#define MSR_LOWEST		0x300
#define MSR_HIGHEST		0xfff

static struct uncore_box *find_box(struct uncore_socket *socket, uint32_t msr,
				   struct uncore_place *place)
{
	for (unsigned int i = 0; i < socket->boxes->len; i++) {
		struct uncore_box *box = socket->boxes->pdata[i];

		if (box->type->space != SPACE_MSR)
			continue;
		*place = uncore_decode(box, msr);
		if (place->kind != REGISTER_NONE)
			return box;
	}
	return NULL;
}

static bool is_global(uint32_t msr)
{
	return msr >= uncore.generation->first_global && msr <= uncore.generation->last_global;
}

static bool read_global(struct uncore_socket *socket, uint32_t msr, uint64_t *value)
{
	const struct uncore_generation *generation = uncore.generation;

	if (msr == MSR_GLOBAL_CONTROL && generation->global_valid)
		*value = socket->global;
	else if (msr == MSR_GLOBAL_STATUS && generation->status_valid)
		*value = socket->status;
	else if (msr == MSR_CBO_CONFIG && generation->host_bridge)
		*value = uncore.cbos + 1;	/* graphics has one too */
	else if (msr == generation->bus_number_msr)
		*value = 0;			/* firmware has not marked it valid */
	else
		return false;
	return true;
}

static bool write_global(struct uncore_socket *socket, uint32_t msr, uint64_t value)
{
	const struct uncore_generation *generation = uncore.generation;
	uint32_t clear = generation->status_clear_msr ? MSR_STATUS_CLEAR : MSR_GLOBAL_STATUS;

	if (!generation->global_valid)
		return false;
	if (msr == MSR_GLOBAL_CONTROL && !(value & ~generation->global_valid))
		socket->global = value;
	else if (msr == clear && !(value & ~generation->status_valid))
		socket->status &= ~value;
	else
		return false;
	return true;
}

static enum model_access access_msr(struct model_cpu *cpu, uint32_t msr, uint64_t *value,
				    bool write)
{
	struct uncore_socket *socket = &uncore.socket[cpu->socket];
	struct uncore_place place;
	struct uncore_box *box;
	bool done = true;

	if (msr < MSR_LOWEST || msr > MSR_HIGHEST)
		return MODEL_NOT_MINE;
	box = find_box(socket, msr, &place);
	if (!box && !is_global(msr))
		return MODEL_NOT_MINE;

	if (uncore.absent == UNCORE_READS_ZERO) {
		*value = 0;
	} else if (uncore.absent || (box && !uncore_box_exists(box))) {
		done = false;
	} else if (!box) {
		for (unsigned int i = 0; i < socket->boxes->len; i++)
			uncore_catch_up(socket->boxes->pdata[i]);
		done = write ? write_global(socket, msr, *value) : read_global(socket, msr, value);
	} else if (write) {
		done = uncore_write(box, place, *value);
	} else {
		*value = uncore_read(box, place);
	}
	return done ? MODEL_DONE : MODEL_FAULT;
}

enum model_access uncore_rdmsr(struct model_cpu *cpu, uint32_t msr, uint64_t *value)
{
	return access_msr(cpu, msr, value, false);
}

enum model_access uncore_wrmsr(struct model_cpu *cpu, uint32_t msr, uint64_t value)
{
	return access_msr(cpu, msr, &value, true);
}
