#include "core/read/quick.h"

#include "core/read/anchor.h"

#include <string.h>

ALWAYS_INLINE bool call(struct source *source, struct tally_reading *reading)
{
    struct tally_counters *counters = source->counters;

    if (UNLIKELY((source->anchor ? anchor_read(source, reading)
                                 : counters_read(counters, reading)) != PAPI_OK))
        return false;
    source->progress = reading->running + reading->values[0];
    return true;
}

/* A group that cannot be switched off need not advance. */
static NOINLINE enum quick_outcome take_by_call(struct source *source, struct record *record)
{
    struct tally_reading reading;
    word64 before = source->progress;

    if (!call(source, &reading))
        return QUICK_FAILED;
    record_fill(record, &reading, source->last);
    return source->progress != before || !source->counters->ops->enable ? QUICK_ADVANCED
                                                                        : QUICK_TAKEN;
}

enum quick_outcome quick_take_groups(struct read_plan *plan, word64 *snapshot)
{
    enum quick_outcome outcome = QUICK_ADVANCED;
    struct source *source = plan->sources_end;

    do {
        struct record *record = record_of(snapshot, --source);
        if (source->method == BY_PAGES) {
            if (!pages_take(source->pages, source->last, record))
                return QUICK_FAILED;
            outcome = QUICK_ON_COUNTERS;
        } else if (source->method == BY_CORE_TYPE) {
            if (!anchor_count(source, MIXED, false, record, record->values))
                return QUICK_FAILED;
            outcome = source->anchor->state == ANCHOR_ON_PAGES ? QUICK_ON_COUNTERS
                      : outcome == QUICK_ADVANCED              ? QUICK_TAKEN
                                                               : outcome;
        } else {
            enum quick_outcome own = take_by_call(source, record);
            if (own == QUICK_FAILED)
                return QUICK_FAILED;
            outcome = own == QUICK_TAKEN && outcome == QUICK_ADVANCED ? own : outcome;
        }
    } while (source != plan->sources);
    return outcome;
}

bool quick_count_by_call(struct source *source, const struct record *since, word64 *counts)
{
    struct tally_reading now;
    ptrdiff_t i = source->last;

    if (!call(source, &now) || now.enabled - now.running != since->lost)
        return false;
    do
        counts[i] = (word64)advance(now.values[i], since->values[i]);
    while (--i >= 0);
    return true;
}

bool quick_read(struct read_plan *plan, const word64 *since, long long *values)
{
    return quick_read_inline(plan, since, values);
}

bool quick_accum(struct eventset *set, long long *values)
{
    struct read_plan *plan = &set->plan;
    word64 now[MAX_QUICK_WORDS], room[MAX_QUICK_WORDS], *counts = room + 1;
    long long sums[MAX_QUICK_WORDS];

    if (quick_take(plan, now) == QUICK_FAILED)
        return false;
    for (const struct source *source = plan->sources; source != plan->sources_end; source++) {
        const struct record *base = record_of(plan->baseline, source),
                            *record = record_of(now, source);
        if (record->lost != base->lost ||
            (source->method == BY_PAGES && perf_page_lost_time(*source->pages) != base->lost))
            return false;
        for (ptrdiff_t i = source->last; i >= 0; i--)
            counts[source->first + (size_t)i] = (word64)advance(record->values[i], base->values[i]);
    }
    if (plan->terms && !terms_add_up(plan, counts, sums))
        return false;
    const word64 *gains = plan->terms ? (word64 *)sums : counts;
    for (int i = 0; i < set->entry_count; i++)
        /* The plan gives one for each event. NOLINTNEXTLINE(clang-analyzer-core.*) */
        ((word64 *)values)[i] += gains[i];
    memcpy(plan->baseline, now, plan->words * sizeof *now);
    note_new_baseline(set);
    return true;
}
