/*
 * The kernel stops a counter that interrupts too often, and its count then falls short. So where
 * there is room, a sampled event is opened twice: the set's groups only count, and an overflow
 * counter beside them only interrupts.
 */
#ifndef TALLY_CORE_OVERFLOW_COUNTERS_H
#define TALLY_CORE_OVERFLOW_COUNTERS_H

#include "core/eventset.h"

/* Whether the entry's interrupts are left to an overflow counter. */
bool overflow_counters_serve(const struct eventset *set, const struct entry *entry);

/*
 * During a change, before the groups are opened: the kernel gives older events the first choice of
 * counters, and so Arm's cycle counter to the one that interrupts. An event that has no interrupt
 * gets none.
 */
int overflow_counters_open(struct eventset *set);
void overflow_counters_close(struct eventset *set, bool in_forked_child);

/* They start before the groups and stop after, so that those count little of all this. */
int overflow_counters_enable(const struct eventset *set);
void overflow_counters_disable(const struct eventset *set);

/* Adds up the entry's own. False if it has none, or they cannot be read. */
bool overflow_counters_read(const struct entry *entry, long long *count);

/*
 * For a paused set, given the entry's free-running count. Returns whether its overflow counters
 * have interrupted since the last call, and stores by how much they are ahead of that count.
 */
bool overflow_counters_have_fired(const struct entry *entry, int64_t counted, int64_t *lead);

#endif
