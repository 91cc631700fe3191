/* One thread's regions. Only that thread touches them, until the report is written. */
#ifndef TALLY_REGIONS_RECORDER_H
#define TALLY_REGIONS_RECORDER_H

#include "core/direct.h"
#include "core/handles.h"
#include "platform/clock.h"
#include "regions/log.h"

struct recorder {
    atomic_bool is_busy; /* its thread is inside a region call */
    struct path *innermost;
    int excess_depth; /* begins that were refused, whose ends are still to come */

    /* Its counters, while they run. */
    struct eventset *set;
    _Atomic(struct eventset *) *slot; /* in the handle table, which a fork or shutdown empties */
    unsigned run;
    bool cannot_count;  /* starting failed for a lasting reason */
    int64_t changed_ns; /* when they last started or stopped */

    bool is_used;
    struct paths paths;
    struct log log;
    struct recorder *next;
};

void recorder_init(struct recorder *recorder);

/* Starts the counters unless they run. An error comes published, and the regions are still timed.
 */
int recorder_resume(struct recorder *recorder);

/* Takes what the counters hold, since they are about to stop. */
void recorder_pause(struct recorder *recorder);

/* These work whatever the state of the counters. */
void recorder_leave(struct recorder *recorder);
void recorder_log_read(struct recorder *recorder);

/* Closes the open regions inside that one, and notes that nobody ended them. */
void recorder_close_within(struct recorder *recorder, const struct path *outer);

/* The short cut by one read of the group. */
bool recorder_read_group(struct eventset *set, long long *counts);

/* In a forked child: keeps the open regions, as though they had just begun, and drops the rest. */
void recorder_forget(struct recorder *recorder);

ALWAYS_INLINE bool recorder_has_counters(const struct recorder *recorder)
{
    const struct eventset *set = recorder->set;

    return set && LOAD_RELAXED(*recorder->slot) == set && set->run == recorder->run;
}

/* It needs counters. */
ALWAYS_INLINE bool recorder_read_quickly(struct eventset *set, long long *counts)
{
    if (UNLIKELY(plan.has_instants))
        return false;
    return LIKELY(may_read_pages(set) && pages_read(set->groups, counts)) ||
           recorder_read_group(set, counts);
}

ALWAYS_INLINE void recorder_open_path(struct recorder *recorder, struct path *path)
{
    struct path *parent = path->parent;

    path->log_index = log_append(&recorder->log, path, parent->log_index);
    path->had_wrong_end = path->began_slowly = false;
    recorder->innermost = parent->last_child = path;
    path->begin_ns = clock_quick_ns();
}

/* Where the innermost entry's time and counts go: into the log, or else the room given. */
ALWAYS_INLINE long long *recorder_values(const struct recorder *recorder, long long *unlogged)
{
    int index = recorder->innermost->log_index;

    return index == NOT_LOGGED ? unlogged : log_item(&recorder->log, index)->values;
}

ALWAYS_INLINE void recorder_close_path(struct recorder *recorder, struct path *path,
                                       int64_t elapsed_ns)
{
    path->calls++;
    statistic_add(&path->time, elapsed_ns);
    recorder->innermost = path->parent;
}

/* The short cut, while the counters have missed nothing. The clock stays outside the counts. */
ALWAYS_INLINE bool recorder_leave_quickly(struct recorder *recorder, struct path *path)
{
    long long unlogged[1 + MAX_GROUP_SIZE], *values = recorder_values(recorder, unlogged);
    long long *counts = values + 1;

    if (UNLIKELY(path->began_slowly || !recorder_has_counters(recorder) ||
                 !recorder_read_quickly(recorder->set, counts)))
        return false;
    int64_t elapsed_ns = values[0] = clock_quick_ns() - path->begin_ns;
    struct statistic *statistic = path->events;
    const long long *begin = path->begin_counts, *end = begin + plan.event_count;
    do {
        /* A direct group fills them all. NOLINTNEXTLINE(clang-analyzer-core.*) */
        long long count = *counts - *begin;
        *counts++ = count;
        statistic_add(statistic++, count);
    } while (++begin != end);
    recorder_close_path(recorder, path, elapsed_ns);
    return true;
}

/* Completes recorder_open_path where the short cut failed. */
void recorder_begin_slowly(struct recorder *recorder);

#endif
