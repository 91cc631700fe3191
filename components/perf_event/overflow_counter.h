/* A kernel event that is there only for its interrupts. */
#ifndef TALLY_PERF_EVENT_OVERFLOW_COUNTER_H
#define TALLY_PERF_EVENT_OVERFLOW_COUNTER_H

#include "core/registry/component.h"

/* PAPI_ENOSUPP if the event has no interrupt. */
int overflow_counter_open(const struct tally_request *request, const struct tally_target *target,
                          struct tally_counters **counters);

#endif
