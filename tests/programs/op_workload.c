// SPDX-License-Identifier: GPL-2.0
/*
 * Loops with a known profile, for IBS. Each really runs, and under the simulator
 * is also announced. Documentation/simulator-ibs.rst describes modes and output.
 */
#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "abi_ibs.h"
#include "lib/util.h"
#include "sim.h"

/*
 * LOOP() is the assembly for a loop of OP()s and a decrement and branch. It
 * lists their addresses in a table: code labels would split the function in perf.
 */
#define DATA(text)	".pushsection .data\n" text "\n.popsection\n"
#define OP(text)	"0: " text "\n" DATA(".quad 0b")
#define TABLE(name)	DATA(".balign 8\n" name ":")
#define LOOP(name, ops)	TABLE(name) "1:\n" ops OP("dec %[n]") OP("jnz 1b")

#define KERNEL_TEXT	0xffffffff81000100
#define KERNEL_DATA	0xffff888000001000

/* Running and announcing take turns, so that the announced cycles keep up with the clock. */
#define TURN		1024

struct step {
	const char *label;
	struct sim_op op;
};

struct loop {
	void (*run)(struct loop *loop, uint64_t n);
	const char *label[SIM_MAX_BODY];
	struct sim_op body[SIM_MAX_BODY];
	uint64_t length, cycles, repeats;
};

static struct loop loops[2];
static unsigned int loop_count;
static bool simulated;
/* The command line's SIZE. */
static uint64_t size;

/* One instruction takes one cycle of the simulator's clock. */
static __always_inline void spend(uint64_t cycles)
{
	uint64_t n = cycles / 2 + 1;

	asm volatile("1: dec %0\njnz 1b" : "+r"(n));
}

/* Gives a function a frame pointer, and keeps the call before it from becoming a jump. */
static __always_inline void keep_frame(void)
{
	asm volatile("" : : "r"(__builtin_frame_address(0)));
}

/* Inlined, so that the NMI interrupts the function that holds the loop. */
static __always_inline void announce(struct loop *loop, uint64_t n)
{
	struct sim_stream stream = { (uintptr_t)loop->body, loop->length, n, 0 };
	uint64_t left = n * loop->cycles;

	keep_frame();
	loop->repeats += n;
	while (simulated && left) {
		stream.left = sim_call(SIM_IBS_STREAM, &stream);
		/* A late NMI may be waiting for us to enter the kernel. */
		if (stream.left == left)
			getppid();
		spend(left - stream.left);
		left = stream.left;
	}
}

static void add_op(struct loop *loop, const char *label, struct sim_op op, uint64_t address)
{
	op.address = op.address ?: address;
	op.cycles = op.cycles ?: 1;
	loop->label[loop->length] = label;
	loop->body[loop->length++] = op;
	loop->cycles += op.cycles;
}

/* Describe a LOOP() whose OP()s are @steps. */
static struct loop *describe(void (*run)(struct loop *, uint64_t), const uint64_t *address,
			     const struct step *steps, size_t count)
{
	struct sim_op back = { .flags = SIM_OP_BRANCH | SIM_OP_TAKEN, .branch_target = *address };
	struct loop *loop = &loops[loop_count++];

	loop->run = run;
	for (size_t i = 0; i < count; i++)
		add_op(loop, steps[i].label, steps[i].op, address[i]);
	add_op(loop, "dec", (struct sim_op){}, address[count]);
	add_op(loop, "jnz", back, address[count + 1]);
	return loop;
}

static __always_inline void repeat(struct loop *loop, uint64_t n)
{
	for (; n > TURN; n -= TURN)
		loop->run(loop, TURN);
	loop->run(loop, n);
}

extern const uint64_t slow_table[], fast_table[], memory_table[], branch_table[], kernel_table[],
	fetch_table[], nop_table[];

static noinline void slow_ops(struct loop *loop, uint64_t n)
{
	uint64_t low = -1, high = 0, left = n;

	asm volatile(LOOP("slow_table", OP("div %[by]"))
		     : [n] "+r"(left), "+a"(low), "+d"(high) : [by] "r"(3UL));
	announce(loop, n);
}

static struct loop *slow_loop(void)
{
	static const struct step divide = { "div", { .cycles = 25 } };

	return describe(slow_ops, slow_table, &divide, 1);
}

static noinline void fast_ops(struct loop *loop, uint64_t n)
{
	uint64_t sum = 0, left = n;

	asm volatile(LOOP("fast_table", ".rept 7\n" OP("add %[n], %[sum]") ".endr\n")
		     : [n] "+r"(left), [sum] "+r"(sum));
	announce(loop, n);
}

static struct loop *fast_loop(void)
{
	static const struct step adds[7] = { [0 ... 6] = { .label = "add" } };

	return describe(fast_ops, fast_table, adds, ARRAY_SIZE(adds));
}

static void mix(uint64_t n)
{
	repeat(slow_loop(), n);
	repeat(fast_loop(), n);
}

#define OWN_LINES	16

/* The first accesses have a line each; the rest share the last, a word each. */
static _Alignas(4096) uint64_t lines[OWN_LINES + 1][8];

static noinline void memory_ops(struct loop *loop, uint64_t n)
{
	uint64_t left = n;

	asm volatile(LOOP("memory_table",
			  ".irp line, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13\n"
			  OP("mov 64 * \\line(%[lines]), %%rax")
			  ".endr\n"
			  OP("prefetcht0 64 * 14(%[lines])")
			  OP("mov %[n], 64 * 15(%[lines])")
			  OP("mov 0(%[shared]), %%rax")
			  OP("mov 8(%[shared]), %%rax")
			  OP("mov 16(%[shared]), %%rax")
			  OP("lock incq 24(%[shared])")
			  OP("mov %[n], 32(%[shared])"))
		     : [n] "+&r"(left) : [lines] "r"(lines), [shared] "r"(lines[OWN_LINES])
		     : "rax", "memory");
	announce(loop, n);
}

#define LOAD(more, ...) \
	{ .flags = SIM_OP_LOAD | (more), .data = { .latency = __VA_ARGS__ } }
#define STORE(...)	{ .flags = SIM_OP_STORE, .data = { .latency = __VA_ARGS__ } }

static void memory(uint64_t n)
{
	struct step steps[] = {
		{ "l1",		  LOAD(0, 0, SIM_FROM_L1) },
		{ "l1_huge",	  LOAD(0, 0, SIM_FROM_L1, SIM_TLB_L1_HIT, SIM_PAGE_2M) },
		{ "l2",		  LOAD(0, 14, SIM_FROM_L2) },
		{ "fill_buffer",  LOAD(0, 30, SIM_FROM_FILL_BUFFER) },
		{ "l3",		  LOAD(0, 50, SIM_FROM_L3) },
		{ "peer_cache",	  LOAD(0, 120, SIM_FROM_PEER_CACHE) },
		{ "remote_cache", LOAD(0, 400, SIM_FROM_REMOTE_CACHE) },
		{ "dram",	  LOAD(0, 300, SIM_FROM_DRAM, SIM_TLB_MISS) },
		{ "remote_dram",  LOAD(0, 500, SIM_FROM_REMOTE_DRAM, SIM_TLB_L2_HIT, SIM_PAGE_2M) },
		{ "pmem",	  LOAD(0, 900, SIM_FROM_PMEM, SIM_TLB_L2_HIT, SIM_PAGE_1G) },
		{ "cxl",	  LOAD(0, 700, SIM_FROM_CXL) },
		{ "io",		  LOAD(0, 2000, SIM_FROM_IO) },
		{ "uncached",	  LOAD(0, 600, SIM_FROM_UNCACHED) },
		{ "no_address",	  LOAD(SIM_OP_NO_ADDRESS, 0, SIM_FROM_L1) },
		{ "prefetch",	  LOAD(SIM_OP_PREFETCH, 310, SIM_FROM_DRAM) },
		{ "store_miss",	  STORE(0, SIM_FROM_DRAM) },
		{ "l3_hitm",	  LOAD(SIM_OP_HITM, 80, SIM_FROM_L3) },
		{ "peer_hitm",	  LOAD(SIM_OP_HITM, 200, SIM_FROM_PEER_CACHE) },
		{ "remote_hitm",  LOAD(SIM_OP_HITM, 450, SIM_FROM_REMOTE_CACHE) },
		{ "locked",	  LOAD(SIM_OP_STORE | SIM_OP_LOCKED, 0, SIM_FROM_L1) },
		{ "store",	  STORE(0, SIM_FROM_L1) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		steps[i].op.data_address =
			(uintptr_t)(i < OWN_LINES ? lines[i] : &lines[OWN_LINES][i - OWN_LINES]);
	repeat(describe(memory_ops, memory_table, steps, ARRAY_SIZE(steps)), n);
}

static noinline void branch_ops(struct loop *loop, uint64_t n)
{
	uint64_t left = n;

	/* The call must not overwrite the red zone. */
	asm volatile("sub $128, %%rsp\n"
		     LOOP("branch_table",
			  OP("test %[n], %[n]")
			  OP("jz 1b")
			  OP("call 2f")
			  OP("jmp 3f")
			  "2:" OP("ret")
			  "3:")
		     "add $128, %%rsp" : [n] "+r"(left));
	announce(loop, n);
}

#define TAKEN(more, to)	{ .flags = SIM_OP_BRANCH | SIM_OP_TAKEN | (more), .branch_target = (to) }

static void branches(uint64_t n)
{
	const struct step steps[] = {
		{ .label = "test" },
		{ "not_taken",	  { .flags = SIM_OP_BRANCH, .branch_target = branch_table[2] } },
		{ "call",	  TAKEN(0, branch_table[4]) },
		{ "mispredicted", TAKEN(SIM_OP_MISPREDICTED, branch_table[5]) },
		{ "return",	  TAKEN(SIM_OP_RETURN, branch_table[3]) },
	};

	repeat(describe(branch_ops, branch_table, steps, ARRAY_SIZE(steps)), n);
}

static noinline void kernel_ops(struct loop *loop, uint64_t n)
{
	uint64_t left = n;

	asm volatile(LOOP("kernel_table", ".rept 5\n" OP("nop") ".endr\n") : [n] "+r"(left));
	announce(loop, n);
}

static void kernel(uint64_t n)
{
	static const struct step steps[] = {
		{ .label = "user" },
		{ "kernel_rip",	   { KERNEL_TEXT, KERNEL_DATA, .flags = SIM_OP_LOAD } },
		{ "invalid_rip",   { .flags = SIM_OP_RIP_INVALID } },
		{ "kernel_data",   { .data_address = KERNEL_DATA, .flags = SIM_OP_LOAD } },
		{ "kernel_target", TAKEN(0, KERNEL_TEXT) },
	};

	repeat(describe(kernel_ops, kernel_table, steps, ARRAY_SIZE(steps)), n);
}

static noinline void fetch_ops(struct loop *loop, uint64_t n)
{
	uint64_t left = n;

	asm volatile(LOOP("fetch_table", ".rept 5\n" OP("jmp 2f\n.balign 64\n2:") ".endr\n")
		     : [n] "+r"(left));
	announce(loop, n);
}

static void fetches(uint64_t n)
{
	static const struct step steps[] = {
		{ "l2",		{ .fetch = { .latency = 20, SIM_FROM_L2, SIM_TLB_L2_HIT } } },
		{ "l3",		{ .fetch = { .latency = 60, SIM_FROM_L3, .page = SIM_PAGE_2M } } },
		{ "dram",	{ .fetch = { .latency = 350, SIM_FROM_DRAM, SIM_TLB_MISS } } },
		{ "aborted",	{ .flags = SIM_OP_FETCH_ABORTED } },
		{ "after_idle",	{ .flags = SIM_OP_AFTER_IDLE } },
	};

	repeat(describe(fetch_ops, fetch_table, steps, ARRAY_SIZE(steps)), n);
}

#define NOP_TAIL	3

/* Enters a row of one-byte NOPs as far from its end as the loop is long. */
static noinline void nop_ops(struct loop *loop, uint64_t n)
{
	uint64_t left = n;

	asm volatile("jmp *%[top]\n.fill %c[most], 1, 0x90\n"
		     TABLE("nop_table") OP("dec %[n]") OP("jz 1f") OP("jmp *%[top]") "1:"
		     : [n] "+&r"(left) : [top] "r"(loop->body->address), [most] "i"(SIM_MAX_BODY));
	announce(loop, n);
}

static void nops(uint64_t n)
{
	static const char * const tail[NOP_TAIL] = { "dec", "jz", "jmp" };
	struct loop *loop = &loops[loop_count++];

	loop->run = nop_ops;
	for (uint64_t i = size - NOP_TAIL; i; i--)
		add_op(loop, "nop", (struct sim_op){}, *nop_table - i);
	for (int i = 0; i < NOP_TAIL; i++)
		add_op(loop, tail[i], (struct sim_op){}, nop_table[i]);
	repeat(loop, n);
}

static void yielding(uint64_t n)
{
	for (struct loop *loop = fast_loop(); n; n--) {
		repeat(loop, size);
		sched_yield();
	}
}

static void sleeping(uint64_t n)
{
	for (struct loop *loop = fast_loop(); n; n--) {
		repeat(loop, size);
		usleep(100);
	}
}

static noinline void chain_inner(uint64_t n)
{
	repeat(slow_loop(), n);
	keep_frame();
}

static noinline void chain_middle(uint64_t n)
{
	chain_inner(n);
	keep_frame();
}

static noinline void chain_outer(uint64_t n)
{
	chain_middle(n);
	keep_frame();
}

static const struct mode {
	const char *name;
	void (*run)(uint64_t n);
	uint64_t repeats;
	/* The range of SIZE, for a mode that takes one. */
	uint64_t least, most;
} modes[] = {
	{ "mix",	mix,		1 << 20, 0, 0 },
	{ "memory",	memory,		1 << 18, 0, 0 },
	{ "branches",	branches,	1 << 18, 0, 0 },
	{ "kernel",	kernel,		1 << 18, 0, 0 },
	{ "fetches",	fetches,	1 << 18, 0, 0 },
	{ "chain",	chain_outer,	1 << 18, 0, 0 },
	{ "loop",	nops,		1 << 18, NOP_TAIL, SIM_MAX_BODY },
	{ "yield",	yielding,	1 << 10, 1, UINT32_MAX },
	{ "sleep",	sleeping,	1 << 10, 1, UINT32_MAX },
};

static int usage(void)
{
	for (const struct mode *mode = modes; mode < modes + ARRAY_SIZE(modes); mode++)
		fprintf(stderr, "usage: op_workload %s%s [REPEATS]\n", mode->name,
			mode->most ? " SIZE" : "");
	return 2;
}

static uint64_t number_in(const char *text, uint64_t least, uint64_t most)
{
	uint64_t value = number(text);

	if (value < least || value > most)
		errx(2, "%s is not from %" PRIu64 " to %" PRIu64, text, least, most);
	return value;
}

static void report(void)
{
	uint64_t cycles = 0, ops = 0;

	for (const struct loop *loop = loops; loop < loops + loop_count; loop++) {
		for (uint64_t i = 0; i < loop->length; i++) {
			const struct sim_op *op = &loop->body[i];

			printf("op %s %" PRIx64 " %u %" PRIx64 " %u\n", loop->label[i],
			       op->address, op->cycles, op->data_address ?: op->branch_target,
			       op->data.latency ?: op->fetch.latency);
		}
		cycles += loop->repeats * loop->cycles;
		ops += loop->repeats * loop->length;
	}
	printf("cycles %" PRIu64 "\nops %" PRIu64 "\n", cycles, ops);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return usage();
	simulated = sim_present();
	for (const struct mode *mode = modes; mode < modes + ARRAY_SIZE(modes); mode++) {
		int words = mode->most ? 3 : 2;

		if (strcmp(argv[1], mode->name) || argc < words || argc > words + 1)
			continue;
		if (mode->most)
			size = number_in(argv[2], mode->least, mode->most);
		mode->run(argc > words ? number_in(argv[words], 1, INT64_MAX) : mode->repeats);
		report();
		return 0;
	}
	return usage();
}
