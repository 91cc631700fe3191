/*
 * An event set, and the three ways to get at one:
 *
 *   a read reference   to read it; any number at once, from any thread or signal handler
 *   the run lock       to start, stop or unpark it; one thread at a time, beside any readers
 *   the write lock     to alter its structure; needs the library's lock, and excludes the other two
 *
 * The thread that a running set counts reads it without even a read reference: see read/quick.h.
 */
#ifndef TALLY_CORE_EVENTSET_H
#define TALLY_CORE_EVENTSET_H

#include "base/scaling.h"
#include "core/overflow/histogram.h"
#include "core/read/plan.h"
#include "core/threads.h"
#include "events/event.h"

#include <tally.h>
#include <time.h>

enum { UNBOUND = -1 };

/* Native events that are read together. */
struct group {
    struct tally_counters *counters;
    int size;
    int first; /* how many members the groups before it have */
    int component;
    int core_type;         /* 0 unless is_per_core_type */
    int bundle;            /* in a multiplexed set, the one that it was opened for */
    bool is_per_core_type; /* it counts on one kind of core of a hybrid CPU */
    bool may_be_throttled; /* a member interrupts, for want of an overflow counter */
    unsigned throttles;    /* at the baseline */
    const struct native **members;
};

struct place {
    uint16_t group, member;
};

enum sample_source { NOT_SAMPLED, BY_INTERRUPT, BY_POLLING };

struct sampler {
    int threshold; /* 0 if the event is not sampled */
    bool wants_polling;
    enum sample_source source;
    int64_t delivered, last_seen; /* values of the counter */
    int64_t carried;              /* events since the last sample, while the set is stopped */
    struct overflow_counters *overflow_counters; /* NULL if its own counter interrupts */
    struct profile profile; /* with no regions, the samples go to the set's handler */
};

/* An event as the user added it. */
struct entry {
    struct result total; /* of the last stop */
    long long offset;    /* from PAPI_write */
    struct {
        atomic_llong total;
        _Atomic uint64_t baseline_id;
    } floor; /* see read/floors.h */
    struct definition definition;
    bool is_count; /* its kind is 0, for good */
    int bundle;    /* unless it is 0, entries with the same number take their turns together */
    struct place places[MAX_TERMS][MAX_CORE_TYPES]; /* where native_has_core_type */
    struct sampler sampler;
};

static inline unsigned entry_kind(const struct entry *entry)
{
    return LIKELY(entry->is_count) ? 0 : definition_kind(&entry->definition);
}

static inline enum tally_quality entry_best_quality(const struct entry *entry)
{
    return entry->definition.is_estimate ? TALLY_ESTIMATED : TALLY_EXACT;
}

struct set_options {
    int domain, granularity; /* 0 until they are chosen, or the set is bound */
    pid_t attached_tid;
    int cpu, cgroup_fd;
    bool has_cpu, has_cgroup, inherits;
    bool multiplexes, forces_rotation;
    bool is_aside; /* it is the regions', and runs beside the one set that PAPI allows a thread */
    int slice_ns;  /* 0 for the default */
};

struct alarm {
    timer_t timer;
    int signal; /* 0 if there is no timer */
};

/* The low bit of the run lock word: the set is stopped, but its groups count on. */
enum { PARKED = 1 };

struct eventset {
    struct read_plan plan;
    struct group *groups;
    struct entry *entries;
    int entry_count, group_count, member_count;
    atomic_int handle; /* PAPI_NULL once it is destroyed */

    /* 0, the thread that holds the run lock, or the thread that it is parked for with PARKED added.
     */
    atomic_uintptr_t run_lock;
    atomic_int read_refs;
    atomic_bool is_write_locked, is_running;
    bool is_enabled; /* its groups are, because it is running or parked */
    bool was_started, may_park;
    int starts_before_parking; /* after a sign that others want the counters */
    uint64_t parked_at;        /* see parking.h */
    atomic_uint baselines;     /* how many it has taken; see read/floors.c */

    int component;
    struct set_options options;
    struct targets targets; /* none while the groups are closed */
    bool rotates; /* of the groups that need counters, only those in `turns` are enabled */
    int turns[MAX_CORE_TYPES];
    bool holds_veto; /* on parking */
    struct {
        int *tasks; /* in order */
        int size;
        pid_t head;
        bool was_let_go, may_lack_threads; /* either makes the counts estimates */
    } family;                              /* see family.h */

    PAPI_overflow_handler_t overflow_handler;
    unsigned run;                            /* changes with each start */
    struct alarm poll_timer, deferred_timer; /* see overflow/alarms.h */
    int tick_ns;
    int interrupt_signal; /* 0 if no counter sends one */
    /* In this run: ticks that found SIGPROF blocked, and what became of the other signals. */
    int held_ticks;
    bool has_delivered, has_lost_interrupt;
    bool has_overflow_counters;

    /* While samples are delivered; see overflow/callbacks.h. */
    struct {
        _Atomic uintptr_t frame; /* on the stack of the signal handler, or 0 */
        _Atomic int64_t since_ns;
        int signal;
        unsigned baselines;
        atomic_bool was_left; /* by a jump that restored no mask, so this run lacks events */
    } pause;
    word64 *at_pause; /* a snapshot, if the groups count on meanwhile */

    struct thread *creator, *owner; /* see ownership.h */
    TAILQ_ENTRY(eventset) created_link, opened_link;
};

/* Each fails if the set is gone, or if a signal handler interrupted a call that excludes it. */
int eventset_read_ref(struct eventset *set);
int eventset_run_lock(struct eventset *set);
/* This one unparks the set, and refuses one that is running. */
int eventset_write_lock(struct eventset *set);

/* Takes the write lock whatever the state, for a set that must go. Returns whether it is running.
 */
bool eventset_force_write_lock(struct eventset *set);

void eventset_read_unref(struct eventset *set);
/* For a caller that may have jumped out of a read of this set, and is in no other. */
void eventset_drop_abandoned_ref(struct eventset *set);
void eventset_run_unlock(struct eventset *set);
void eventset_write_unlock(struct eventset *set);

/* Takes the run lock if the set is parked for that thread. It never waits. */
ALWAYS_INLINE bool eventset_run_lock_parked(struct eventset *set, void *thread)
{
    uintptr_t parked = (uintptr_t)thread + PARKED;

    return atomic_compare_exchange_strong_explicit(&set->run_lock, &parked,
                                                   (uintptr_t)arch_thread(), memory_order_acquire,
                                                   memory_order_relaxed);
}

int eventset_check_bound(const struct eventset *set);

/* Options that come before a set's first event are checked against the CPU backend. */
static inline int eventset_likely_component(const struct eventset *set)
{
    return set->component == UNBOUND ? 0 : set->component;
}

#endif
