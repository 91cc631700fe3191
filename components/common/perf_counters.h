/* A group of the kernel's events, on one target and one PMU. */
#ifndef TALLY_COMMON_PERF_COUNTERS_H
#define TALLY_COMMON_PERF_COUNTERS_H

#include "core/registry/component.h"

int perf_counters_open(const struct tally_request *request, const struct tally_target *target,
                       struct tally_counters **counters);

/* The kernel's group within, or NULL if another kind of counters stands in for it. */
struct perf_group *perf_counters_group(struct tally_counters *counters);

#endif
