/* The kernels for hardware events. They are assembly, so that no compiler changes their counts. */
#include "validate.h"

#include <stdint.h>

#if defined(__x86_64__)
#include "x86_64.h"
#elif defined(__aarch64__)
#include "arm64.h"
#endif

void *chase_position;

#ifdef LOOP_END

/* The loop adds two instructions to each round, one of them a taken branch. */
#define LOOP(variable, before, body, after)                                                        \
    __asm__ volatile(before ".p2align 6\n 1:\n" body LOOP_END after                                \
                     : [rounds] "+r"(rounds), [state] "+r"(variable)                               \
                     :                                                                             \
                     : "cc", "memory", SCRATCH_REGISTERS)
#define TIMES(count, code) ".rept " #count "\n" code ".endr\n"

static void add_chain(long rounds)
{
    long unused = 0;

    LOOP(unused, "", TIMES(8, DEPENDENT_ADD), "");
}

static void fixed_branches(long rounds)
{
    long unused = 0;

    LOOP(unused, "", SET_ZERO_FLAG TIMES(2, BRANCH_IF_ZERO BRANCH_UNLESS_ZERO) JUMP, "");
}

static void random_branches(long rounds)
{
    /* The sequence goes on between runs, so that no predictor can learn it. */
    static uint64_t random_bits = 0x9e3779b97f4a7c15;

    LOOP(random_bits, "", XORSHIFT TEST_LOW_BIT BRANCH_IF_ZERO, "");
}

static void loads_and_stores(long rounds)
{
    _Alignas(64) char lines[128] = {0};
    char *data = lines;

    LOOP(data, "", TIMES(5, LOAD) TIMES(3, STORE), "");
}

static void chase(long rounds)
{
    LOOP(chase_position, "", FOLLOW_POINTER, "");
}

/* The operands are all 1.0, which never leads to a denormal or a NaN, for which a CPU may run extra
 * operations. */
static const float SINGLE_ONES[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static const double DOUBLE_ONES[8] = {1, 1, 1, 1, 1, 1, 1, 1};

#define DEFINE_FLOATING(function, precision, before, body, after)                                  \
    static void function(long rounds)                                                              \
    {                                                                                              \
        const void *ones = precision##_ONES;                                                       \
        LOOP(ones, before, body, after);                                                           \
    }
#define DEFINE_PLAIN(name, precision, lanes, test, before, add, multiply, divide, root, after)     \
    DEFINE_FLOATING(name, precision, before,                                                       \
                    TIMES(4, add) TIMES(3, multiply) TIMES(2, divide) TIMES(1, root), after)
#define DEFINE_FUSED(name, precision, lanes, test, before, fma, after)                             \
    DEFINE_FLOATING(name##_fma, precision, before, TIMES(4, fma), after)

FLOATING_POINT_KERNELS(DEFINE_PLAIN, DEFINE_FUSED)

#define LIST_PLAIN(name, width, lane_count, test, ...)                                             \
    {#name,                                                                                        \
     name,                                                                                         \
     test,                                                                                         \
     FLOATING_POINT,                                                                               \
     .instructions = 12,                                                                           \
     .adds = 4,                                                                                    \
     .multiplies = 3,                                                                              \
     .divides = 2,                                                                                 \
     .roots = 1,                                                                                   \
     .precision = (width),                                                                         \
     .lanes = (lane_count)},
#define LIST_FUSED(name, width, lane_count, test, ...)                                             \
    {#name "_fma",         name##_fma,           test,                                             \
     FLOATING_POINT,       .instructions = 6,    .fused = 4,                                       \
     .precision = (width), .lanes = (lane_count)},

const struct kernel processor_kernels[] = {
    {"add_chain", add_chain, .kind = ADD_CHAIN, .instructions = 10},
    {"fixed_branches", fixed_branches, .kind = FIXED_BRANCHES, .instructions = 10, .taken = 3,
     .not_taken = 2, .unconditional = 1},
    {"random_branches", random_branches, .kind = RANDOM_BRANCHES},
    {"loads_stores", loads_and_stores, .kind = LOADS_AND_STORES, .instructions = 10, .loads = 5,
     .stores = 3},
    {"within_l1", chase, .kind = CACHE_CHASE, .cache_level = 1},
    {"beyond_l1", chase, .kind = CACHE_CHASE, .cache_level = 1, .overflows = true},
    {"within_l2", chase, .kind = CACHE_CHASE, .cache_level = 2},
    {"beyond_l2", chase, .kind = CACHE_CHASE, .cache_level = 2, .overflows = true},
    {"within_l3", chase, .kind = CACHE_CHASE, .cache_level = 3},
    {"beyond_l3", chase, .kind = CACHE_CHASE, .cache_level = 3, .overflows = true},
    {"within_tlb", chase, .kind = TLB_CHASE, .instructions = 3},
    {"beyond_tlb", chase, .kind = TLB_CHASE, .overflows = true},
    FLOATING_POINT_KERNELS(LIST_PLAIN, LIST_FUSED){0},
};

#else

const struct kernel processor_kernels[] = {{0}};

#endif
