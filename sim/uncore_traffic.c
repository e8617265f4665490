// SPDX-License-Identifier: GPL-2.0
/*
 * The uncore events that memory traffic causes. The memory controllers' are
 * exact by definition; the others are a plausible subset of the real ones.
 */
#include "qemu/osdep.h"
#include "qemu/host-utils.h"
#include "uncore.h"

#define LINE_SIZE	64
#define FLITS_PER_LINE	8

enum line_state {
	STATE_I = 1,
	STATE_E = 4,
	STATE_M = 8,
};

/* How many of the lines have a number that is @way modulo @ways. */
static uint64_t share(const struct uncore_lines *lines, int way, int ways)
{
	uint64_t first = lines->traffic->address / LINE_SIZE % ways;
	uint64_t count = lines->traffic->lines;

	return count / ways + ((way + ways - first) % ways < count % ways);
}

static uint64_t channel_share(const struct uncore_lines *lines, int channel)
{
	uint64_t populated = uncore.socket[lines->home].channels;

	if (!(populated & BIT(channel)))
		return 0;
	return share(lines, ctpop64(populated & (BIT(channel) - 1)), ctpop64(populated));
}

static enum line_state line_state(const struct uncore_lines *lines)
{
	if (lines->miss)
		return STATE_I;
	return lines->traffic->source == SIM_LOCAL_HITM ? STATE_M : STATE_E;
}

static bool modifies(const struct uncore_lines *lines)
{
	return lines->write || lines->traffic->request == SIM_RFO;
}

static void emit(const struct uncore_lines *lines, struct uncore_box *box, unsigned int code,
		 unsigned int umask, uint64_t count)
{
	static const uint16_t opcodes[] = {
		[SIM_DATA_READ] = 0x182,
		[SIM_RFO] = 0x180,
		[SIM_IFETCH] = 0x181,
		[SIM_WRITEBACK] = 0x1c4,
		[SIM_PREFETCH_READ] = 0x192,
	};
	struct sim_uncore_event event = {
		.event = code,
		.umask = umask,
		.per_cycle = 1,
		.cycles = count,
		.thread = lines->cpu->core << 1 | lines->cpu->thread,
		.node = extract64(uncore.node_ids, 4 * lines->home, 3),
		.state = line_state(lines),
		.opcode = opcodes[lines->traffic->request % ARRAY_SIZE(opcodes)],
	};

	uncore_announce(box, &event);
}

/* Interleave @each events a line over the boxes of one type. */
static void spread(const struct uncore_lines *lines, int socket, const char *name,
		   unsigned int code, unsigned int umask, int each)
{
	int ways = 0;

	while (uncore_find_box(socket, name, ways))
		ways++;
	for (int i = 0; i < ways; i++)
		emit(lines, uncore_find_box(socket, name, i), code, umask,
		     each * share(lines, i, ways));
}

void nehalem_traffic(const struct uncore_lines *lines)
{
	struct uncore_box *home = uncore_find_box(lines->home, "uncore", 0);
	unsigned int request = lines->home == lines->cpu->socket ? 0x10 : 0x04;

	spread(lines, lines->cpu->socket, "uncore", lines->miss ? 0x09 : 0x08,
	       modifies(lines) ? 0x02 : 0x01, 1);
	if (!lines->dram)
		return;

	spread(lines, lines->home, "uncore", 0x20, request << lines->write, 1);
	for (int channel = 0; channel < 3; channel++)
		emit(lines, home, lines->write ? 0x2f : 0x2c, BIT(channel),
		     channel_share(lines, channel));
}

void client_traffic(const struct uncore_lines *lines)
{
	static const uint8_t states[] = { [STATE_M] = 0x01, [STATE_E] = 0x02, [STATE_I] = 0x08 };
	unsigned int type = modifies(lines) ? 0x20 : 0x10;

	spread(lines, 0, "cbox", 0x34, type | states[line_state(lines)], 1);
	if (lines->traffic->source == SIM_LOCAL_HITM)
		spread(lines, 0, "cbox", 0x22, 0x48, 1);
	if (!lines->dram)
		return;

	spread(lines, 0, "arb", 0x81, 0x01, 1);
	if (lines->write)
		spread(lines, 0, "arb", 0x81, 0x80, 1);
	spread(lines, 0, "imc", lines->write ? 2 : 1, 0, 1);
	spread(lines, 0, "imc", 4, 0, 1);
}

void xeon_traffic(const struct uncore_lines *lines)
{
	struct uncore_box *box;

	for (int i = 0; lines->dram && (box = uncore_find_box(lines->home, "imc", i)); i++)
		emit(lines, box, 0x04, lines->write ? 0x04 : 0x01, channel_share(lines, i));
}

void snb_ep_traffic(const struct uncore_lines *lines)
{
	int own = lines->cpu->socket, sender = lines->write ? own : lines->home;
	int receiver = lines->write ? lines->home : own;
	unsigned int miss = lines->miss ? 0x02 : 0;

	spread(lines, own, "cbox", 0x34, modifies(lines) ? 0x05 : 0x03, 1);
	spread(lines, own, "cbox", 0x35, 0x01 | miss, 1);
	spread(lines, own, "cbox", 0x35, 0x08 | miss, 1);

	if (sender != receiver) {
		spread(lines, sender, "qpi", 0x00, 0x02, FLITS_PER_LINE);
		spread(lines, sender, "qpi", 0x100, 0x08, FLITS_PER_LINE);
		spread(lines, receiver, "qpi", 0x01, 0x02, FLITS_PER_LINE);
		spread(lines, receiver, "qpi", 0x102, 0x08, FLITS_PER_LINE);
	}
	if (!lines->dram)
		return;

	if (lines->write)
		spread(lines, own, "cbox", 0x37, 0x01, 1);
	spread(lines, lines->home, "ha", 0x01, lines->write ? 0x0c : 0x03, 1);
	xeon_traffic(lines);
}

void uncore_traffic(struct model_cpu *cpu, const struct sim_traffic *traffic)
{
	bool hit = traffic->source == SIM_L3_HIT || traffic->source == SIM_LOCAL_HITM;
	bool local = hit || traffic->source == SIM_LOCAL_DRAM;
	struct uncore_lines lines = {
		.cpu = cpu,
		.traffic = traffic,
		.home = (cpu->socket + !local) % model_machine.sockets,
		.dram = traffic->source == SIM_LOCAL_DRAM || traffic->source == SIM_REMOTE_DRAM,
		.write = traffic->request == SIM_WRITEBACK,
		.miss = !hit,
	};

	if (uncore.generation->traffic)
		uncore.generation->traffic(&lines);
}
