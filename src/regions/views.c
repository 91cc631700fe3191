#include "regions/views.h"

#include "base/racy.h"
#include "regions/checkpoints.h"

#include <sched.h>

/* These are not allocated, since memory may have run out. Only the pages in use cost anything. */
static BULKY struct {
    struct path path;
    char arrays[(MAX_REGION_EVENTS + 1) *
                (2 * sizeof(long long) + sizeof(struct statistic) + sizeof(struct coverage) +
                 2 * sizeof(struct share) * MAX_CORE_TYPES)];
    long long intervals[(MAX_INTERVALS + 2) *
                        (sizeof(struct interval) / sizeof(long long) + MAX_REGION_EVENTS)];
} room;

static bool is_open(const struct recorder *recorder, const struct path *path)
{
    const struct path *open = __atomic_load_n(&recorder->innermost, __ATOMIC_ACQUIRE);

    while (open->depth > path->depth)
        open = open->parent;
    return open == path;
}

static void add_open_entry(void *recorder)
{
    recorder_add_open_entry(recorder, &room.path);
}

static void close_latest_interval(struct path *copy)
{
    if (copy->time.min <= copy->time.max)
        timeline_close(copy);
}

/* False if the thread began or ended a call of the path meanwhile. */
static bool copy_path(struct recorder *recorder, const struct path *path, bool reads_open_entry)
{
    struct path *copy = &room.path;
    const int64_t changed_ns = recorder->changed_ns;
    bool was_steady = recorder->changing != path;

    atomic_thread_fence(memory_order_acquire);
    memcpy(&room, path, path_size());
    path_point_to_arrays(copy);
    const long long calls = copy->calls, begin_ns = copy->begin_ns;
    struct timeline *timeline = &copy->timeline;
    timeline->count = !timeline->closed                      ? 0
                      : timeline->count < timeline->capacity ? timeline->count
                                                             : timeline->capacity;
    atomic_thread_fence(memory_order_acquire);
    /* Only a whole copy is sure to have the array and its size agree. */
    if (timeline->count && timeline->closed == path->timeline.closed)
        memcpy(room.intervals, timeline->closed, (size_t)timeline->count * interval_size());
    timeline->closed = (char *)room.intervals;
    close_latest_interval(copy);
    if (reads_open_entry && was_steady && begin_ns >= timeline->end_ns && is_open(recorder, path)) {
        timeline->begin_ns = begin_ns;
        checkpoints_ask_reader(add_open_entry, recorder);
        close_latest_interval(copy);
    }
    atomic_thread_fence(memory_order_acquire);
    was_steady &= recorder->changing != path;
    atomic_thread_fence(memory_order_acquire);
    return was_steady && path->calls == calls && path->begin_ns == begin_ns &&
           recorder->changed_ns == changed_ns;
}

const struct path *view_of(struct recorder *recorder, const struct path *path, bool is_checkpoint)
{
    /* A path that is never still for as long as a read takes has no open entry worth having. */
    enum { ATTEMPTS_WITH_READ = 3, ATTEMPTS = 1000, CHECKPOINT_INTERVALS = 16 };
    struct path *view = &room.path;
    bool is_steady = false;

    RACY_READS_BEGIN();
    for (int attempt = 0; !is_steady && attempt < (is_checkpoint ? ATTEMPTS : 1); attempt++) {
        /* The thread may be waiting for this very CPU, in the middle of a call. */
        if (attempt && attempt % (ATTEMPTS / 10) == 0)
            sched_yield();
        is_steady = copy_path(recorder, path, is_checkpoint && attempt < ATTEMPTS_WITH_READ);
    }
    RACY_READS_END();
    view->is_torn |= !is_steady;
    if (is_checkpoint)
        timeline_coarsen(&view->timeline, CHECKPOINT_INTERVALS);
    for (int i = 0; i < view->timeline.count; i++) {
        const struct interval *interval = interval_at(&view->timeline, i);
        view->time.min =
            interval->shortest_ns < view->time.min ? interval->shortest_ns : view->time.min;
        if (interval->longest_ns <= view->time.max)
            continue;
        view->time.max = interval->longest_ns;
        view->timeline.longest_begin_ns = interval->longest_begin_ns;
        view->timeline.longest_call = interval->longest_call;
    }
    return view;
}

/* Entries that were read quickly were counted all the time, and record no times of their own. */
struct result view_scale(const struct path *path, int event, long long count)
{
    const struct coverage *coverage = &path->coverage[event];
    struct share shares[MAX_CORE_TYPES];

    memcpy(shares, path_shares(path->shares, event), (size_t)plan.core_type_count * sizeof *shares);
    struct share *quick =
        &shares[__builtin_ctz(~plan.events[event].rule.lacking) % plan.core_type_count];
    long long quick_count = path->events[event].sum;
    for (int i = 0; i < plan.core_type_count; i++)
        quick_count = wrapping_difference(quick_count, shares[i].count);
    if (path->time.sum > path->slow_ns) {
        quick->count = wrapping_sum(quick->count, quick_count);
        quick->running += path->time.sum - path->slow_ns;
    }
    struct result result = planned_scale(event, count, shares);
    int64_t uncounted_ns = path->paused_ns + coverage->missing_ns;

    if (planned_kind(event) & (TALLY_VALUE_IS_GAUGE | TALLY_VALUE_IS_REAL))
        result.value = count;
    if (uncounted_ns) {
        bool is_all = uncounted_ns >= path->time.sum;
        result.missed +=
            is_all ? ALL_THE_TIME - result.missed
                   : (int)scale_count(ALL_THE_TIME - result.missed, uncounted_ns, path->time.sum);
        result.quality = is_all ? TALLY_NOT_COUNTED : result.quality;
    }
    if ((plan.events[event].is_estimate || coverage->has_estimate || uncounted_ns ||
         path->is_torn) &&
        result.quality < TALLY_ESTIMATED)
        result.quality = TALLY_ESTIMATED;
    return result;
}
