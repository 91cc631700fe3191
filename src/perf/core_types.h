/* The kinds of core of a hybrid CPU. A core type is a position in core_pmus(). */
#ifndef TALLY_PERF_CORE_TYPES_H
#define TALLY_PERF_CORE_TYPES_H

#include "perf/group.h"
#include "perf/sysfs_pmus.h"

/* Makes an event of the core count on that kind. It changes nothing where there is only one. */
void core_type_aim(int core_type, struct perf_event_attr *attr);

/* The same for an event that may have another code on each kind. */
void core_type_encode(int core_type, const struct perf_encoding *encoding,
                      struct perf_event_attr *attr);

/* The kind that an event of the core was aimed at. */
int core_type_of_attr(const struct perf_event_attr *attr);

/*
 * Fills an empty group so that, once enabled, it runs whenever its target is on that kind of core,
 * and takes no counter. It follows children and waits for an exec if `model` does. Returns 0 or
 * -errno; close the group either way.
 */
int core_type_open_clock(int core_type, const struct perf_event_attr *model, bool user_reads,
                         struct perf_group *clock);

static inline unsigned all_core_types(void)
{
    return (1U << core_pmus()->count) - 1;
}

#endif
