/*
 * A scaled total is an estimate, and the next one may come out lower. Tools subtract one read from
 * the next, so each event keeps the highest total that it has shown since its baseline.
 * Safe in signal handlers, and from any thread.
 */
#ifndef TALLY_CORE_READ_FLOORS_H
#define TALLY_CORE_READ_FLOORS_H

#include "core/eventset.h"

/* Tells the set's baseline from its earlier ones. Ask before reading the counters. */
uint64_t floors_baseline_id(const struct eventset *set);

/* Returns the total or the floor, whichever is higher, unless the event may truly fall. */
long long floor_raise(struct entry *entry, uint64_t baseline_id, long long total);

#endif
