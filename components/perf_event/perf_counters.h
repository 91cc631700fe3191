#ifndef TALLY_PERF_EVENT_PERF_COUNTERS_H
#define TALLY_PERF_EVENT_PERF_COUNTERS_H

#include "component/component.h"

int perf_counters_open(const struct request *request, const struct target *target,
                       struct counters **counters);

#endif
