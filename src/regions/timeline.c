#include "regions/timeline.h"

#include "platform/signals.h"
#include "regions/paths.h"

#include <errno.h>
#include <stdlib.h>

/* For all threads together. Past it, paths make do with fewer intervals. */
static atomic_llong bytes_left = 32 << 20;

static void merge_into(struct interval *earlier, const struct interval *later)
{
    struct interval kept = *earlier;

    memcpy(earlier, later, interval_size());
    earlier->begin_ns = kept.begin_ns;
    earlier->shortest_ns =
        kept.shortest_ns < later->shortest_ns ? kept.shortest_ns : later->shortest_ns;
    if (kept.longest_ns >= later->longest_ns) {
        earlier->longest_ns = kept.longest_ns;
        earlier->longest_begin_ns = kept.longest_begin_ns;
        earlier->longest_call = kept.longest_call;
    }
}

void timeline_coarsen(struct timeline *timeline, int count)
{
    int last = 0;

    if (timeline->count <= count)
        return;
    timeline->width_ns = (interval_at(timeline, timeline->count - 1)->begin_ns -
                          interval_at(timeline, 0)->begin_ns) /
                             count +
                         1;
    for (int i = 1; i < timeline->count; i++) {
        const struct interval *next = interval_at(timeline, i);
        if (next->begin_ns - interval_at(timeline, last)->begin_ns < timeline->width_ns ||
            last == count - 1)
            merge_into(interval_at(timeline, last), next);
        else
            memmove(interval_at(timeline, ++last), next, interval_size());
    }
    timeline->count = last + 1;
}

/* A handler that jumped out of malloc would leave the heap locked. */
static void grow(struct timeline *timeline)
{
    int capacity = timeline->capacity ? 4 * timeline->capacity : 4, saved_errno = errno;
    long long size = capacity * (long long)interval_size();
    sigset_t mask;

    if (LOAD_RELAXED(bytes_left) < size)
        return;
    signals_block(&mask);
    char *grown = malloc((size_t)size);
    bytes_left -= grown ? size : LOAD_RELAXED(bytes_left);
    if (grown && timeline->count)
        memcpy(grown, timeline->closed, (size_t)timeline->count * interval_size());
    if (grown) {
        timeline->retired[timeline->capacity > 4] = timeline->closed;
        timeline->closed = grown;
        timeline->capacity = capacity;
    }
    signals_restore(&mask);
    errno = saved_errno;
}

void timeline_close(struct path *path)
{
    struct timeline *timeline = &path->timeline;
    struct interval *interval = interval_at(timeline, timeline->count);

    *interval = (struct interval){timeline->begin_ns,
                                  timeline->end_ns,
                                  path->calls,
                                  path->time.sum,
                                  path->time.min,
                                  path->time.max,
                                  timeline->longest_begin_ns,
                                  timeline->longest_call};
    for (int i = 0; i < plan.event_count; i++)
        interval->counts[i] = path->events[i].sum;
    COMPILER_BARRIER();
    timeline->count++;
    path->time.min = LLONG_MAX;
    path->time.max = LLONG_MIN;
}

void timeline_turn(struct path *path)
{
    struct timeline *timeline = &path->timeline;

    if (path->time.min <= path->time.max) {
        if (timeline->count == timeline->capacity && timeline->capacity < MAX_INTERVALS)
            grow(timeline);
        if (!timeline->capacity) {
            timeline->deadline_ns = INT64_MAX;
            return;
        }
        if (timeline->count == timeline->capacity)
            timeline_coarsen(timeline, timeline->capacity / 2);
        timeline_close(path);
    }
    timeline->begin_ns = path->begin_ns;
    timeline->deadline_ns = path->begin_ns + timeline->width_ns;
}
