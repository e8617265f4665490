// SPDX-License-Identifier: GPL-2.0
/*
 * The boxes whose counters test more than event code and umask. For each,
 * refine() picks the filter bits that apply to a select, and sees() tests an
 * event against them.
 */
#include "qemu/osdep.h"
#include "uncore.h"

#define NEHALEM_MATCH_EVENT	0x35
#define NEHALEM_MATCH_ADDRESS	BITS(39, 3)

enum nehalem_match_mode {
	MATCH_BOTH = 1,
	MATCH_OPCODE = 2,
	MATCH_ADDRESS = 4,
	MATCH_EITHER = 6,
};

void nehalem_refine(const struct uncore_box *box, uint64_t select, struct uncore_selection *s)
{
	if (s->event == NEHALEM_MATCH_EVENT)
		s->filter[0] = box->filter[0];
}

bool nehalem_sees(const struct uncore_selection *s, const struct sim_uncore_event *event)
{
	bool address = !((s->filter[0] ^ event->address) & NEHALEM_MATCH_ADDRESS);
	bool opcode = extract64(s->filter[0], 40, 8) == event->opcode;

	if (!uncore_plain_match(s, event->event, event->umask))
		return false;
	if (s->event != NEHALEM_MATCH_EVENT)
		return true;

	switch (extract64(s->filter[0], 61, 3)) {
	case MATCH_BOTH:
		return address && opcode;
	case MATCH_OPCODE:
		return opcode;
	case MATCH_ADDRESS:
		return address;
	case MATCH_EITHER:
		return address || opcode;
	default:
		return false;
	}
}

#define CBO_LOOKUP		0x34
#define CBO_TOR_INSERTS		0x35
#define CBO_TOR_OCCUPANCY	0x36
#define CBO_VICTIMS		0x37

#define CLIENT_LOOKUP_ANY	0x80
#define CLIENT_LOOKUP_TYPES	0x70

bool client_cbo_sees(const struct uncore_selection *s, const struct sim_uncore_event *event)
{
	unsigned int umask = event->umask;

	if (s->event == CBO_LOOKUP && s->umask & CLIENT_LOOKUP_ANY)
		umask &= ~CLIENT_LOOKUP_TYPES;
	return uncore_plain_match(s, event->event, umask);
}

#define CBO_FILTER_THREAD	BITS(4, 0)
#define CBO_FILTER_NODES	BITS(17, 10)
#define CBO_FILTER_STATES	BITS(22, 18)
#define CBO_FILTER_OPCODE	BITS(31, 23)

/* Umask bits that narrow an event, where the others widen it. */
#define CBO_BY_NODE		0x40
#define TOR_MISSES_ONLY		0x02

#define TOR_BY_OPCODE		0x01
#define LOOKUP_BY_STATE		0x01

static bool is_tor(const struct uncore_selection *s)
{
	return s->event == CBO_TOR_INSERTS || s->event == CBO_TOR_OCCUPANCY;
}

static uint64_t cbo_fields(const struct uncore_selection *s)
{
	uint64_t fields = s->by_thread ? CBO_FILTER_THREAD : 0;

	if (s->event >= CBO_LOOKUP && s->event <= CBO_VICTIMS && s->umask & CBO_BY_NODE)
		fields |= CBO_FILTER_NODES;
	if (s->event == CBO_LOOKUP && s->umask & LOOKUP_BY_STATE)
		fields |= CBO_FILTER_STATES;
	if (is_tor(s) && s->umask & TOR_BY_OPCODE)
		fields |= CBO_FILTER_OPCODE;
	return fields;
}

void cbo_refine(const struct uncore_box *box, uint64_t select, struct uncore_selection *s)
{
	uint64_t fields;

	s->by_thread = select & SELECT_THREAD;
	fields = cbo_fields(s);
	s->filter[0] = box->filter[0] & fields;
	s->blind = fields & CBO_FILTER_STATES && !(s->filter[0] & CBO_FILTER_STATES);
}

bool cbo_sees(const struct uncore_selection *s, const struct sim_uncore_event *event)
{
	uint64_t fields = cbo_fields(s), filter = s->filter[0];
	unsigned int umask = event->umask;

	if (fields & CBO_FILTER_THREAD && extract64(filter, 0, 5) != event->thread)
		return false;
	if (fields & CBO_FILTER_NODES && !(extract64(filter, 10, 8) >> (event->node & 7) & 1))
		return false;
	if (fields & CBO_FILTER_STATES && !(extract64(filter, 18, 5) & event->state))
		return false;
	if (fields & CBO_FILTER_OPCODE && extract64(filter, 23, 9) != event->opcode)
		return false;

	if (is_tor(s)) {
		if (s->umask & ~umask & TOR_MISSES_ONLY)
			return false;
		umask &= ~TOR_MISSES_ONLY;
	}
	/* A lookup or victim that is selected by node alone may be of any kind. */
	if ((s->event == CBO_LOOKUP && s->umask == (CBO_BY_NODE | LOOKUP_BY_STATE)) ||
	    (s->event == CBO_VICTIMS && s->umask == CBO_BY_NODE))
		umask = 0;
	return uncore_plain_match(s, event->event, umask);
}

#define PCU_BAND0		0x0b
#define PCU_BANDS		4
#define PCU_DEMOTIONS_FIRST	0x1e
#define PCU_DEMOTIONS_LAST	0x25
#define PCU_OCCUPANCY		0x80
#define PCU_OCCUPANCY_INVERT	BIT_ULL(30)
#define PCU_OCCUPANCY_EDGE	BIT_ULL(31)

static bool is_band(uint64_t event)
{
	return event >= PCU_BAND0 && event < PCU_BAND0 + PCU_BANDS;
}

void pcu_refine(const struct uncore_box *box, uint64_t select, struct uncore_selection *s)
{
	s->threshold = extract64(select, 24, 5);
	if (s->event & PCU_OCCUPANCY) {
		s->invert |= !!(select & PCU_OCCUPANCY_INVERT);
		s->edge |= !!(select & PCU_OCCUPANCY_EDGE);
	}
	if (is_band(s->event)) {
		s->filter[0] = extract64(box->filter[0], 8 * (s->event - PCU_BAND0), 8);
		s->event = PCU_BAND0;
	}
	if (s->event >= PCU_DEMOTIONS_FIRST && s->event <= PCU_DEMOTIONS_LAST)
		s->filter[0] = extract64(box->filter[0], 0, 8);
}

bool pcu_sees(const struct uncore_selection *s, const struct sim_uncore_event *event)
{
	if (s->event == PCU_BAND0)
		return is_band(event->event) && event->frequency >= s->filter[0];
	/* Bits 15:14 are the number of a C-state, not a mask. */
	return s->event == event->event && (s->umask == event->umask || !event->umask);
}

#define HA_MATCH_EVENT		0x20
#define HA_MATCH_ADDRESS	BITS(45, 6)

void ha_refine(const struct uncore_box *box, uint64_t select, struct uncore_selection *s)
{
	if (s->event == HA_MATCH_EVENT)
		memcpy(s->filter, box->filter, sizeof(s->filter));
}

bool ha_sees(const struct uncore_selection *s, const struct sim_uncore_event *event)
{
	uint64_t address = s->filter[1] << 32 | s->filter[0];

	if (s->event == HA_MATCH_EVENT &&
	    (address != (event->address & HA_MATCH_ADDRESS) || s->filter[2] != event->opcode))
		return false;
	return uncore_plain_match(s, event->event, event->umask);
}

#define QPI_MATCH_EVENT		0x138

void qpi_refine(const struct uncore_box *box, uint64_t select, struct uncore_selection *s)
{
	if (s->event == QPI_MATCH_EVENT)
		memcpy(s->filter, box->filter, sizeof(s->filter));
}

bool qpi_sees(const struct uncore_selection *s, const struct sim_uncore_event *event)
{
	uint64_t match = s->filter[1] << 32 | s->filter[0];
	uint64_t mask = s->filter[3] << 32 | s->filter[2];

	return !((event->packet ^ match) & mask) &&
	       uncore_plain_match(s, event->event, event->umask);
}
