/*
 * When a path's calls happened, in a bounded number of intervals. At first each call has its own.
 * Whenever they run out, neighbours are merged, and keep their extremes.
 */
#ifndef TALLY_REGIONS_TIMELINE_H
#define TALLY_REGIONS_TIMELINE_H

#include "regions/plan.h"

enum { MAX_INTERVALS = 64 };

/* Times are those of the recorder's clock. */
struct interval {
    int64_t begin_ns, end_ns;
    long long calls, time_ns; /* these and the counts are the path's totals at its end */
    int64_t shortest_ns, longest_ns, longest_begin_ns;
    long long longest_call; /* from 1 */
    long long counts[];
};

/* The latest interval is open. Its totals and extremes are the path's own. */
struct timeline {
    int64_t deadline_ns; /* a call that begins from then on begins a new interval */
    int64_t begin_ns, end_ns, longest_begin_ns;
    long long longest_call;
    int64_t width_ns;
    char *closed;
    char *retired[2]; /* the smaller arrays before it, which a checkpoint may be reading */
    int count, capacity;
};

struct path;

static inline size_t interval_size(void)
{
    return sizeof(struct interval) + (size_t)plan.event_count * sizeof(long long);
}

static inline struct interval *interval_at(const struct timeline *timeline, int index)
{
    return (struct interval *)(timeline->closed + (size_t)index * interval_size());
}

/* Before the call that has just ended is added to the path. */
void timeline_turn(struct path *path);

/* Closes the open interval. There must be room for one more. */
void timeline_close(struct path *path);

/* Merges until no more than about that many are left. */
void timeline_coarsen(struct timeline *timeline, int count);

#endif
