/* One thread's regions. Only that thread touches them, until the report is written. */
#ifndef TALLY_REGIONS_RECORDER_H
#define TALLY_REGIONS_RECORDER_H

#include "core/direct.h"
#include "core/handles.h"
#include "platform/clock.h"
#include "regions/log.h"

#include <string.h>

struct recorder {
    atomic_bool is_busy; /* its thread is inside a region call */
    struct path *innermost;
    int excess_depth; /* begins that were refused, whose ends are still to come */

    /* Its counters, while they run. */
    struct eventset *set;
    int handle;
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

/* In a forked child: keeps the open regions, as though they had just begun, and drops the rest. */
void recorder_forget(struct recorder *recorder);

ALWAYS_INLINE bool recorder_has_counters(const struct recorder *recorder)
{
    const struct eventset *set = recorder->set;

    return set && handle_lookup(recorder->handle) == set && set->run == recorder->run;
}

ALWAYS_INLINE bool recorder_read_quickly(const struct recorder *recorder, long long *counts)
{
    struct eventset *set = recorder->set;

    if (UNLIKELY(!recorder_has_counters(recorder) || plan.has_instants))
        return false;
    return read_by_short_cut(set, counts);
}

ALWAYS_INLINE void recorder_open_path(struct recorder *recorder, struct path *path)
{
    struct path *parent = path->parent;

    path->log_index = log_is_full(&recorder->log)
                          ? NOT_LOGGED
                          : log_append(&recorder->log, path, parent->log_index);
    path->had_wrong_end = path->began_slowly = false;
    recorder->innermost = parent->last_child = path;
    path->begin_ns = clock_quick_ns();
}

ALWAYS_INLINE void recorder_close_path(struct recorder *recorder, int64_t elapsed_ns,
                                       const long long *counts)
{
    struct path *path = recorder->innermost;

    path->calls++;
    statistic_add(&path->time, elapsed_ns);
    if (path->log_index != NOT_LOGGED) {
        long long *values = log_item(&recorder->log, path->log_index)->values;
        values[0] = elapsed_ns;
        memcpy(values + 1, counts, (size_t)plan.event_count * sizeof *counts);
    }
    recorder->innermost = path->parent;
}

/* The short cut, while the counters have missed nothing. The clock stays outside the counts. */
ALWAYS_INLINE bool recorder_leave_quickly(struct recorder *recorder)
{
    struct path *path = recorder->innermost;
    long long counts[MAX_GROUP_SIZE];

    if (UNLIKELY(path->began_slowly || !recorder_read_quickly(recorder, counts)))
        return false;
    int64_t elapsed_ns = clock_quick_ns() - path->begin_ns;
    for (int i = 0, size = recorder->set->entry_count; i < size; i++) {
        /* A direct group fills them all. NOLINTNEXTLINE(clang-analyzer-core.*) */
        counts[i] -= path->begin_counts[i];
        statistic_add(&path->events[i], counts[i]);
    }
    recorder_close_path(recorder, elapsed_ns, counts);
    return true;
}

/* Completes recorder_open_path where the short cut failed. */
void recorder_begin_slowly(struct recorder *recorder);

#endif
