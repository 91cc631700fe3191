/* The counters of an event that is a sum of other components' events. */
#ifndef TALLY_CORE_REGISTRY_SUMS_H
#define TALLY_CORE_REGISTRY_SUMS_H

#include "core/registry/component.h"

enum { MAX_SUM_TERMS = 64 };

/* What an event's `terms` points to. It is from malloc. */
struct sum_terms {
    const struct tally_sum *sum;
    int count;
    struct {
        const struct tally_component *owner;
        const struct tally_native_event *event;
    } each[MAX_SUM_TERMS];
};

int sum_open(const struct tally_request *request, const struct tally_target *target,
             struct tally_counters **counters);

#endif
