/* tally doctor --validate: checks the counters against kernels with known counts. */
#ifndef TALLY_VALIDATE_VALIDATE_H
#define TALLY_VALIDATE_VALIDATE_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <tally.h>

/* processor.c and system.c: the kernels, which are small workloads with known counts. */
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

/* chase.c */
struct chase {
    char *memory;
    size_t size;
};

/* Lays the kernel's cycle, if it needs one, and sets chase_position. Returns NULL, or why not. */
const char *lay_chase(const struct kernel *kernel, struct chase *chase);

void free_chase(struct chase *chase);

/* expected.c */

/* For one round. */
struct expectation {
    bool is_known;
    bool is_exact; /* the bounds only allow for noise around count */
    double count, lowest, highest;
};

/* The software events that have kernels. Ends with NULL. */
extern const char *const software_events[];

/* The note is the preset's caveat, which says what it means on this CPU. */
struct expectation expect_count(const char *event, const char *note, const struct kernel *kernel);

/* measure.c */
struct measurement {
    long long count;               /* of rounds_for(kernel) rounds */
    bool has_moved;                /* some run counted more than 0, overhead included */
    enum tally_quality quality;    /* the worst of any run */
    char error[PAPI_HUGE_STR_LEN]; /* "" if there was none */
};

long rounds_for(const struct kernel *kernel);

struct measurement measure_kernel(const char *event, const struct kernel *kernel);

/* output.c */

/* Takes the document that --json prints, so that the two forms cannot disagree. */
void print_validation(const json_t *document);

/* validate.c */

/* Prints the verdicts. False if one fails, or if none passes. */
bool validate_counters(bool as_json);

#endif
