/* Starting and stopping. Safe in signal handlers, for a set that is open for the calling thread. */
#ifndef TALLY_CORE_COUNTING_H
#define TALLY_CORE_COUNTING_H

#include "core/direct.h"
#include "core/parking.h"

/* Prepares a set that was not parked for the caller. On success it is claimed and enabled. */
int counting_wake(struct eventset *set);

/* Ends a start that has its baseline, and with it the claim. */
ALWAYS_INLINE void counting_mark_running(struct eventset *set)
{
    atomic_store_explicit(&set->is_running, true, memory_order_release);
    atomic_store_explicit(&set->claim, 0, memory_order_release);
}

/* Takes the baseline of any set, and ends the start. */
int counting_begin(struct eventset *set);

/* The values may be NULL. */
int counting_stop(struct eventset *set, long long *values);

/* Stops a running set that the caller has claimed, and never parks it. */
void counting_finish(struct eventset *set);

/* The same for a set that is about to go. It leaves the totals to a stop that is under way. */
void counting_abort(struct eventset *set);

/* Disables the groups of a set that has just stopped. */
int counting_rest(struct eventset *set);

/* Ends the stop of a set that was read by a short cut. */
ALWAYS_INLINE int counting_end(struct eventset *set, const long long *values)
{
    struct entry *entry = set->entries;
    int count = set->entry_count, i = 0;

    do
        entry++->total = (struct result){.value = values[i]};
    while (++i != count);
    direct_forbid(set);
    bool may_park = parking_is_allowed(set);
    atomic_store_explicit(&set->is_running, false, memory_order_release);
    /* A shutdown in another thread may hold the claim by now. */
    uintptr_t unclaimed = 0, parked = (uintptr_t)arch_thread() + PARKED;
    if (UNLIKELY(!may_park || !atomic_compare_exchange_strong_explicit(&set->claim, &unclaimed,
                                                                       parked, memory_order_release,
                                                                       memory_order_relaxed)))
        return counting_rest(set);
    return PAPI_OK;
}

/* The set of that component which counts the calling thread, or NULL. */
struct eventset *counting_running_set(int component);

#endif
