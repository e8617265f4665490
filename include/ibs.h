/* SPDX-License-Identifier: GPL-2.0 */
/* The AMD IBS driver's files, among themselves. */
#ifndef PMUX_IBS_H
#define PMUX_IBS_H

#include <asm/amd/ibs.h>

#include "pmux.h"
#include "pmux_sysfs.h"

/* MaxCnt, and a fetch's Cnt, are in this unit. */
#define IBS_STEP		16
/* The op engine may restart its count anywhere below this. */
#define IBS_OP_RANDOM_START	128

/* Terms that are no register's bits, where the kernel's own driver has them. */
#define IBS_TERM_LDLAT		GENMASK_ULL(11, 0)
#define IBS_TERM_SWFILT		BIT_ULL(0)

enum ibs_quirk {
	/* Erratum 420: clear MaxCnt before En, or an interrupt may stick. */
	IBS_STOP_IN_TWO_STEPS	= BIT(0),
	/* Firmware gives the interrupt no LVT entry. */
	IBS_NO_LVT_OFFSET	= BIT(1),
	/* OpData3 has no L2Miss. */
	IBS_NO_L2_MISS		= BIT(2),
	/* Erratum 718: TLB bits of OpData3 are set, and never cleared. */
	IBS_STICKY_TLB_BITS	= BIT(3),
	/* The fetch count reloads only when En goes from 0 to 1. */
	IBS_FETCH_NEEDS_EDGE	= BIT(4),
	/* These bits of OpData2 mean nothing. */
	IBS_NO_RMT_NODE		= BIT(5),
	IBS_NO_CACHE_HIT_STATE	= BIT(6),
	/* Erratum 1197: a fetch that is tagged on waking from CC6 has no address. */
	IBS_EMPTY_FETCHES	= BIT(7),
	/* Erratum 1293: a prefetch, or a miss that joins another, reports a wrong source. */
	IBS_WRONG_SOURCES	= BIT(8),
	/* Erratum 1606: the latency filter works only together with L3MissOnly. */
	IBS_LDLAT_NEEDS_L3	= BIT(9),
};

enum ibs_kind { IBS_OP, IBS_FETCH, IBS_KINDS };

/* The most terms of an engine, and the empty row. */
#define IBS_MAX_FORMATS		5

/* What one kind of engine can do on this CPU. */
struct ibs_engine {
	const char *name;
	/* Of its PMU, be that ours or the kernel's. */
	int type;
	/* The range of MaxCnt, and its bits in the control register. */
	u32 shortest, longest;
	u64 max_count;
	u64 l3_miss_only;
	struct pmux_format formats[IBS_MAX_FORMATS];
};

/* Settled at load. */
struct ibs_hardware {
	u32 caps, quirks;
	struct ibs_engine engines[IBS_KINDS];
};

extern struct ibs_hardware pmux_ibs;

/*
 * Our events keep, in struct hw_perf_event:
 *   idx	the kind of engine
 *   config	the control register's bits, without counts and En
 *   event_base	how much of a period its sample may fall in
 *   flags	the following
 */
enum ibs_event_flag {
	/* The engine drops the tags that fail a filter, and starts over in silence. */
	IBS_EVENT_SELECTIVE	= BIT(0),
	/* How far the engine has come cannot be read. */
	IBS_EVENT_BLIND		= BIT(1),
	/* Not all that elapses belongs to it, or is known: its count is the sum of its periods. */
	IBS_EVENT_ESTIMATED	= BIT(2),
	/* Its samples need more than an address. */
	IBS_EVENT_DETAILED	= BIT(3),
	/* Its owner may see physical addresses. */
	IBS_EVENT_PHYSICAL	= BIT(4),
};

static inline const struct ibs_engine *ibs_engine_of(const struct perf_event *event)
{
	return &pmux_ibs.engines[event->hw.idx];
}

/* Between a count, in whole steps, and MaxCnt. A fetch's has only the lower part. */
static inline u64 ibs_to_max_count(u64 count)
{
	return (count / IBS_STEP & IBS_OP_MAX_CNT) | (count & IBS_OP_MAX_CNT_EXT_MASK);
}

static inline u64 ibs_from_max_count(u64 bits)
{
	return (bits & IBS_OP_MAX_CNT) * IBS_STEP | (bits & IBS_OP_MAX_CNT_EXT_MASK);
}

/* To an op's CurCnt, or to a fetch's Cnt, which is in whole steps. */
static inline u64 ibs_to_count(enum ibs_kind kind, u64 count)
{
	return kind == IBS_OP ? count << 32 : count / IBS_STEP << 16;
}

static inline bool ibs_source_is_wrong(union ibs_op_data3 access)
{
	return pmux_ibs.quirks & IBS_WRONG_SOURCES && (access.sw_pf || access.dc_miss_no_mab_alloc);
}

/* Of an access that missed the L1. */
static inline bool ibs_surely_hit_l2(union ibs_op_data3 access)
{
	return !access.l2_miss && !(pmux_ibs.quirks & IBS_NO_L2_MISS) &&
	       !ibs_source_is_wrong(access);
}

/* Does OpData2 tell anything of this access? */
static inline bool ibs_has_source(union ibs_op_data3 access)
{
	return access.ld_op &&
	       (access.dc_uc_mem_acc || (access.dc_miss && !ibs_surely_hit_l2(access))) &&
	       !ibs_source_is_wrong(access);
}

/* cpus/ibs_quirks.c */
u32 pmux_ibs_find_quirks(void);

/* request.c: process context. */
void pmux_ibs_describe_engines(void);
struct pmux_sysfs *pmux_ibs_sysfs(struct device *dev, enum ibs_kind kind);
int pmux_ibs_check_request(struct perf_event *event, enum ibs_kind kind);
int pmux_ibs_check_period(struct perf_event *event, u64 period);
void pmux_ibs_set_up_event(struct perf_event *event, enum ibs_kind kind);

/* front.c */
int pmux_ibs_add_front(struct device *dev, bool built_in);

/* interrupt.c: all but the first are for the calling CPU, with IRQs off. */
int pmux_ibs_find_interrupt(struct device *dev);
void pmux_ibs_resume_nodes(void);
int pmux_ibs_unmask_interrupt(void);
void pmux_ibs_mask_interrupt(int offset);

/* sample.c: NMI. The engine holds the tag that ends @event's period. */
void pmux_ibs_take_sample(struct perf_event *event, u64 control, struct pt_regs *interrupted);

/* source.c: NMI, for a load or a store. */
u64 pmux_ibs_data_source(union ibs_op_data3 access, union ibs_op_data2 source);

#endif /* PMUX_IBS_H */
