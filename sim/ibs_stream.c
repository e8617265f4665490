// SPDX-License-Identifier: GPL-2.0
/*
 * Run an announced loop through the engines. A position is a number of cycles
 * from its start, and an instruction counts in its last cycle.
 */
#include "qemu/osdep.h"
#include "qemu/host-utils.h"
#include "ibs.h"

struct loop {
	struct sim_op op[SIM_MAX_BODY];
	/* Where each op begins, and last of all the cycles of one repeat. */
	uint64_t start[SIM_MAX_BODY + 1];
	uint64_t length, end;
};

static uint64_t instructions_at(const struct loop *loop, uint64_t position)
{
	uint64_t cycles = loop->start[loop->length], done = 0;

	while (loop->start[done + 1] <= position % cycles)
		done++;
	return position / cycles * loop->length + done;
}

static uint64_t position_after(const struct loop *loop, uint64_t instructions)
{
	return instructions / loop->length * loop->start[loop->length] +
	       loop->start[instructions % loop->length];
}

static bool is_access(const struct sim_access *access)
{
	return access->level < SIM_LEVELS && access->tlb <= SIM_TLB_MISS &&
	       access->page <= SIM_PAGE_1G;
}

static bool read_loop(struct model_cpu *cpu, const struct sim_stream *stream, struct loop *loop)
{
	loop->length = stream->length;
	if (!loop->length || loop->length > SIM_MAX_BODY ||
	    !model_read_guest(cpu, stream->body, loop->op, loop->length * sizeof(*loop->op)))
		return false;
	loop->start[0] = 0;
	for (int i = 0; i < loop->length; i++) {
		const struct sim_op *op = &loop->op[i];

		if (!op->cycles || !is_access(&op->data) || !is_access(&op->fetch))
			return false;
		loop->start[i + 1] = loop->start[i] + op->cycles;
	}
	return !umul64_overflow(stream->repeats, loop->start[loop->length], &loop->end) &&
	       loop->end <= INT64_MAX && stream->left <= loop->end;
}

/* Go on to the next tagged instruction, or the end, and return that position. */
static uint64_t step(struct ibs *ibs, const struct loop *loop, uint64_t position)
{
	uint64_t done = instructions_at(loop, position), next = loop->end;

	for (int engine = 0; engine < IBS_ENGINES; engine++) {
		uint64_t distance = ibs_distance(ibs, engine);

		if (!ibs_counting(ibs, engine))
			continue;
		if (ibs_counts_cycles(ibs, engine))
			next = MIN(next, position + distance);
		else
			next = MIN(next, position_after(loop, done + distance));
	}
	ibs_advance(ibs, next - position, instructions_at(loop, next) - done,
		    &loop->op[instructions_at(loop, next - 1) % loop->length]);
	return next;
}

static uint64_t samples(const struct ibs *ibs)
{
	return ibs->tally[IBS_TAGGED + IBS_FETCH] + ibs->tally[IBS_TAGGED + IBS_OP];
}

uint64_t ibs_run_stream(struct ibs *ibs, uint64_t argument)
{
	uint64_t position, before = samples(ibs);
	struct sim_stream stream;
	struct loop loop;

	if (!model_read_guest(ibs->cpu, argument, &stream, sizeof(stream)) ||
	    !read_loop(ibs->cpu, &stream, &loop)) {
		model_violation("a malformed op stream");
		return 0;
	}
	position = stream.left ? loop.end - stream.left : 0;
	if (!ibs_nmi_first(ibs))
		while (position < loop.end && samples(ibs) == before)
			position = step(ibs, &loop, position);
	return loop.end - position;
}
