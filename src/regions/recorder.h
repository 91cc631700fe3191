/* One thread's regions. Only that thread changes them, until the report is written. A checkpoint
 * reads them meanwhile, with no lock: see views.h. */
#ifndef TALLY_REGIONS_RECORDER_H
#define TALLY_REGIONS_RECORDER_H

#include "core/handles.h"
#include "core/read/quick.h"
#include "platform/clock.h"
#include "regions/log.h"

struct recorder {
    atomic_uintptr_t busy_frame;    /* where on its stack a region call is under way, or 0 */
    struct path *volatile changing; /* the one that such a call is entering or leaving */
    struct path *innermost;
    int excess_depth; /* begins that were refused, whose ends are still to come */

    /* Its counters, while they run. */
    struct eventset *set;
    _Atomic(struct eventset *) *slot; /* in the handle table, which a fork or shutdown empties */
    unsigned run;
    bool cannot_count;  /* starting failed for a lasting reason */
    bool is_cut_off;    /* the kernel refused the last reading of the backend's events */
    int64_t changed_ns; /* when they last started or stopped */

    /* The snapshot with which the open entry at each depth began. */
    word64 *snapshots;
    size_t snapshot_words;
    int snapshot_count;

    /* See recorder_now. */
    perf_page *clock_page;
    int64_t page_lead_ns, plain_lead_ns;

    atomic_bool is_used;
    bool is_main;
    int openmp_thread;
    bool may_hold_ref; /* to its set */
    long long dropped_entries, dropped_reads;
    clockid_t cpu_clock;
    _Atomic int64_t final_cpu_ns; /* 0 while its thread lives */
    /* For the report. */
    int first_record; /* where its entries begin in PAPI's part */
    int series;       /* that of their begins */
    int64_t reported_cpu_ns;

    struct paths paths;
    struct log log;
    _Atomic(struct recorder *) next;
};

void recorder_init(struct recorder *recorder);

/* Starts the counters unless they run. An error comes published, and the regions are still timed.
 */
int recorder_resume(struct recorder *recorder);

/* Takes what the counters hold, since they are about to stop. */
void recorder_pause(struct recorder *recorder);

/* These work whatever the state of the counters. */
void recorder_leave(struct recorder *recorder);
bool recorder_log_read(struct recorder *recorder); /* false if the log is full */

/* Closes the open regions inside that one, and notes that nobody ended them. */
void recorder_close_within(struct recorder *recorder, const struct path *outer);

/* After a jump out of a region call. That call's entry is closed, and has no values. */
void recorder_recover(struct recorder *recorder);

/* From another thread: adds an entry that is still open to a copy of its path, as if it ended now.
 */
void recorder_add_open_entry(struct recorder *recorder, struct path *copy);

/* Makes room for the snapshot of a region at that depth. False if memory ran out. */
bool recorder_reserve(struct recorder *recorder, int depth);

/* In a forked child: keeps the open regions, as though they had just begun, and drops the rest. */
void recorder_forget(struct recorder *recorder);

ALWAYS_INLINE bool recorder_has_counters(const struct recorder *recorder)
{
    const struct eventset *set = recorder->set;

    return set && LOAD_RELAXED(*recorder->slot) == set && set->run == recorder->run;
}

/*
 * While the counters run, their page turns the CPU's clock into time in a fifth of the C library's
 * instructions. Each clock has a lead by which it goes on from the other.
 */
ALWAYS_INLINE int64_t recorder_now(const struct recorder *recorder, bool has_counters)
{
    perf_page *page = recorder->clock_page;

    if (ARCH_CLOCK_IS_CYCLES && has_counters && LIKELY(page))
        return recorder->page_lead_ns +
               (int64_t)(page->time_zero + perf_page_scale(page, arch_read_clock()));
    return clock_quick_ns() + (ARCH_CLOCK_IS_CYCLES ? recorder->plain_lead_ns : 0);
}

ALWAYS_INLINE word64 *recorder_snapshot(const struct recorder *recorder, const struct path *path)
{
    return recorder->snapshots + (size_t)path->depth * recorder->snapshot_words;
}

/* Completes recorder_enter where no quick snapshot could be taken. */
void recorder_enter_slowly(struct recorder *recorder);

/* Workers look at the main thread's. */
ALWAYS_INLINE void recorder_set_innermost(struct recorder *recorder, struct path *path)
{
    __atomic_store_n(&recorder->innermost, path, __ATOMIC_RELEASE);
}

/* The fences only keep the compiler from moving the path's stores past these. */
ALWAYS_INLINE void recorder_begin_change(struct recorder *recorder, struct path *path)
{
    recorder->changing = path;
    atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE void recorder_end_change(struct recorder *recorder)
{
    atomic_signal_fence(memory_order_seq_cst);
    recorder->changing = NULL;
}

/* The clock stays outside the counts. */
ALWAYS_INLINE void recorder_enter(struct recorder *recorder, struct path *path, bool has_counters)
{
    struct path *parent = path->parent;
    struct eventset *set = recorder->set;

    path->log_index = log_append(&recorder->log, path, parent->log_index);
    path->had_wrong_end = path->has_carried = false;
    recorder_set_innermost(recorder, parent->last_child = path);
    word64 *snapshot = recorder_snapshot(recorder, path);
    if (LIKELY(has_counters && paged_access(set) <= AS_TERMS)) {
        path->begin_ns = recorder_now(recorder, true);
        if (LIKELY(paged_take(&set->plan, snapshot)))
            return;
    } else if (has_counters && is_quick_reader(set)) {
        path->begin_ns = recorder_now(recorder, true);
        if (quick_take(&set->plan, snapshot) != QUICK_FAILED)
            return;
    }
    recorder_enter_slowly(recorder);
}

/* Where the innermost entry's time and counts go: into the log, or else the room given. */
ALWAYS_INLINE long long *recorder_values(const struct recorder *recorder, long long *unlogged)
{
    int index = recorder->innermost->log_index;

    if (index == NOT_LOGGED)
        return unlogged;
    log_item(&recorder->log, index)->begin_ns = recorder->innermost->begin_ns;
    return log_item(&recorder->log, index)->values;
}

/* False, having changed nothing, unless the counters have missed nothing of the entry. */
ALWAYS_INLINE bool recorder_leave_quickly(struct recorder *recorder, struct path *path)
{
    long long unlogged[1 + MAX_QUICK_WORDS], *values = recorder_values(recorder, unlogged);
    struct eventset *set = recorder->set;
    const word64 *since = recorder_snapshot(recorder, path);

    if (UNLIKELY(path->has_carried || !recorder_has_counters(recorder) ||
                 !read_if_quick(set, since, values + 1)))
        return false;
    int64_t elapsed_ns = values[0] = recorder_now(recorder, true) - path->begin_ns;
    if (UNLIKELY(path->begin_ns >= path->timeline.deadline_ns))
        timeline_turn(path);
    struct statistic *statistic = path->events;
    const long long *end = values + plan.event_count;
    do
        /* A quick read fills them all. NOLINTNEXTLINE(clang-analyzer-core.*) */
        statistic_add(statistic++, *++values);
    while (values != end);
    path_add_call(path, elapsed_ns);
    recorder_set_innermost(recorder, path->parent);
    return true;
}

#endif
