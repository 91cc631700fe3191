/*
 * An event set, and the three ways to get at one:
 *
 *   a visit    reads it; any number at once, from any thread or signal handler
 *   a claim    starts, stops or unparks it; one thread at a time, beside any visits
 *   a change   alters its structure; needs the library's lock, and excludes the other two
 *
 * The thread that a running set counts reads it without even a visit: see direct.h.
 */
#ifndef TALLY_CORE_EVENTSET_H
#define TALLY_CORE_EVENTSET_H

#include "core/profile.h"
#include "core/threads.h"
#include "events/event.h"

#include <tally.h>
#include <time.h>

enum { UNBOUND = -1 };

/* An exact result is zero apart from its value. */
struct result {
    long long value;
    float missed; /* the fraction of the time in which it was not counted */
    enum tally_quality quality;
};

/* Native events that are read together. */
struct group {
    struct reading base; /* what the counters showed at the last start or reset */
    perf_page *pages[MAX_GROUP_SIZE];
    struct perf_stamp base_stamp; /* how old the times in base were */
    struct counters *counters;
    int size;
    ptrdiff_t last; /* size - 1, as the hot loops want it */
    int first;      /* how many members the groups before it have */
    int component;
    bool has_pages;
    const struct native *members[MAX_GROUP_SIZE];
};

struct place {
    uint16_t group, member;
};

enum sample_source { NOT_SAMPLED, BY_INTERRUPT, BY_POLLING };

struct sampler {
    int threshold; /* 0 if the event is not sampled */
    bool wants_polling;
    enum sample_source source;
    int64_t delivered, last_seen; /* levels of the counter */
    struct profile profile;       /* with no regions, the samples go to the set's handler */
};

/* An event as the user added it. */
struct entry {
    struct result total; /* of the last stop */
    long long offset;    /* from PAPI_write */
    struct definition definition;
    bool is_count; /* its kind is 0, for good */
    struct place places[MAX_TERMS];
    struct sampler sampler;
};

static inline unsigned entry_kind(const struct entry *entry)
{
    return LIKELY(entry->is_count) ? 0 : definition_kind(&entry->definition);
}

struct set_options {
    int domain, granularity; /* 0 until they are chosen, or the set is bound */
    pid_t attached_tid;
    int cpu;
    bool has_cpu, inherits;
    bool multiplexes, forces_rotation;
    int slice_ns; /* 0 for the default */
};

struct alarm {
    timer_t timer;
    int signal; /* 0 if there is no timer */
};

/* The low bit of the claim word: the set is stopped, but its groups count on. */
enum { PARKED = 1 };

struct eventset {
    /* The thread that may take each short cut of direct.h just now, or NULL. */
    _Atomic(void *) page_reader, direct_reader;
    struct group *groups;
    struct entry *entries;
    int entry_count, group_count, member_count;

    /* 0, the thread that holds the claim, or the thread that it is parked for with PARKED added. */
    atomic_uintptr_t claim;
    atomic_int visitors;
    atomic_bool is_changing, is_running;
    bool is_enabled; /* its groups are, because it is running or parked */
    bool is_direct;  /* its events are the members of its one group, in their order */
    bool was_started, may_park;

    int handle; /* PAPI_NULL once it is destroyed */
    int component;
    struct set_options options;
    struct targets targets; /* none while the groups are closed */
    bool rotates;           /* of the groups that need counters, only that at `turn` is enabled */
    int turn;
    bool holds_veto; /* on parking */

    PAPI_overflow_handler_t overflow_handler;
    unsigned run;                  /* changes with each start */
    struct alarm ticker, reminder; /* see alarms.h */
    int tick_ns;

    struct thread *keeper, *owner; /* see ownership.h */
    TAILQ_ENTRY(eventset) kept_link, opened_link;
};

/* Each fails if the set is gone, or if a signal handler interrupted a call that excludes it. */
int eventset_visit(struct eventset *set);
int eventset_claim(struct eventset *set);
/* This one unparks the set, and refuses one that is running. */
int eventset_begin_change(struct eventset *set);

/* Begins a change whatever the state, for a set that must go. Returns whether it is running. */
bool eventset_seize(struct eventset *set);

void eventset_end_visit(struct eventset *set);
void eventset_release(struct eventset *set);
void eventset_end_change(struct eventset *set);

/* Takes the claim if the set is parked for that thread. It never waits. */
ALWAYS_INLINE bool eventset_claim_parked(struct eventset *set, void *thread)
{
    uintptr_t parked = (uintptr_t)thread + PARKED;

    return atomic_compare_exchange_strong_explicit(&set->claim, &parked, (uintptr_t)arch_thread(),
                                                   memory_order_acquire, memory_order_relaxed);
}

int eventset_check_bound(const struct eventset *set);

/* Options that come before a set's first event are checked against the CPU backend. */
static inline int eventset_likely_component(const struct eventset *set)
{
    return set->component == UNBOUND ? 0 : set->component;
}

#endif
