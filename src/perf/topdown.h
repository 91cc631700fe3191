/*
 * Intel's top-down events, from Ice Lake on: `slots`, which is a fixed counter, and the metrics,
 * which the kernel works out from it and from a register of fractions. A metric opens only in a
 * group that `slots` leads, and only once. None can be sampled there, or read with rdpmc.
 */
#ifndef TALLY_PERF_TOPDOWN_H
#define TALLY_PERF_TOPDOWN_H

#include "perf/core_types.h"
#include "perf/sysfs_events.h"
#include "platform/arch.h"

enum { TOPDOWN_SLOTS = 0x0400 };

/* Other CPUs give these codes other meanings. */
static inline bool perf_is_topdown(const struct perf_event_attr *attr)
{
    return ARCH_HAS_TOPDOWN && attr->type == PERF_TYPE_RAW &&
           ((attr->config & 0xffff) == TOPDOWN_SLOTS || (attr->config & 0xf0ff) == 0x8000) &&
           sysfs_find_event(&core_pmus()->each[core_type_of_attr(attr)], "slots") == PAPI_OK;
}

#endif
