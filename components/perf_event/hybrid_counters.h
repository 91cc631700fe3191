/*
 * A group on one kind of core of a hybrid CPU. The kernel takes a thread's time on the other kinds
 * for time in which the group went without counters. Here that time is left out of both the
 * enabled and the running time, so that each kind of core can be scaled by its own.
 */
#ifndef TALLY_PERF_EVENT_HYBRID_COUNTERS_H
#define TALLY_PERF_EVENT_HYBRID_COUNTERS_H

#include "core/registry/component.h"

/* Gives a resolved event its core_types, if it is an event of the core and the CPU is hybrid. */
void hybrid_describe_event(struct tally_native_event *event);

int hybrid_counters_open(const struct tally_request *request, const struct tally_target *target,
                         struct tally_counters **counters);

#endif
