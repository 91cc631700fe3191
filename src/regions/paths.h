/* A thread's call tree. A path is open at most once at a time, so it holds its open entry too. */
#ifndef TALLY_REGIONS_PATHS_H
#define TALLY_REGIONS_PATHS_H

#include "base/scaling.h"
#include "base/value.h"
#include "regions/plan.h"
#include "regions/timeline.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MAX_REGION_DEPTH = 4096, MAX_REGION_NAME = 65536, NOT_LOGGED = -1 };

struct statistic {
    long long sum, min, max;
};

/* How much of the time an event was counted, in entries that were not read quickly. */
struct coverage {
    bool was_unreadable;     /* in the carried part of the open entry */
    bool has_estimate;       /* see struct raw_count */
    long long missing_calls; /* those in which it had no value */
    int64_t missing_ns;
};

/* The paths of all threads that have the same names form a team: see teams.h. */
struct team {
    struct path *leader; /* which alone has the rest */
    int size;
    int64_t total_ns;              /* the sum of their times */
    int64_t listed_ns, covered_ns; /* of their logged entries: the sum, and the union */
    int64_t covered_until_ns;
};

struct path {
    struct path *parent, *last_child; /* the root has no name and no parent */
    struct path *follower; /* the sibling that was entered after it, the last time it was another */
    const char *name;
    const char *literal; /* the caller's own copy of the name, if that can never change */
    int depth;
    enum tally_region_kind kind;
    struct tally_region_sums sums;

    /* For a worker's outermost region: see paths_hang. */
    bool is_hung;
    const struct path *under;        /* the main thread's path above it; else its own parent */
    const struct path *main_seen[2]; /* what the main thread had open, the last times */

    int64_t begin_ns;
    int log_index;
    bool has_carried;   /* its counters have stopped, or had not begun; see carried_counts */
    bool had_wrong_end; /* an end with an unknown name came while it was innermost */

    long long calls, unclosed_calls;
    bool is_torn;          /* a jump out of a region call may have left a call half added */
    int64_t slow_ns;       /* the part of the time that is in coverage */
    int64_t paused_ns;     /* the part of it in which the thread had no counters */
    struct statistic time; /* the extremes are those of the open interval */
    struct timeline timeline;

    /* One for each planned event. A sum is as counted; its extremes are scaled. */
    long long *carried_counts; /* what the open entry counted before the last stop */
    struct statistic *events;
    struct coverage *coverage;
    /* For each event, one for each kind of core: see path_shares. Only the slow path adds to them.
     */
    struct share *carried_shares, *shares;

    struct path *next_in_bucket;
    _Atomic(struct path *) next; /* in order of creation, so parents come before their children */

    bool is_inherited; /* it was open at the fork that made this process */
    struct team team;

    /* For the report: its number there, and what has been listed of it so far. */
    int position, series; /* the second from 1, or 0 if its timeline is not listed */
    long long listed_calls, *listed_values;
};

struct paths {
    struct path root;
    struct path *last;
    struct path **buckets;
    int count, capacity;
};

/* Finds or makes the child. NULL if memory ran out. */
struct path *paths_child(struct paths *paths, struct path *parent, const char *name);

/*
 * The same for a worker's outermost region, given what the main thread has open. Regions that the
 * whole team enters are not above it, even if the main thread happens to be inside one just now.
 */
struct path *paths_hang(struct paths *paths, const struct path *main_open, const char *name,
                        enum tally_region_kind kind);

/* The size of a path with its arrays, and the pointers to those. */
size_t path_size(void);
void path_point_to_arrays(struct path *path);

/* The name must not be NULL. */
ALWAYS_INLINE bool path_is_named(const struct path *path, const char *name)
{
    return LIKELY(name == path->literal) || (path->name && strcmp(path->name, name) == 0);
}

/* One event's part of carried_shares or shares. */
static inline struct share *path_shares(struct share *all, int event)
{
    return all + event * plan.core_type_count;
}

void path_clear_statistics(struct path *path);

/* Turns a value into the form in which extremes are kept, or back: doubles then order as integers.
 */
static inline long long extreme_form(unsigned kind, long long value)
{
    return kind & TALLY_VALUE_IS_REAL && value < 0 ? value ^ LLONG_MAX : value;
}

ALWAYS_INLINE void statistic_note_extreme(struct statistic *statistic, long long value)
{
    statistic->min = value < statistic->min ? value : statistic->min;
    statistic->max = value > statistic->max ? value : statistic->max;
}

/* Adds the time of the call that began at begin_ns. timeline_turn comes before its counts are
 * added. */
ALWAYS_INLINE void path_add_call(struct path *path, int64_t elapsed_ns)
{
    path->calls++;
    path->time.sum += elapsed_ns;
    path->timeline.end_ns = path->begin_ns + elapsed_ns;
    path->time.min = elapsed_ns < path->time.min ? elapsed_ns : path->time.min;
    if (UNLIKELY(elapsed_ns > path->time.max)) {
        path->time.max = elapsed_ns;
        path->timeline.longest_begin_ns = path->begin_ns;
        path->timeline.longest_call = path->calls;
    }
}

ALWAYS_INLINE void statistic_add(struct statistic *statistic, long long value)
{
    statistic->sum = wrapping_sum(statistic->sum, value);
    statistic_note_extreme(statistic, value);
}

#endif
