/* A thread's call tree. A path is open at most once at a time, so it holds its open entry too. */
#ifndef TALLY_REGIONS_PATHS_H
#define TALLY_REGIONS_PATHS_H

#include "base/value.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MAX_REGION_DEPTH = 4096, MAX_REGION_NAME = 65536, NOT_LOGGED = -1 };

struct statistic {
    long long sum, min, max;
};

/* How much of the time an event was counted, in entries that missed the short cut. */
struct coverage {
    int64_t begin_running, begin_lost;
    int64_t running, lost;
    bool began_unreadable;
    long long missing_calls; /* those in which it had no value */
    int64_t missing_ns;
};

struct path {
    struct path *parent, *last_child; /* the root has no name and no parent */
    const char *name;
    const char *literal; /* the caller's own copy of the name, if that can never change */
    int index, depth;

    int64_t begin_ns;
    int log_index;
    bool began_slowly;  /* so that coverage has the times of the beginning */
    bool had_wrong_end; /* an end with an unknown name came while it was innermost */

    long long calls, unclosed_calls;
    int64_t slow_ns;   /* the part of the time that is in coverage */
    int64_t paused_ns; /* the part of it in which the thread had no counters */
    struct statistic time;

    /* One for each planned event. A sum is as counted; its extremes are scaled. */
    long long *begin_counts;
    struct statistic *events;
    struct coverage *coverage;

    struct path *next_in_bucket;
};

struct paths {
    struct path root;
    struct path **all; /* parents come before their children */
    struct path **buckets;
    int count, capacity;
};

/* Finds or makes the child. NULL if memory ran out. */
struct path *paths_child(struct paths *paths, struct path *parent, const char *name);

/* The name must not be NULL. */
ALWAYS_INLINE bool path_is_named(const struct path *path, const char *name)
{
    return LIKELY(name == path->literal) || (path->name && strcmp(path->name, name) == 0);
}

void path_clear_statistics(struct path *path);

/* Turns a value into the form in which extremes are kept, or back: doubles then order as integers.
 */
static inline long long extreme_form(unsigned kind, long long value)
{
    return kind & VALUE_IS_REAL && value < 0 ? value ^ LLONG_MAX : value;
}

ALWAYS_INLINE void statistic_note_extreme(struct statistic *statistic, long long value)
{
    statistic->min = value < statistic->min ? value : statistic->min;
    statistic->max = value > statistic->max ? value : statistic->max;
}

ALWAYS_INLINE void statistic_add(struct statistic *statistic, long long value)
{
    statistic->sum = wrapping_sum(statistic->sum, value);
    statistic_note_extreme(statistic, value);
}

#endif
