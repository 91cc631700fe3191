/* Starting and stopping. Safe in signal handlers, for a set that is open for the calling thread. */
#ifndef TALLY_CORE_COUNTING_H
#define TALLY_CORE_COUNTING_H

#include "core/parking.h"
#include "core/read/quick.h"

/*
 * Prepares any set but the one that the caller parked last. On success it is run-locked and
 * enabled, and `was_parked` says whether it has been all along.
 */
int counting_wake(struct eventset *set, bool *was_parked);

/* Ends a start that has its baseline, and with it the run lock. */
ALWAYS_INLINE void counting_mark_running(struct eventset *set)
{
    atomic_store_explicit(&set->is_running, true, memory_order_release);
    atomic_store_explicit(&set->run_lock, 0, memory_order_release);
}

/* Takes the baseline of any set, and ends the start. One that was parked is checked first. */
int counting_begin(struct eventset *set, bool was_parked);

/* The values may be NULL. */
int counting_stop(struct eventset *set, long long *values);

/* Stops a running set whose run lock the caller holds, and never parks it. */
void counting_finish(struct eventset *set);

/* The same for a set that is about to go. It leaves the totals to a stop that is under way. */
void counting_abort(struct eventset *set);

/* Disables the groups of a set that has just stopped. */
int counting_rest(struct eventset *set);

/* Ends the stop of a set that was read quickly. */
ALWAYS_INLINE int counting_end(struct eventset *set, const long long *values, bool are_exact)
{
    struct entry *entry = set->entries;
    int count = set->entry_count, i = 0;

    do {
        entry->total = (struct result){
            .value = values[i], .quality = are_exact ? TALLY_EXACT : entry_best_quality(entry)};
        entry++;
    } while (++i != count);
    quick_forbid(set);
    bool may_park = parking_is_allowed(set);
    atomic_store_explicit(&set->is_running, false, memory_order_release);
    /* A shutdown in another thread may hold the run lock by now. */
    uintptr_t unlocked = 0, parked = (uintptr_t)arch_thread() + PARKED;
    if (UNLIKELY(!may_park || !atomic_compare_exchange_strong_explicit(&set->run_lock, &unlocked,
                                                                       parked, memory_order_release,
                                                                       memory_order_relaxed)))
        return counting_rest(set);
    return PAPI_OK;
}

/* The set of that component which counts the calling thread, or NULL. */
struct eventset *counting_running_set(int component);

#endif
