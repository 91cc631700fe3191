/*
 * Which registers exist, and what their values ask of the kernel. Inside the library a register is
 * an index below 64, so that a vector of them is one word.
 */
#ifndef TALLY_PERFMON2_LIB_REGISTERS_H
#define TALLY_PERFMON2_LIB_REGISTERS_H

#include "components/common/event_select.h"

#include <perfmon/perfmon.h>

enum {
    FIXED_CONTROL = 16, /* Intel's PMC for the PMDs from the same number on */
    FIXED_COUNTERS = 3,
    FIRST_LINUX_INDEX = 32,
    REGISTER_COUNT = FIRST_LINUX_INDEX + PFM_LINUX_COUNT,
};

/* Each fixed counter's field in that PMC. */
enum { FIXED_KERNEL = 1, FIXED_USER = 2, FIXED_ANY_THREAD = 4, FIXED_INTERRUPT = 8 };
enum { FIXED_FIELD_BITS = 4 };

#define BIT(index) (UINT64_C(1) << (index))
#define LINUX_REGISTERS (~UINT64_C(0) << FIRST_LINUX_INDEX)

struct register_file {
    enum select_model model;
    uint64_t pmcs, pmds;
};

struct register_file pfm2_register_file(void);

/* The index of a register, if it is one of those; otherwise -1. */
static inline int register_index(unsigned number, uint64_t among)
{
    unsigned index = number;

    if (number - PFM_LINUX_FIRST < PFM_LINUX_COUNT)
        index = number - PFM_LINUX_FIRST + FIRST_LINUX_INDEX;
    else if (number >= FIRST_LINUX_INDEX)
        return -1;
    return among >> index & 1 ? (int)index : -1;
}

static inline uint16_t register_number(int index)
{
    return (uint16_t)(index < FIRST_LINUX_INDEX ? index
                                                : index - FIRST_LINUX_INDEX + PFM_LINUX_FIRST);
}

/* Removes the lowest register from a vector that has some, and returns it. */
static inline int take_register(uint64_t *registers)
{
    int index = __builtin_ctzll(*registers);

    *registers &= *registers - 1;
    return index;
}

/* False if the vector names a register that is not among those. */
bool pfm2_pack_vector(const uint64_t vector[PFM_PMD_BV], uint64_t among, uint64_t *registers);
void pfm2_unpack_vector(uint64_t registers, uint64_t vector[PFM_PMD_BV]);

/* 1 and the event if the PMCs make this PMD count, 0 if they do not, or -EINVAL. */
int pfm2_event_of(const struct register_file *file, const uint64_t pmcs[REGISTER_COUNT], int pmd,
                  struct perf_event_attr *attr);

#endif
