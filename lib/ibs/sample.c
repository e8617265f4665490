// SPDX-License-Identifier: GPL-2.0
/*
 * From an engine's registers to a sample, in NMI context.
 *
 * A register is read only if the event needs it and the tag has filled it in.
 * Otherwise it holds what an earlier tag left, which may be the kernel's or
 * another user's.
 */
#include <linux/sched/task_stack.h>

#include "ibs_period.h"

/* The words of a raw record. */
enum { OP_CONTROL, OP_IP, OP_DATA, OP_SOURCE, OP_ACCESS, OP_LINEAR, OP_PHYSICAL, OP_WORDS };
enum { FETCH_CONTROL, FETCH_LINEAR, FETCH_PHYSICAL, FETCH_WORDS };

/* Of OpData3. */
#define MISS_LATENCY	GENMASK_ULL(47, 32)

/* The branch target and OpData4, on processors that have them. */
#define OPTIONAL_WORDS	2

#define LINEAR_SAMPLES		(PERF_SAMPLE_RAW | PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | \
				 PERF_SAMPLE_DATA_PAGE_SIZE)
#define UNWINDING_SAMPLES	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | \
				 PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR)

/* Not on the stack, which many kernels would clear for each sample. NMIs do not nest. */
struct ibs_sample {
	struct perf_sample_data data;
	struct pt_regs regs;
	struct perf_raw_record raw;
	struct {
		u32 unused, caps;
		u64 words[OP_WORDS + OPTIONAL_WORDS];
	} record;
};

static DEFINE_PER_CPU_ALIGNED(struct ibs_sample, samples);

static __always_inline u64 read_if(bool valid, u32 msr)
{
	return valid ? native_rdmsrq(msr) : 0;
}

static bool in_kernel(u64 address)
{
	return (s64)address < 0;
}

static bool is_hidden(const struct perf_event *event, u64 address)
{
	return in_kernel(address) && event->attr.exclude_kernel;
}

/* The counts in the register tell of a random distance, in all rings. Give the period. */
static u64 raw_control(const struct perf_event *event, u64 control)
{
	u64 period = min_t(u64, event->hw.last_period, ibs_engine_of(event)->longest);

	if (event->hw.idx == IBS_OP)
		return event->hw.config | IBS_OP_ENABLE | IBS_OP_VAL | ibs_to_max_count(period);
	return (control & ~(IBS_FETCH_CNT | IBS_FETCH_MAX_CNT)) | ibs_to_max_count(period) |
	       ibs_to_count(IBS_FETCH, period);
}

static void save_raw(struct ibs_sample *sample, struct perf_event *event, int words)
{
	sample->record.caps = pmux_ibs.caps;
	sample->raw = (struct perf_raw_record){
		.frag.data = &sample->record.caps,
		.frag.size = sizeof(u32) + words * sizeof(u64),
	};
	perf_sample_save_raw_data(&sample->data, event, &sample->raw);
}

static noinline void describe_fetch(struct ibs_sample *sample, struct perf_event *event,
				    u64 control, u64 ip)
{
	union ibs_fetch_ctl status = { .val = control };
	u64 *words = sample->record.words;
	int count = FETCH_WORDS;

	words[FETCH_CONTROL] = raw_control(event, control);
	words[FETCH_LINEAR] = ip;
	words[FETCH_PHYSICAL] = read_if(status.phy_addr_valid &&
					event->hw.flags & IBS_EVENT_PHYSICAL,
					MSR_AMD64_IBSFETCHPHYSAD);
	if (pmux_ibs.caps & IBS_CAPS_FETCHCTLEXTD)
		words[count++] = read_if(true, MSR_AMD64_ICIBSEXTDCTL);
	save_raw(sample, event, count);
}

static bool is_access(union ibs_op_data3 access)
{
	return access.ld_op || access.st_op;
}

static bool has_latency(union ibs_op_data3 access)
{
	return access.ld_op && access.dc_miss && !access.dc_uc_mem_acc;
}

/* Read the words about the op's memory access. Returns false if it fails the event's ldlat. */
static bool read_access(const struct perf_event *event, union ibs_op_data3 access, u64 *words)
{
	const struct perf_event_attr *attr = &event->attr;
	bool needs_linear = attr->sample_type & LINEAR_SAMPLES || attr->exclude_kernel;
	bool needs_source = attr->sample_type & (PERF_SAMPLE_RAW | PERF_SAMPLE_DATA_SRC);

	words[OP_LINEAR] = read_if(needs_linear && access.dc_lin_addr_valid, MSR_AMD64_IBSDCLINAD);
	/* Keep the sample, but not even whether the kernel's address hit in a TLB. */
	if (is_hidden(event, words[OP_LINEAR])) {
		access = (union ibs_op_data3){};
		words[OP_LINEAR] = 0;
	}
	if (!has_latency(access))
		access.val &= ~MISS_LATENCY;
	/* The hardware's filter is coarser. */
	if (attr->config1 && access.dc_miss_lat <= attr->config1)
		return false;

	words[OP_ACCESS] = access.val;
	words[OP_SOURCE] = read_if(needs_source && ibs_has_source(access), MSR_AMD64_IBSOPDATA2);
	words[OP_PHYSICAL] = read_if(event->hw.flags & IBS_EVENT_PHYSICAL &&
				     access.dc_phy_addr_valid &&
				     (access.dc_lin_addr_valid || !(pmux_ibs.caps & IBS_CAPS_ZEN4)),
				     MSR_AMD64_IBSDCPHYSAD);
	return true;
}

static void save_access(struct perf_sample_data *data, u64 sample_type, const u64 *words)
{
	union ibs_op_data3 access = { .val = words[OP_ACCESS] };
	union ibs_op_data2 source = { .val = words[OP_SOURCE] };
	union ibs_op_data op = { .val = words[OP_DATA] };

	if (!is_access(access))
		return;

	data->sample_flags |= PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_TYPE;
	data->addr = words[OP_LINEAR];
	data->weight.full = access.dc_miss_lat;
	if (sample_type & PERF_SAMPLE_WEIGHT_STRUCT && has_latency(access))
		data->weight.var2_w = op.tag_to_ret_ctr;
	if (sample_type & PERF_SAMPLE_DATA_SRC) {
		data->sample_flags |= PERF_SAMPLE_DATA_SRC;
		data->data_src.val = pmux_ibs_data_source(access, source);
	}
	if (words[OP_PHYSICAL]) {
		data->sample_flags |= PERF_SAMPLE_PHYS_ADDR;
		data->phys_addr = words[OP_PHYSICAL];
	}
}

static noinline void save_raw_op(struct ibs_sample *sample, struct perf_event *event, u64 ip)
{
	u64 *words = sample->record.words;
	union ibs_op_data3 access = { .val = words[OP_ACCESS] };
	union ibs_op_data op = { .val = words[OP_DATA] };
	int count = OP_WORDS;
	u64 target;

	if (pmux_ibs.caps & IBS_CAPS_ZEN4 && !access.dc_phy_addr_valid)
		access.tlb_refill_lat = 0;
	words[OP_CONTROL] = raw_control(event, 0);
	words[OP_IP] = ip;
	words[OP_ACCESS] = access.val;
	if (pmux_ibs.caps & IBS_CAPS_BRNTRGT) {
		target = read_if(op.op_brn_ret, MSR_AMD64_IBSBRTARGET);
		words[count++] = is_hidden(event, target) ? 0 : target;
	}
	if (pmux_ibs.caps & IBS_CAPS_OPDATA4)
		words[count++] = read_if(true, MSR_AMD64_IBSOPDATA4);
	save_raw(sample, event, count);
}

/* Returns false if the event does not want this sample after all. */
static bool describe(struct ibs_sample *sample, struct perf_event *event, u64 control, u64 ip,
		     u64 op_data)
{
	u64 sample_type = event->attr.sample_type;
	u64 *words = sample->record.words;
	union ibs_op_data3 access;

	if (event->hw.idx == IBS_FETCH) {
		describe_fetch(sample, event, control, ip);
		return true;
	}

	access.val = read_if(true, MSR_AMD64_IBSOPDATA3);
	if (!is_access(access) && !(sample_type & PERF_SAMPLE_RAW))
		return !event->attr.config1;
	if (!read_access(event, access, words))
		return false;
	if (!(pmux_ibs.caps & IBS_CAPS_RIPINVALIDCHK))
		op_data = read_if(sample_type & (PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT_STRUCT),
				  MSR_AMD64_IBSOPDATA);
	words[OP_DATA] = op_data;
	save_access(&sample->data, sample_type, words);
	if (sample_type & PERF_SAMPLE_RAW)
		save_raw_op(sample, event, ip);
	return true;
}

/* The task's registers as it entered the kernel, unless it has none or is still saving them. */
static const struct pt_regs *user_registers(const struct pt_regs *interrupted)
{
	static const struct pt_regs none = { .cs = __USER_CS, .flags = X86_EFLAGS_FIXED };
	struct pt_regs *saved = task_pt_regs(current);

	if (current->flags & PF_KTHREAD || !user_mode(saved) ||
	    interrupted->sp - (unsigned long)saved - 1 < sizeof(*saved))
		return &none;
	return saved;
}

/*
 * The NMI comes a little after the tag, perhaps in another ring. The sample has the
 * tag's address and ring. Stacks unwind only from registers that belong together, so
 * those are the NMI's, but never the kernel's for a tag in user space.
 */
static __always_inline void place(struct ibs_sample *sample, struct perf_event *event, u64 ip,
				  struct pt_regs *interrupted)
{
	struct pt_regs *regs = &sample->regs;

	if (!(event->attr.sample_type & UNWINDING_SAMPLES) && !event->prog) {
		/* Nothing will look at the others. */
		regs->cs = in_kernel(ip) ? __KERNEL_CS : __USER_CS;
		regs->flags = X86_EFLAGS_FIXED;
	} else if (in_kernel(ip) != user_mode(interrupted)) {
		*regs = *interrupted;
	} else if (!in_kernel(ip)) {
		*regs = *user_registers(interrupted);
	} else {
		/* The kernel's stack is gone. */
		*regs = *interrupted;
		regs->cs = __KERNEL_CS;
		regs->ip = ip;
		regs->sp = 0;
		regs->bp = 0;
	}
	if (!(event->attr.sample_type & UNWINDING_SAMPLES))
		regs->ip = ip;
	pmux_sample_exact_ip(&sample->data, event, regs, ip);
}

void pmux_ibs_take_sample(struct perf_event *event, u64 control, struct pt_regs *interrupted)
{
	struct ibs_sample *sample = this_cpu_ptr(&samples);
	struct hw_perf_event *hw = &event->hw;
	struct pt_regs *regs = interrupted;
	bool exact = true, kernel;
	u64 ip, op_data = 0;

	if (hw->idx == IBS_OP) {
		op_data = read_if(pmux_ibs.caps & IBS_CAPS_RIPINVALIDCHK, MSR_AMD64_IBSOPDATA);
		exact = !(op_data & IBS_RIP_INVALID);
		ip = read_if(exact, MSR_AMD64_IBSOPRIP);
	} else {
		ip = read_if(true, MSR_AMD64_IBSFETCHLINAD);
		/* The period stays over, so another fetch is tagged soon. */
		if (!ip && pmux_ibs.quirks & IBS_EMPTY_FETCHES) {
			pmux_account_interrupt(event);
			return;
		}
	}
	kernel = exact ? in_kernel(ip) : !user_mode(interrupted);
	perf_sample_data_init(&sample->data, 0, ibs_period_end(event));
	/* For a page size or a physical address, Linux 6.1 would go by the last sample's. */
	sample->data.addr = 0;

	if ((kernel ? event->attr.exclude_kernel : event->attr.exclude_user) ||
	    (hw->flags & IBS_EVENT_DETAILED && !describe(sample, event, control, ip, op_data))) {
		/* The period goes with its tag: the next sample is not to blame for it. */
		ibs_period_steer(event, sample->data.period);
		pmux_account_interrupt(event);
	} else {
		if (hw->flags & IBS_EVENT_ESTIMATED)
			local64_add(sample->data.period, &event->count);
		if (exact) {
			place(sample, event, ip, interrupted);
			regs = &sample->regs;
		}
		pmux_overflow(event, &sample->data, regs);
	}
	ibs_period_begin(event);
}
