#include "core/overflow/exclusion.h"

#include "core/overflow/counters.h"
#include "core/read/snapshot.h"

#include <string.h>

static bool count_pages(const struct source *source, word64 *values)
{
    if (source->method == BY_CORE_TYPE && source->pages)
        return pages_count(source->pages, source->last, MIXED_WITH_GUARD, false, NULL, values);
    return source->method == BY_PAGES &&
           pages_count(source->pages, source->last, ALL_ALIKE, false, NULL, values);
}

static size_t record_size(const struct source *source)
{
    return sizeof(struct record) + (size_t)(source->last + 1) * sizeof(word64);
}

/* Pages are quick to read, so they come first here and last below, and take in all the rest. */
void exclusion_begin(struct eventset *set)
{
    word64 room[RECORD_HEAD + TALLY_MAX_GROUP_SIZE];
    struct record *now = (struct record *)room;

    for (const struct source *source = set->plan.sources; source != set->plan.sources_end;
         source++) {
        struct record *kept = record_of(set->at_pause, source);
        kept->stamp = count_pages(source, kept->values) ? RECORD_FRESH : RECORD_FAILED;
    }
    overflow_counters_disable(set);
    set->pause.baselines = set->baselines;
    for (const struct source *source = set->plan.sources; source != set->plan.sources_end;
         source++) {
        struct record *kept = record_of(set->at_pause, source);
        if (set->groups[source->group].component != 0 || record_read(source, now) != PAPI_OK)
            record_fail(kept);
        else
            memcpy(kept, now, kept->stamp == RECORD_FRESH ? sizeof *now : record_size(source));
    }
}

static void leave_out(const struct source *source, struct record *base, const word64 *from,
                      const word64 *to)
{
    for (ptrdiff_t i = 0; i <= source->last; i++)
        base->values[i] += to[i] - from[i];
}

void exclusion_end(struct eventset *set)
{
    word64 room[RECORD_HEAD + TALLY_MAX_GROUP_SIZE];
    struct record *now = (struct record *)room;

    for (const struct source *source = set->plan.sources; source != set->plan.sources_end;
         source++) {
        struct record *then = record_of(set->at_pause, source),
                      *base = record_of(set->plan.baseline, source);
        if (then->stamp != RECORD_FRESH || base->stamp == RECORD_FAILED ||
            record_read(source, now) != PAPI_OK) {
            record_fail(then);
            continue;
        }
        /* A callback may have reset the set. */
        if (set->pause.baselines != set->baselines) {
            memcpy(base, now, record_size(source));
        } else {
            base->lost += now->lost - then->lost;
            base->running += now->running - then->running;
            leave_out(source, base, then->values, now->values);
        }
        memcpy(then, now, record_size(source));
    }
    overflow_counters_enable(set);
    for (const struct source *source = set->plan.sources; source != set->plan.sources_end;
         source++) {
        const struct record *then = record_of(set->at_pause, source);
        if (then->stamp == RECORD_FRESH && count_pages(source, now->values))
            leave_out(source, record_of(set->plan.baseline, source), then->values, now->values);
    }
}
