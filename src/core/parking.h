/*
 * A set that is started again and again is parked by its stop: the groups count on, so that the
 * next start only takes a baseline. It is unparked before anything else of the library's needs its
 * counters, and its next start finds out whether anybody else took them or switched them off.
 *
 * A page that names a counter shows that the set counts. So do two readings that differ, if no
 * system call came between them: the stop's reading and the new baseline, if the stop was just now.
 */
#ifndef TALLY_CORE_PARKING_H
#define TALLY_CORE_PARKING_H

#include "core/eventset.h"
#include "core/read/quick.h"
#include "platform/quiet.h"

/* How many sets and samplers are running that may need a parked set's counters. */
extern HIDDEN atomic_int parking_vetoes;

ALWAYS_INLINE bool parking_is_allowed(const struct eventset *set)
{
    return set->may_park && !LOAD_RELAXED(parking_vetoes);
}

/* Whether some groups stand still even if all is well, and no page shows it. */
bool parking_lacks_proof(const struct eventset *set);

enum quick_outcome parking_prepare_proof(struct eventset *set);

/* What the new baseline of a quick set must show, for the set to be intact. */
ALWAYS_INLINE enum quick_outcome parking_proof(struct eventset *set, bool was_parked)
{
    if (LIKELY(set->plan.has_pages))
        return was_parked ? QUICK_ON_COUNTERS : QUICK_TAKEN;
    /* A first start goes the same way as the later ones, so that all count alike. */
    if (!was_parked)
        return parking_lacks_proof(set) ? QUICK_NEVER : QUICK_TAKEN;
    return !set->plan.has_anchors && quiet_moment_ago(set->parked_at) ? QUICK_ADVANCED
                                                                      : parking_prepare_proof(set);
}

/* Whether a set that is being started may be parked by its stop. */
bool parking_suits(struct eventset *set);

/* Whether the groups of a parked set still count, as they would just after being enabled. */
bool parking_is_intact(struct eventset *set);

/* For a set whose counters others seem to want: its next stops give them up. */
void parking_back_off(struct eventset *set);

/* Whether a set that counts the caller may run beside that thread's parked one, and compete. */
bool parking_is_hindered_by(const struct eventset *set);

/*
 * Before the thread starts that set. The one that it parked last is unparked, unless that needs no
 * hardware counter: then the one before it is, so that two such sets can take turns cheaply.
 */
void parking_make_way(struct thread *thread, const struct eventset *set);

/* Unparks every thread's set, and keeps it so until the veto is lifted. Takes the library's lock.
 */
void parking_veto(void);

/* The same with no lock, for what needs only the counters of the calling thread. */
void parking_veto_for_caller(void);
void parking_lift_veto(void);

#endif
