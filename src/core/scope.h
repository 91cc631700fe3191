/* Whose events a set counts: its options, turned into the threads or CPUs to open. */
#ifndef TALLY_CORE_SCOPE_H
#define TALLY_CORE_SCOPE_H

#include "core/eventset.h"

/* Whether the set follows the thread that starts it, with or without that thread's children. */
static inline bool scope_is_caller(const struct set_options *options)
{
    return !options->attached_tid && !options->has_cpu && options->granularity <= PAPI_GRN_THR;
}

static inline bool scope_inherits(const struct set_options *options)
{
    return options->inherits || options->granularity == PAPI_GRN_PROC;
}

static inline bool scope_is_caller_alone(const struct set_options *options)
{
    return scope_is_caller(options) && !options->inherits;
}

/* Refuses options that contradict each other, or that the component does not offer. */
int scope_check(const struct set_options *options, int component);

/* Stores at least one target. The caller frees them. */
int scope_list_targets(const struct eventset *set, struct targets *targets);

/* Begins as zeros. */
struct attachment {
    int attempts;
    bool has_given_up;
    int64_t first_ns;
};

/*
 * Call it after opening events on the set's targets. A thread born meanwhile has inherited all of
 * them, some or none, and there is no telling. True if there is one, and it is worth beginning
 * again.
 */
bool scope_must_retry(const struct eventset *set, struct attachment *attachment);

#endif
