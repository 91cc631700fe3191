/*
 * A set that is started again and again is parked by its stop: the groups count on, so that the
 * next start only takes a baseline. It is unparked before any other set needs its counters.
 */
#ifndef TALLY_CORE_PARKING_H
#define TALLY_CORE_PARKING_H

#include "core/eventset.h"

/* How many sets are running that may need the counters of any thread. */
extern HIDDEN atomic_int parking_vetoes;

ALWAYS_INLINE bool parking_is_allowed(const struct eventset *set)
{
    return set->may_park && !LOAD_RELAXED(parking_vetoes);
}

/* Whether a set that is being started may be parked by its stop. */
bool parking_suits(const struct eventset *set);

void parking_clear_thread(const struct thread *thread);

/* Unparks every thread's set, and keeps it so until the veto is lifted. Takes the library's lock.
 */
void parking_veto(void);
void parking_lift_veto(void);

#endif
