#include "regions/recorder.h"

#include "api/api.h"
#include "api/hidden_set.h"
#include "base/racy.h"
#include "core/counting.h"
#include "core/read/anchor.h"
#include "core/read/measure.h"
#include "core/read/snapshot.h"
#include "core/scope.h"
#include "perf/descriptor.h"
#include "platform/signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It is there only in a program that has an OpenMP runtime. */
int omp_get_thread_num(void) __attribute__((weak));

void recorder_init(struct recorder *recorder)
{
    recorder->openmp_thread = omp_get_thread_num ? omp_get_thread_num() : 0;
    recorder->paths.root.log_index = NOT_LOGGED;
    recorder->innermost = &recorder->paths.root;
    recorder->changed_ns = clock_quick_ns();
    pthread_getcpuclockid(pthread_self(), &recorder->cpu_clock);
}

/* The lock keeps a checkpoint from reading the old ones. */
static bool resize_snapshots(struct recorder *recorder, int count, size_t words)
{
    sigset_t mask;

    signals_block(&mask);
    library_lock();
    word64 *resized = realloc(recorder->snapshots, ((size_t)count * words + 1) * sizeof *resized);
    if (resized) {
        recorder->snapshots = resized;
        recorder->snapshot_count = count;
        recorder->snapshot_words = words;
    }
    library_unlock();
    signals_restore(&mask);
    return resized;
}

bool recorder_reserve(struct recorder *recorder, int depth)
{
    return depth < recorder->snapshot_count ||
           resize_snapshots(recorder, 2 * depth + 2, recorder->snapshot_words);
}

/* When the entry began, or else when its counters last started or stopped. */
static int64_t counted_since(const struct recorder *recorder, const struct path *path)
{
    return path->begin_ns > recorder->changed_ns ? path->begin_ns : recorder->changed_ns;
}

/* Nothing says what happened while there were no counters, so that time is never made up for. */
static int64_t paused_part(const struct recorder *recorder, const struct path *path, int64_t now)
{
    return recorder->set ? 0 : advance((uint64_t)now, (uint64_t)counted_since(recorder, path));
}

static void begin_carrying(struct path *path)
{
    for (int i = 0; i < plan.event_count && !path->has_carried; i++) {
        path->carried_counts[i] = 0;
        path->coverage[i].was_unreadable = false;
        memset(path_shares(path->carried_shares, i), 0,
               (size_t)plan.core_type_count * sizeof(struct share));
    }
    path->has_carried = true;
}

/* Somebody else stopped the counters, so the open regions have nothing to show. */
static void write_off_open_paths(struct recorder *recorder)
{
    int64_t now = recorder_now(recorder, false);

    for (struct path *path = recorder->innermost; path->parent; path = path->parent) {
        path->has_carried = false;
        begin_carrying(path);
        path->paused_ns += advance((uint64_t)now, (uint64_t)path->begin_ns);
    }
    recorder->set = NULL;
    recorder->changed_ns = now;
}

static void release_counters(struct recorder *recorder)
{
    eventset_read_unref(recorder->set);
    recorder->may_hold_ref = false;
}

/* Takes a read reference to the set, if it still runs. */
static bool hold_counters(struct recorder *recorder)
{
    struct eventset *set = recorder->set;

    recorder->may_hold_ref = recorder_has_counters(recorder);
    bool is_held = recorder->may_hold_ref && eventset_read_ref(set) == PAPI_OK;
    if (is_held && set->is_running && set->run == recorder->run)
        return true;
    if (is_held)
        release_counters(recorder);
    if (set)
        write_off_open_paths(recorder);
    return false;
}

/* A counter that began anew spoils the entries that were open then, and no later one. */
static void recover_lost_groups(struct recorder *recorder, const struct path *path)
{
    struct eventset *set = recorder->set;

    plan_note_failure();
    for (const struct source *source = set->plan.sources; source != set->plan.sources_end;
         source++) {
        struct record *record = record_of(recorder_snapshot(recorder, path), source);
        if (record_state(record) != RECORD_FAILED || !record_recover(set, source, record))
            continue;
        for (const struct path *outer = path->parent; outer->parent; outer = outer->parent)
            record_fail(record_of(recorder_snapshot(recorder, outer), source));
    }
}

void recorder_enter_slowly(struct recorder *recorder)
{
    struct path *path = recorder->innermost;

    path->begin_ns = recorder_now(recorder, false);
    if (hold_counters(recorder)) {
        path->begin_ns = recorder_now(recorder, true);
        if (snapshot_take(recorder->set, TO_BEGIN_AN_INTERVAL, recorder_snapshot(recorder, path)) !=
            PAPI_OK)
            recover_lost_groups(recorder, path);
        release_counters(recorder);
    } else {
        begin_carrying(path);
    }
}

/* An event that the user marked as instant shows all that it has counted since its start. */
static NOINLINE void find_instants(const struct eventset *set, const word64 *now,
                                   struct raw_count *raw_counts)
{
    struct raw_count totals[plan.event_count];

    measure_raw(set, set->plan.baseline, now, totals);
    for (int i = 0; i < plan.event_count; i++)
        if (plan.events[i].is_instant) {
            raw_counts[i].count = totals[i].count;
            if (totals[i].presence == UNREADABLE)
                raw_counts[i].presence = UNREADABLE;
        }
}

static void measure_entry(const struct recorder *recorder, const struct path *path,
                          const struct eventset *set, const word64 *now, int64_t now_ns,
                          struct raw_count *raw_counts)
{
    measure_raw(set, recorder_snapshot(recorder, path), now, raw_counts);
    if (plan.has_instants)
        find_instants(set, now, raw_counts);
    /* Counters that never pause keep no times. */
    for (int i = 0; i < plan.event_count; i++)
        if (!plan.events[i].is_per_core_type && !raw_counts[i].shares->running &&
            !raw_counts[i].shares->lost)
            raw_counts[i].shares->running = now_ns - counted_since(recorder, path);
}

/* Stores what the entry has counted since its snapshot, and returns the time. */
static int64_t read_counters(struct recorder *recorder, const struct path *path,
                             struct raw_count *raw_counts)
{
    struct eventset *set = recorder->set;
    word64 now[set->plan.words];
    int status = snapshot_take(set, TO_END_AN_INTERVAL, now);
    int64_t now_ns = recorder_now(recorder, true);

    if (status != PAPI_OK)
        plan_note_failure();
    measure_entry(recorder, path, set, now, now_ns, raw_counts);
    for (int i = 0; i < plan.event_count; i++) {
        const struct raw_count *raw = &raw_counts[i];
        recorder->is_cut_off |= status == PAPI_ESYS && raw->presence == UNREADABLE &&
                                set->entries[i].definition.terms[0]->component == 0;
        if (raw->presence == UNREADABLE)
            STORE_RELAXED(plan.events[i].was_unreadable, true);
        if (raw->kind != LOAD_RELAXED(plan.events[i].kind) && raw->presence == PRESENT)
            STORE_RELAXED(plan.events[i].kind, raw->kind);
    }
    release_counters(recorder);
    return now_ns;
}

static void add_shares(struct share *sums, const struct share *shares)
{
    for (int i = 0; i < plan.core_type_count; i++)
        sums[i] =
            (struct share){wrapping_sum(sums[i].count, shares[i].count),
                           sums[i].running + shares[i].running, sums[i].lost + shares[i].lost};
}

static void add_carried(const struct path *path, struct raw_count *raw_counts)
{
    for (int i = 0; i < plan.event_count; i++) {
        struct raw_count *raw = &raw_counts[i];
        unsigned kind = planned_kind(i);
        if (path->has_carried && !(kind & TALLY_VALUE_IS_GAUGE))
            raw->count = value_sum(kind, raw->count, path->carried_counts[i]);
        if (path->has_carried)
            add_shares(raw->shares, path_shares(path->carried_shares, i));
        if (kind & TALLY_VALUE_IS_POINTER ||
            (kind & TALLY_VALUE_IS_REAL && !real_is_finite(real_from_bits(raw->count))) ||
            (path->has_carried && path->coverage[i].was_unreadable))
            raw->presence = UNREADABLE;
        if (raw->presence != PRESENT)
            raw->count = 0;
    }
}

/* Stores all that an open entry has counted so far, and returns the time. */
static int64_t read_progress(struct recorder *recorder, const struct path *path,
                             struct raw_count *raw_counts)
{
    memset(raw_counts, 0, (size_t)plan.event_count * sizeof *raw_counts);
    recorder->is_cut_off = false;
    int64_t now = hold_counters(recorder) ? read_counters(recorder, path, raw_counts)
                                          : recorder_now(recorder, false);

    add_carried(path, raw_counts);
    return now > path->begin_ns ? now : path->begin_ns;
}

void recorder_pause(struct recorder *recorder)
{
    struct raw_count raw_counts[plan.event_count + 1];

    for (struct path *path = recorder->innermost; path->parent; path = path->parent) {
        int64_t now = read_progress(recorder, path, raw_counts);
        path->paused_ns += paused_part(recorder, path, now);
        path->has_carried = true;
        for (int i = 0; i < plan.event_count; i++) {
            path->carried_counts[i] = raw_counts[i].count;
            path->coverage[i].was_unreadable = raw_counts[i].presence == UNREADABLE;
            path->coverage[i].has_estimate |= raw_counts[i].is_estimate;
            memcpy(path_shares(path->carried_shares, i), raw_counts[i].shares,
                   (size_t)plan.core_type_count * sizeof(struct share));
        }
    }
    bool has_counters = hold_counters(recorder);
    recorder->changed_ns = recorder_now(recorder, has_counters);
    recorder->plain_lead_ns = recorder->changed_ns - clock_quick_ns();
    if (has_counters)
        release_counters(recorder);
    recorder->set = NULL;
}

/* The open entries go on from the set's own baseline. The page's clock goes on from the plain one.
 */
static void adopt_counters(struct recorder *recorder, int handle)
{
    struct eventset *set = handle_lookup(handle);
    const struct source *source = set->plan.sources;
    int64_t now = recorder_now(recorder, false);

    /* The program's default granularity holds for regions too. */
    if (!scope_is_caller(&set->options))
        plan_widen_scope(set->options.granularity);
    recorder->slot = handle_slot(handle);
    recorder->set = set;
    recorder->run = set->run;
    /* Only the general way knows of instants. */
    if (plan.has_instants)
        quick_forbid(set);
    for (const struct path *path = recorder->innermost; path->parent; path = path->parent)
        memcpy(recorder_snapshot(recorder, path), set->plan.baseline,
               set->plan.words * sizeof(word64));
    perf_page *page = source->anchor  ? source->anchor->guard
                      : source->pages ? *source->pages
                                      : NULL;
    recorder->clock_page = page && page->cap_user_time_zero ? page : NULL;
    recorder->page_lead_ns = 0;
    recorder->page_lead_ns = now - recorder_now(recorder, true);
}

static bool is_counting(const struct recorder *recorder)
{
    return recorder_has_counters(recorder) && recorder->set->is_running;
}

static int start_counters(struct recorder *recorder)
{
    int handle = plan_create_set();
    recorder_pause(recorder);
    int status = handle < 0 ? handle : hidden_set_adopt(FOR_REGIONS, handle, 0);
    if (status == PAPI_OK &&
        !resize_snapshots(recorder, recorder->snapshot_count, handle_lookup(handle)->plan.words)) {
        hidden_set_end(NULL);
        return api_fail(FAIL_NO_MEMORY());
    }
    recorder->cannot_count = status != PAPI_OK;
    if (status == PAPI_OK)
        adopt_counters(recorder, handle);
    return status;
}

/* A handler that jumped out of this would leave the library's lock held. */
int recorder_resume(struct recorder *recorder)
{
    sigset_t mask;

    if (is_counting(recorder) || recorder->cannot_count || !plan.event_count)
        return PAPI_OK;
    signals_block(&mask);
    perf_fd_spares_program = true;
    int status = start_counters(recorder);
    perf_fd_spares_program = false;
    signals_restore(&mask);
    return status;
}

/* The timeline must have been turned. */
static void add_entry(struct path *path, const struct raw_count *raw_counts, int64_t elapsed_ns,
                      int64_t paused_ns, bool has_counters)
{
    for (int i = 0; i < plan.event_count; i++) {
        struct result scaled = planned_scale(i, raw_counts[i].count, raw_counts[i].shares);
        if (raw_counts[i].presence != PRESENT) {
            path->coverage[i].missing_calls++;
            path->coverage[i].missing_ns += elapsed_ns - paused_ns;
            continue;
        }
        path->coverage[i].has_estimate |= raw_counts[i].is_estimate;
        path->events[i].sum = value_sum(planned_kind(i), path->events[i].sum, raw_counts[i].count);
        if (scaled.quality != TALLY_NOT_COUNTED && (has_counters || paused_ns < elapsed_ns))
            statistic_note_extreme(&path->events[i], extreme_form(planned_kind(i), scaled.value));
        add_shares(path_shares(path->shares, i), raw_counts[i].shares);
    }
    path->slow_ns += elapsed_ns;
    path->paused_ns += paused_ns;
    path_add_call(path, elapsed_ns);
}

void recorder_leave(struct recorder *recorder)
{
    struct path *path = recorder->innermost;
    struct raw_count raw_counts[plan.event_count + 1];
    long long unlogged[plan.event_count + 1], *values = recorder_values(recorder, unlogged);

    recorder_begin_change(recorder, path);
    int64_t elapsed_ns = values[0] = read_progress(recorder, path, raw_counts) - path->begin_ns;
    for (int i = 0; i < plan.event_count; i++)
        values[1 + i] = raw_counts[i].count;
    if (path->begin_ns >= path->timeline.deadline_ns)
        timeline_turn(path);
    add_entry(path, raw_counts, elapsed_ns,
              paused_part(recorder, path, path->begin_ns + elapsed_ns), recorder->set);
    recorder_set_innermost(recorder, path->parent);
    recorder_end_change(recorder);
}

void recorder_recover(struct recorder *recorder)
{
    struct path *path = recorder->changing;
    struct log *log = &recorder->log;

    if (recorder->may_hold_ref && recorder->set)
        eventset_drop_abandoned_ref(recorder->set);
    recorder->may_hold_ref = false;
    /* A begin that did not get as far as opening its region may have logged it. */
    if (path && path != recorder->innermost && log->count &&
        log_item(log, log->count - 1)->path == path && !log_item(log, log->count - 1)->begin_ns)
        log->count--;
    if (path && path == recorder->innermost && path->parent) {
        long long unlogged[plan.event_count + 1];
        /* The entry may or may not have been added, so its begin is not to be trusted. */
        path->begin_ns = recorder_now(recorder, false);
        memset(recorder_values(recorder, unlogged), 0, sizeof unlogged);
        if (path->begin_ns >= path->timeline.deadline_ns)
            timeline_turn(path);
        path_add_call(path, 0);
        path->unclosed_calls++;
        path->is_torn = true;
        recorder_set_innermost(recorder, path->parent);
    }
    recorder_end_change(recorder);
}

/* Other components may call back into the program, which does not expect that from this thread. */
static int64_t peek_at_counters(const struct recorder *recorder, const struct path *path,
                                const struct eventset *set, struct raw_count *raw_counts)
{
    word64 now[set->plan.words];

    for (const struct source *source = set->plan.sources; source != set->plan.sources_end; source++)
        if (set->groups[source->group].component == 0)
            record_read(source, record_of(now, source));
        else
            record_fail(record_of(now, source));
    int64_t now_ns = recorder_now(recorder, true);
    measure_entry(recorder, path, set, now, now_ns, raw_counts);
    return now_ns;
}

/* The lock is only tried for: its holder may be waiting, in exit, for the checkpoint to end. */
static bool lock_soon(void)
{
    enum { ATTEMPTS = 50 };

    for (int attempt = 0; attempt < ATTEMPTS; attempt++, usleep(1000))
        if (library_try_lock())
            return true;
    return false;
}

void recorder_add_open_entry(struct recorder *recorder, struct path *copy)
{
    struct raw_count raw_counts[plan.event_count + 1];
    bool is_locked = lock_soon(), is_read = false;

    RACY_READS_BEGIN();
    struct eventset *set = recorder->set;
    int64_t now_ns = recorder_now(recorder, false);
    memset(raw_counts, 0, sizeof raw_counts);
    if (is_locked && set && *recorder->slot == set && eventset_read_ref(set) == PAPI_OK) {
        is_read = set->is_running && set->run == recorder->run &&
                  set->plan.words == recorder->snapshot_words;
        now_ns = is_read ? peek_at_counters(recorder, copy, set, raw_counts) : now_ns;
        eventset_read_unref(set);
    }
    for (int i = 0; set && !is_read && i < plan.event_count; i++)
        raw_counts[i].presence = UNREADABLE;
    add_carried(copy, raw_counts);
    now_ns = now_ns > copy->begin_ns ? now_ns : copy->begin_ns;
    add_entry(copy, raw_counts, now_ns - copy->begin_ns, paused_part(recorder, copy, now_ns), set);
    copy->unclosed_calls += copy->kind == TALLY_REGION_PLAIN;
    RACY_READS_END();
    if (is_locked)
        library_unlock();
}

bool recorder_log_read(struct recorder *recorder)
{
    struct raw_count raw_counts[plan.event_count + 1];
    int64_t now_ns = read_progress(recorder, recorder->innermost, raw_counts);
    int index = log_append_read(&recorder->log, recorder->innermost->log_index);

    if (index == NOT_LOGGED)
        return false;
    long long *values = log_item(&recorder->log, index)->values;
    values[0] = now_ns - recorder->innermost->begin_ns;
    for (int i = 0; i < plan.event_count; i++)
        values[1 + i] = raw_counts[i].count;
    return true;
}

void recorder_close_within(struct recorder *recorder, const struct path *outer)
{
    while (recorder->innermost != outer) {
        recorder->innermost->unclosed_calls++;
        recorder_leave(recorder);
    }
}

void recorder_forget(struct recorder *recorder)
{
    const struct path *innermost = recorder->innermost;
    int64_t now = recorder_now(recorder, false);

    recorder->log.count = recorder->log.capacity = 0;
    for (struct path *path = recorder->paths.root.next; path; path = path->next) {
        path_clear_statistics(path);
        path->log_index = NOT_LOGGED;
        path->begin_ns = 0;
        path->is_hung = path->is_inherited = false;
    }
    recorder->dropped_entries = recorder->dropped_reads = 0;
    pthread_getcpuclockid(pthread_self(), &recorder->cpu_clock);
    /* Each open region is the last child of the one around it. */
    for (struct path *path = &recorder->paths.root; path != innermost; path = path->last_child) {
        path->last_child->log_index = log_append(&recorder->log, path->last_child, path->log_index);
        path->last_child->begin_ns = now;
        path->last_child->is_inherited = true;
    }
    write_off_open_paths(recorder);
    recorder->is_used = recorder->cannot_count = false;
}
