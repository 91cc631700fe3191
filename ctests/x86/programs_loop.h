/*
 * One loop that does a known amount of everything that the emulated x86 PMU tallies. The amounts
 * differ from each other, so an event that counts the wrong thing gives the wrong number.
 */
#ifndef TALLY_CTESTS_X86_PROGRAMS_LOOP_H
#define TALLY_CTESTS_X86_PROGRAMS_LOOP_H

/* What each round does. These are macros because the assembler reads them too. */
#define L1_HIT_LOADS 3
#define L1_HIT_STORES 6
#define L2_HIT_LOADS 13
#define L2_HIT_STORES 4
#define L3_HIT_LOADS 9
#define L3_HIT_STORES 5
#define MEMORY_LOADS 11 /* these miss the TLBs as well */
#define MEMORY_STORES 8
#define WALK_LOADS 10 /* these miss the TLBs, and hit the L1 cache */
#define WALK_STORES 2
#define INNER_LOOPS 3 /* the predictor's history is too short to foresee their ends */
#define INNER_PASSES 20
#define INNER_NOPS 50
#define ALWAYS_TAKEN 2
#define NEVER_TAKEN 4
#define JUMPS 9
#define SLEEPS 10 /* in all, and only in run_known_program */

/* A round has 1 + operation + shape floating-point instructions of each operation and shape. */
enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, ROOT, FUSED, OPERATIONS };
enum { SP_SCALAR, DP_SCALAR, SP_128, DP_128, SP_256, DP_256, SHAPES };

enum {
    FLOAT_INSTRUCTIONS = OPERATIONS * SHAPES * (OPERATIONS + SHAPES) / 2,
    L2_LOAD_MISSES = L3_HIT_LOADS + MEMORY_LOADS,
    L2_STORE_MISSES = L3_HIT_STORES + MEMORY_STORES,
    L1_LOAD_MISSES = L2_HIT_LOADS + L2_LOAD_MISSES,
    L1_STORE_MISSES = L2_HIT_STORES + L2_STORE_MISSES,
    L1_MISSES = L1_LOAD_MISSES + L1_STORE_MISSES,
    L2_MISSES = L2_LOAD_MISSES + L2_STORE_MISSES,
    L3_MISSES = MEMORY_LOADS + MEMORY_STORES,
    WALKS = L3_MISSES + WALK_LOADS + WALK_STORES,
    /* There is also a call, which stores, and a return, which loads. */
    LOADS = L1_HIT_LOADS + WALK_LOADS + L1_LOAD_MISSES + 1,
    STORES = L1_HIT_STORES + WALK_STORES + L1_STORE_MISSES + 1,
    UNCONDITIONAL = JUMPS + 2,
    TAKEN = INNER_LOOPS * (INNER_PASSES - 1) + ALWAYS_TAKEN + 1,
    NOT_TAKEN = INNER_LOOPS + NEVER_TAKEN,
    CONDITIONAL = TAKEN + NOT_TAKEN,
    BRANCHES = CONDITIONAL + UNCONDITIONAL,
    MISPREDICTED = INNER_LOOPS,
    /* The call and the return are among the branches; the 1 counts the rounds down. */
    INSTRUCTIONS = BRANCHES + (LOADS - 1) + (STORES - 1) + FLOAT_INSTRUCTIONS +
                   INNER_LOOPS * (1 + INNER_PASSES * (INNER_NOPS + 1)) + 1,
    /* The L1 hits share a page, and the stack has one. */
    PAGES_TOUCHED = L1_MISSES + WALK_LOADS + WALK_STORES + 2,
};

/* Sets of operations and of shapes, as bits. */
enum {
    EVERY = ~0,
    SINGLES = 1 << SP_SCALAR | 1 << SP_128 | 1 << SP_256,
    DOUBLES = ~SINGLES,
    VECTORS = ~(1 << SP_SCALAR | 1 << DP_SCALAR),
};

/* In each round. An operation is one lane's, and a fused multiply-add makes two. */
int float_instructions(int operations, int shapes);
int float_operations(int shapes);

/* Rounds must be positive. A process's first round finds the caches cold, and faults. */
void run_known_loop(long rounds);

/* Sleeps SLEEPS times, and runs the loop. */
void run_known_program(long rounds);

/* The path of an executable that does the same and nothing else, until the next call. */
const char *write_known_program(long rounds);

#endif
