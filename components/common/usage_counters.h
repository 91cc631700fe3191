/* A group of the kernel's software events, served from the scheduler's own statistics. */
#ifndef TALLY_COMMON_USAGE_COUNTERS_H
#define TALLY_COMMON_USAGE_COUNTERS_H

#include "core/registry/component.h"
#include "platform/task_usage.h"

enum { ALL_USAGE_KINDS = (1 << USAGE_KINDS) - 1 };

/* The statistic that stands for an event with a perf encoding, or -1. */
int usage_kind_of(const struct tally_native_event *event);

/* Whether these can serve a request that the kernel refused, as it does context switches to users.
 */
static inline bool usage_stands_in(const struct tally_request *request,
                                   const struct tally_target *target)
{
    return usage_kind_of(request->event) == USAGE_SWITCHES && target->cpu < 0 &&
           target->reach == TALLY_REACH_THREAD;
}

/* The event's kind must be among the bits of `kinds`. Events of other kinds cannot join. The target
 * is one thread, or the caller's process. */
int usage_counters_open(const struct tally_request *request, const struct tally_target *target,
                        unsigned kinds, struct tally_counters **counters);

#endif
