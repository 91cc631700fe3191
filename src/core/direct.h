/*
 * The short cuts for a thread that reads its own running set, when that is one group of plain
 * events: through the counters' pages, or by one read of the group. Each gives up, having changed
 * nothing, unless the group counted all the time. measure.h then does the whole job.
 */
#ifndef TALLY_CORE_DIRECT_H
#define TALLY_CORE_DIRECT_H

#include "core/eventset.h"

ALWAYS_INLINE bool may_read_pages(struct eventset *set)
{
    return LOAD_RELAXED(set->page_reader) == arch_thread();
}

ALWAYS_INLINE bool may_read_directly(struct eventset *set)
{
    return LOAD_RELAXED(set->direct_reader) == arch_thread();
}

ALWAYS_INLINE void direct_permit(struct eventset *set)
{
    void *thread = set->is_direct ? set->owner->identity : NULL;

    STORE_RELAXED(set->direct_reader, thread);
    STORE_RELAXED(set->page_reader, set->groups->has_pages ? thread : NULL);
}

ALWAYS_INLINE void direct_forbid(struct eventset *set)
{
    STORE_RELAXED(set->page_reader, NULL);
    STORE_RELAXED(set->direct_reader, NULL);
}

ALWAYS_INLINE uint64_t lost_time(const struct reading *reading)
{
    return reading->enabled - reading->running;
}

/* The mark is a lost time that no reading has, so that every short cut gives up. */
ALWAYS_INLINE void group_drop_baseline(struct group *group)
{
    group->base.enabled = UINT64_MAX;
    group->base.running = 0;
}

ALWAYS_INLINE bool group_has_baseline(const struct group *group)
{
    return group->base.enabled != UINT64_MAX;
}

/* Backwards, which spares a comparison a counter and ends with the leader's page in hand. */
ALWAYS_INLINE bool pages_count(const struct group *group, uint64_t *counts)
{
    ptrdiff_t i = group->last;

    do
        if (!perf_page_count(group->pages[i], &counts[i]))
            return false;
    while (--i >= 0);
    return true;
}

/* Ask after reading the counters, so that the answer covers them. */
ALWAYS_INLINE bool pages_missed_nothing(const struct group *group, perf_page *leader)
{
    return LIKELY(perf_page_lost_time(leader) == lost_time(&group->base));
}

ALWAYS_INLINE bool pages_read(const struct group *group, long long *values)
{
    ptrdiff_t i = group->last;
    perf_page *page;

    do {
        /* The base comes first, in case a signal handler resets the set. */
        uint64_t base = group->base.values[i], count;
        if (!perf_page_count(page = group->pages[i], &count))
            return false;
        values[i] = (long long)(count - base);
    } while (--i >= 0);
    return pages_missed_nothing(group, page);
}

ALWAYS_INLINE void pages_rebase_times(struct group *group)
{
    perf_page_stamp(group->pages[0], &group->base.enabled, &group->base.running,
                    &group->base_stamp);
}

/* After a failure the base is in pieces, and must be taken in another way. */
ALWAYS_INLINE bool pages_rebase(struct group *group)
{
    pages_rebase_times(group);
    return pages_count(group, group->base.values);
}

ALWAYS_INLINE void add_and_rebase(struct group *group, const uint64_t *counts, long long *values)
{
    int size = group->size, i = 0;

    do {
        values[i] = (long long)((uint64_t)values[i] + counts[i] - group->base.values[i]);
        group->base.values[i] = counts[i];
    } while (++i != size);
}

ALWAYS_INLINE bool pages_accum(struct group *group, long long *values)
{
    uint64_t counts[MAX_GROUP_SIZE];

    if (!pages_count(group, counts) || !pages_missed_nothing(group, group->pages[0]))
        return false;
    uint64_t lost = lost_time(&group->base);
    pages_rebase_times(group);
    /* Time lost since the counts were read belongs to the new interval. */
    group->base.enabled = group->base.running + lost;
    add_and_rebase(group, counts, values);
    return true;
}

ALWAYS_INLINE bool direct_take(const struct group *group, struct reading *now)
{
    return LIKELY(group->counters->ops->read(group->counters, now) == PAPI_OK &&
                  lost_time(now) == lost_time(&group->base));
}

ALWAYS_INLINE bool direct_read(const struct group *group, long long *values)
{
    struct reading now;

    if (!direct_take(group, &now))
        return false;
    for (int i = 0; i < group->size; i++)
        values[i] = advance(now.values[i], group->base.values[i]);
    return true;
}

/* Pages may be mapped and yet give no counter, as on arm64 with user access off. */
ALWAYS_INLINE bool read_by_short_cut(struct eventset *set, long long *values)
{
    return (may_read_pages(set) && pages_read(set->groups, values)) ||
           (may_read_directly(set) && direct_read(set->groups, values));
}

ALWAYS_INLINE int direct_rebase(struct group *group)
{
    group->base_stamp.clock.capabilities = 0;
    int status = group->counters->ops->read(group->counters, &group->base);
    if (LIKELY(status >= 0) || status == COUNTERS_NOT_YET)
        return PAPI_OK;
    group_drop_baseline(group);
    return status;
}

ALWAYS_INLINE bool direct_accum(struct group *group, long long *values)
{
    struct reading now;

    if (!direct_take(group, &now))
        return false;
    add_and_rebase(group, now.values, values);
    group->base.enabled = now.enabled;
    group->base.running = now.running;
    group->base_stamp.clock.capabilities = 0;
    return true;
}

#endif
