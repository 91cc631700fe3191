/*
 * The read plan, carried out by the thread that a running set counts, while no group loses time.
 * It needs no read reference. Each function returns false if it cannot give exact counts, and
 * measure.h then does the job.
 */
#ifndef TALLY_CORE_READ_QUICK_H
#define TALLY_CORE_READ_QUICK_H

#include "core/eventset.h"
#include "core/read/anchor.h"

ALWAYS_INLINE void paged_permit(struct eventset *set, void *thread)
{
    STORE_RELAXED(set->plan.reader, (uintptr_t)thread);
    STORE_RELAXED(set->plan.paged_reader, (uintptr_t)thread + set->plan.has_terms);
}

ALWAYS_INLINE void quick_permit(struct eventset *set, void *thread)
{
    if (set->plan.is_paged)
        paged_permit(set, thread);
    else if (set->plan.is_quick)
        STORE_RELAXED(set->plan.reader, (uintptr_t)thread);
}

ALWAYS_INLINE void quick_forbid(struct eventset *set)
{
    STORE_RELAXED(set->plan.paged_reader, 0);
    STORE_RELAXED(set->plan.reader, 0);
}

/* How the caller may read a set that is paged. Any other value means that it may not. */
enum { AS_MEMBERS, AS_TERMS };

ALWAYS_INLINE uintptr_t paged_access(struct eventset *set)
{
    return LOAD_RELAXED(set->plan.paged_reader) - (uintptr_t)arch_thread();
}

ALWAYS_INLINE bool is_quick_reader(struct eventset *set)
{
    return LIKELY(LOAD_RELAXED(set->plan.reader) == (uintptr_t)arch_thread());
}

/* Moves from a sum's first term to its last. `seen` gets every bit of their counts. */
ALWAYS_INLINE long long terms_sum(const struct term **term, const word64 *counts, word64 *seen)
{
    word64 sum = counts[(*term)->member] * (word64)(*term)->weight;

    *seen |= counts[(*term)->member];
    while ((*term)->role == TERM_ADDS) {
        ++*term;
        sum += counts[(*term)->member] * (word64)(*term)->weight;
        *seen |= counts[(*term)->member];
    }
    return (long long)sum;
}

/* As definition_value, which also knows what to do where this gives up on a fraction. The counts
 * need room for one more before them. */
ALWAYS_INLINE bool terms_add_up(const struct read_plan *plan, word64 *counts, long long *values)
{
    const struct term *term = plan->terms;

    counts[-1] = 1;
    for (;; term++) {
        const struct term *mark = term;
        word64 seen = 0;
        long long value;
        if (LIKELY(mark->role < TERM_MARKS_FRACTION)) {
            value = terms_sum(&term, counts, &seen);
            value = UNLIKELY(value < 0) && term->role == TERM_ENDS_COUNT ? 0 : value;
        } else if (mark->role == TERM_MARKS_END) {
            return true;
        } else {
            term++;
            value = terms_sum(&term, counts, &seen);
            long long divisor = mark->member;
            if (!divisor) {
                term++;
                divisor = terms_sum(&term, counts, &seen);
            }
            if (UNLIKELY(seen > (word64)mark->weight || value < 0 || divisor <= 0))
                return false;
            value /= divisor;
        }
        *values++ = value;
    }
}

/* Takes a snapshot. After a failure it is in pieces. */
ALWAYS_INLINE bool paged_take(const struct read_plan *plan, word64 *snapshot)
{
    return pages_take(plan->only_pages, plan->last, (struct record *)snapshot);
}

/* Stores each member's count since a snapshot. */
ALWAYS_INLINE bool paged_count(const struct read_plan *plan, const word64 *since, word64 *counts)
{
    return pages_difference(plan->only_pages, plan->last, (const struct record *)since, counts);
}

/* Stores each event's, in a set that has terms. */
ALWAYS_INLINE bool paged_derive(const struct read_plan *plan, const word64 *since,
                                long long *values)
{
    word64 room[1 + TALLY_MAX_GROUP_SIZE], *counts = room + 1;

    return paged_count(plan, since, counts) && terms_add_up(plan, counts, values);
}

/* Adds each member's to the sums, and moves the baseline. A failure changes nothing. */
ALWAYS_INLINE bool paged_accum(struct read_plan *plan, word64 *sums)
{
    struct record *base = (struct record *)plan->only_baseline;
    word64 now[TALLY_MAX_GROUP_SIZE];
    ptrdiff_t i = plan->last;
    perf_page *leader = pages_count(plan->only_pages, i, ALL_ALIKE, false, NULL, now);

    if (!leader)
        return false;
    struct perf_times times = perf_page_times(leader);
    if (times.lost != base->lost)
        return false;
    record_date(base, times);
    do {
        sums[i] += now[i] - base->values[i];
        base->values[i] = now[i];
    } while (--i >= 0);
    return true;
}

/* Three more for a set that takes one call. A backend always stores the times. */
ALWAYS_INLINE bool one_call(const struct read_plan *plan, struct tally_reading *now)
{
    struct tally_counters *counters = plan->sources->counters;

    return LIKELY(counters->ops->read(counters, now) == PAPI_OK);
}

ALWAYS_INLINE bool one_call_count(const struct read_plan *plan, const word64 *snapshot,
                                  bool accumulates, word64 *counts)
{
    struct record *since = (struct record *)snapshot;
    struct tally_reading now;

    if (!one_call(plan, &now) || now.enabled - now.running != since->lost)
        return false;
    ptrdiff_t i = plan->last;
    do {
        counts[i] =
            (accumulates ? counts[i] : 0) + (word64)advance(now.values[i], since->values[i]);
        if (accumulates)
            since->values[i] = now.values[i];
    } while (--i >= 0);
    if (accumulates) {
        since->stamp = RECORD_FRESH;
        since->running = now.running;
    } else {
        plan->sources->progress = now.running + now.values[0];
    }
    return true;
}

ALWAYS_INLINE bool one_call_rebase(struct read_plan *plan)
{
    struct record *base = (struct record *)plan->only_baseline;

    if (!one_call(plan, (struct tally_reading *)(void *)&base->spare))
        return false;
    base->lost -= base->running;
    base->stamp = RECORD_FRESH;
    return true;
}

bool quick_count_by_call(struct source *source, const struct record *since, word64 *counts);

ALWAYS_INLINE bool quick_read_inline(struct read_plan *plan, const word64 *since, long long *values)
{
    word64 room[MAX_QUICK_WORDS], *members = room + 1,
                                  *all = plan->terms ? members : (word64 *)values;
    struct source *source = plan->sources;

    do {
        struct record *record = record_of(since, source);
        word64 *counts = all + source->first;
        if (source->method == BY_CORE_TYPE ? !anchor_count(source, MIXED, true, record, counts)
            : source->method == BY_PAGES
                ? !pages_difference(source->pages, source->last, record, counts)
                : !quick_count_by_call(source, record, counts))
            return false;
    } while (++source != plan->sources_end);
    return !plan->terms || terms_add_up(plan, members, values);
}

/* What a snapshot shows of a parked set: see core/parking.h. */
enum quick_outcome { QUICK_FAILED, QUICK_TAKEN, QUICK_ADVANCED, QUICK_ON_COUNTERS, QUICK_NEVER };

/* The same for any quick set. */
enum quick_outcome quick_take_groups(struct read_plan *plan, word64 *snapshot);
bool quick_read(struct read_plan *plan, const word64 *since, long long *values);
bool quick_accum(struct eventset *set, long long *values);

/* Stores each event's count since a snapshot, if the caller may. */
ALWAYS_INLINE bool read_if_quick(struct eventset *set, const word64 *since, long long *values)
{
    uintptr_t access = paged_access(set);

    if (LIKELY(access == AS_MEMBERS))
        return paged_count(&set->plan, since, (word64 *)values);
    if (access == AS_TERMS)
        return paged_derive(&set->plan, since, values);
    if (!is_quick_reader(set))
        return false;
    return set->plan.is_one_call ? one_call_count(&set->plan, since, false, (word64 *)values)
                                 : quick_read(&set->plan, since, values);
}

ALWAYS_INLINE enum quick_outcome quick_take(struct read_plan *plan, word64 *snapshot)
{
    struct tally_reading now;

    if (!plan->is_one_call)
        return quick_take_groups(plan, snapshot);
    if (!one_call(plan, &now))
        return QUICK_FAILED;
    record_fill((struct record *)snapshot, &now, plan->last);
    return QUICK_TAKEN;
}

ALWAYS_INLINE void note_new_baseline(struct eventset *set)
{
    STORE_RELAXED(set->baselines, LOAD_RELAXED(set->baselines) + 1);
}

/* A multiplexed set's next snapshot needs the old baseline whole: see snapshot.c. */
ALWAYS_INLINE enum quick_outcome quick_rebase(struct eventset *set)
{
    if (set->plan.is_one_call) {
        const struct record *base = (struct record *)set->plan.only_baseline;
        struct source *source = set->plan.sources;
        word64 before = source->progress;
        if (!one_call_rebase(&set->plan))
            return QUICK_FAILED;
        source->progress = base->running + base->values[0];
        return source->progress != before || !source->counters->ops->enable ? QUICK_ADVANCED
                                                                            : QUICK_TAKEN;
    }
    if (set->options.multiplexes && set->plan.has_pages)
        return QUICK_FAILED;
    note_new_baseline(set);
    return quick_take_groups(&set->plan, set->plan.baseline);
}

#endif
