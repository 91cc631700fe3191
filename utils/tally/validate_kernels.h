/* Small workloads, and what each of their rounds does. */
#ifndef TALLY_COMMAND_VALIDATE_KERNELS_H
#define TALLY_COMMAND_VALIDATE_KERNELS_H

#include <stdbool.h>
#include <stddef.h>

enum kernel_kind {
    ADD_CHAIN,
    FIXED_BRANCHES,
    RANDOM_BRANCHES,
    LOADS_AND_STORES,
    FLOATING_POINT,
    CACHE_CHASE,
    TLB_CHASE,
    PAGE_TOUCHES,
    SLEEPS,
    BUSY_MILLISECONDS
};

enum precision { SINGLE, DOUBLE };

struct kernel {
    const char *name;
    void (*run)(long rounds);   /* rounds must be positive */
    bool (*is_supported)(void); /* NULL if it runs everywhere */
    enum kernel_kind kind;

    /* In each round. */
    int instructions;                    /* 0 if that is not fixed */
    int taken, not_taken, unconditional; /* branches; the first two are conditional */
    int loads, stores;
    int adds, multiplies, divides, roots, fused; /* floating-point instructions */

    enum precision precision;
    int lanes;

    int cache_level; /* from 1 */
    bool overflows;  /* the chase does not fit in that cache, or in the TLB */
};

/* Both end with an entry that has no name. The first has no others on CPUs without assembly. */
extern const struct kernel processor_kernels[], system_kernels[];

/* Where the chases go on from. It points to a pointer, in a cycle of them. */
extern void *chase_position;

#endif
