/* A group of the kernel's events, on one target and one PMU. */
#ifndef TALLY_COMPONENT_PERF_COUNTERS_H
#define TALLY_COMPONENT_PERF_COUNTERS_H

#include "component/component.h"

int perf_counters_open(const struct request *request, const struct target *target,
                       struct counters **counters);

#endif
