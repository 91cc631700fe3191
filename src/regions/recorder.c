#include "regions/recorder.h"

#include "api/api.h"
#include "api/hidden_set.h"
#include "core/counting.h"
#include "core/measure.h"

#include <math.h>
#include <string.h>

void recorder_init(struct recorder *recorder)
{
    recorder->paths.root.log_index = NOT_LOGGED;
    recorder->innermost = &recorder->paths.root;
    recorder->changed_ns = clock_quick_ns();
}

static bool read_counters(const struct recorder *recorder, struct level *levels)
{
    struct eventset *set = recorder->set;

    if (!recorder_has_counters(recorder) || eventset_visit(set) != PAPI_OK)
        return false;
    bool is_running = set->is_running && set->run == recorder->run;
    if (is_running)
        measure_levels(set, levels);
    eventset_end_visit(set);
    for (int i = 0; is_running && i < plan.event_count; i++)
        if (levels[i].kind != LOAD_RELAXED(plan.events[i].kind) && levels[i].presence == PRESENT)
            STORE_RELAXED(plan.events[i].kind, levels[i].kind);
    return is_running;
}

/* Nothing says what happened while there were no counters, so that time is never made up for. */
static int64_t paused_part(const struct recorder *recorder, const struct path *path, int64_t now)
{
    int64_t since = path->begin_ns > recorder->changed_ns ? path->begin_ns : recorder->changed_ns;

    return recorder->set ? 0 : now - since;
}

static void shift_open_paths(struct recorder *recorder, const struct level *levels, int64_t now)
{
    for (struct path *path = recorder->innermost; path->parent; path = path->parent) {
        for (int i = 0; i < plan.event_count; i++) {
            struct coverage *coverage = &path->coverage[i];
            if (!path->began_slowly) {
                coverage->began_unreadable = false;
                coverage->begin_lost = 0;
                coverage->begin_running =
                    levels[i].running + levels[i].lost - (now - path->begin_ns);
            }
            coverage->began_unreadable |= levels[i].presence == UNREADABLE;
            path->begin_counts[i] =
                value_difference(planned_kind(i), path->begin_counts[i], levels[i].count);
            coverage->begin_running -= levels[i].running;
            coverage->begin_lost -= levels[i].lost;
        }
        path->began_slowly = true;
        path->paused_ns += paused_part(recorder, path, now);
    }
    recorder->changed_ns = now;
}

/* Somebody else stopped the counters, so the open regions have nothing to show. */
static void write_off_open_paths(struct recorder *recorder, int64_t now)
{
    for (struct path *path = recorder->innermost; path->parent; path = path->parent) {
        for (int i = 0; i < plan.event_count; i++)
            path->begin_counts[i] = path->coverage[i].begin_running = path->coverage[i].begin_lost =
                0;
        path->paused_ns += now - path->begin_ns;
        path->began_slowly = true;
    }
    recorder->set = NULL;
    recorder->changed_ns = now;
}

/* Since the counters last started or stopped. */
static int64_t read_levels(struct recorder *recorder, struct level *levels)
{
    memset(levels, 0, (size_t)plan.event_count * sizeof *levels);
    bool is_running = read_counters(recorder, levels);
    int64_t now = clock_quick_ns();

    if (!is_running && recorder->set)
        write_off_open_paths(recorder, now);
    /* Counters that never pause keep no times. */
    for (int i = 0; is_running && i < plan.event_count; i++)
        if (!levels[i].running && !levels[i].lost)
            levels[i].running = now - recorder->changed_ns;
    return now;
}

void recorder_pause(struct recorder *recorder)
{
    struct level levels[plan.event_count + 1];
    int64_t now = read_levels(recorder, levels);

    shift_open_paths(recorder, levels, now);
    recorder->set = NULL;
}

static bool is_counting(const struct recorder *recorder)
{
    return recorder_has_counters(recorder) && recorder->set->is_running;
}

int recorder_resume(struct recorder *recorder)
{
    if (is_counting(recorder) || recorder->cannot_count || !plan.event_count)
        return PAPI_OK;
    if (!hidden_set_purpose() && counting_running_set(0))
        return api_fail(FAIL(
            PAPI_EISRUN, "regions are only timed while their thread runs an event set of its own"));
    int handle = plan_create_set();
    recorder_pause(recorder);
    int status = handle < 0 ? handle : hidden_set_adopt(FOR_REGIONS, handle, 0);
    recorder->cannot_count = status != PAPI_OK;
    if (status != PAPI_OK)
        return status;
    recorder->slot = &handle_table.sets[handle];
    recorder->set = handle_lookup(handle);
    recorder->run = recorder->set->run;
    return PAPI_OK;
}

bool recorder_read_group(struct eventset *set, long long *counts)
{
    return may_read_directly(set) && direct_read(set->groups, counts);
}

void recorder_begin_slowly(struct recorder *recorder)
{
    struct path *path = recorder->innermost;
    struct level levels[plan.event_count + 1];

    path->begin_ns = read_levels(recorder, levels);
    path->began_slowly = true;
    for (int i = 0; i < plan.event_count; i++) {
        path->begin_counts[i] = levels[i].count;
        path->coverage[i].began_unreadable = levels[i].presence == UNREADABLE;
        path->coverage[i].begin_running = levels[i].running;
        path->coverage[i].begin_lost = levels[i].lost;
    }
}

/* Turns the levels into what the innermost region has seen so far, and returns its time. */
static int64_t read_progress(struct recorder *recorder, struct level *levels, long long *counts)
{
    const struct path *path = recorder->innermost;
    int64_t elapsed_ns = read_levels(recorder, levels) - path->begin_ns;

    for (int i = 0; i < plan.event_count; i++) {
        struct level *level = &levels[i];
        if (path->began_slowly) {
            level->running =
                advance((uint64_t)level->running, (uint64_t)path->coverage[i].begin_running);
            level->lost = advance((uint64_t)level->lost, (uint64_t)path->coverage[i].begin_lost);
        } else {
            level->running = advance((uint64_t)elapsed_ns, (uint64_t)level->lost);
        }
        unsigned kind = planned_kind(i);
        counts[i] = value_since(kind, level->count, path->begin_counts[i]);
        if (kind & VALUE_IS_POINTER || !isfinite(value_as_real(kind, counts[i])) ||
            (path->began_slowly && path->coverage[i].began_unreadable))
            level->presence = UNREADABLE;
        if (level->presence != PRESENT)
            counts[i] = 0;
    }
    return elapsed_ns;
}

void recorder_leave(struct recorder *recorder)
{
    struct path *path = recorder->innermost;
    struct level levels[plan.event_count + 1];
    long long unlogged[plan.event_count + 1], *values = recorder_values(recorder, unlogged);
    long long *counts = values + 1;
    int64_t elapsed_ns = values[0] = read_progress(recorder, levels, counts);

    int64_t paused_ns = paused_part(recorder, path, path->begin_ns + elapsed_ns);
    for (int i = 0; i < plan.event_count; i++) {
        struct result scaled = measure_scale(counts[i], levels[i].running, levels[i].lost);
        if (levels[i].presence != PRESENT) {
            path->coverage[i].missing_calls++;
            path->coverage[i].missing_ns += elapsed_ns - paused_ns;
            continue;
        }
        path->events[i].sum = value_sum(planned_kind(i), path->events[i].sum, counts[i]);
        if (scaled.quality != TALLY_NOT_COUNTED && (recorder->set || paused_ns < elapsed_ns))
            statistic_note_extreme(&path->events[i], extreme_form(planned_kind(i), scaled.value));
        path->coverage[i].running += levels[i].running;
        path->coverage[i].lost += levels[i].lost;
    }
    path->slow_ns += elapsed_ns;
    path->paused_ns += paused_ns;
    recorder_close_path(recorder, path, elapsed_ns);
}

void recorder_log_read(struct recorder *recorder)
{
    struct level levels[plan.event_count + 1];
    int index = log_append_read(&recorder->log, recorder->innermost->log_index);

    if (index == NOT_LOGGED)
        return;
    long long *values = log_item(&recorder->log, index)->values;
    values[0] = read_progress(recorder, levels, values + 1);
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
    int64_t now = clock_quick_ns();

    recorder->log.count = recorder->log.capacity = 0;
    for (int i = 0; i < recorder->paths.count; i++) {
        path_clear_statistics(recorder->paths.all[i]);
        recorder->paths.all[i]->log_index = NOT_LOGGED;
    }
    /* Each open region is the last child of the one around it. */
    for (struct path *path = &recorder->paths.root; path != innermost; path = path->last_child) {
        path->last_child->log_index = log_append(&recorder->log, path->last_child, path->log_index);
        path->last_child->begin_ns = now;
    }
    write_off_open_paths(recorder, now);
    recorder->is_used = recorder->cannot_count = false;
}
