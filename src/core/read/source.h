/*
 * A source is one group as the read plan sees it. A snapshot is a record of each source, one after
 * another: where its counters stood at some moment. Every value that Tally gives is the difference
 * between two snapshots.
 */
#ifndef TALLY_CORE_READ_SOURCE_H
#define TALLY_CORE_READ_SOURCE_H

#include "core/registry/component.h"

/* A snapshot is an array of these. It may stand for the long long of a caller's values. */
typedef unsigned long long word64;

enum record_state {
    RECORD_UNDATED, /* from pages that have no clock, so `running` is that of their last change */
    RECORD_FRESH,
    RECORD_STALE,   /* it may be behind, as when the target is gone */
    RECORD_NOT_YET, /* nothing publishes the event, but the values serve as a baseline */
    RECORD_FAILED,
};

struct record {
    word64 stamp;   /* a state or, if it is beyond them, the ticks of struct perf_times */
    word64 spare;   /* from here on, it is laid out as a struct tally_reading */
    word64 lost;    /* enabled minus running time. It stands still while the group counts */
    word64 running; /* with ticks, its origin */
    word64 values[];
};

enum { RECORD_HEAD = sizeof(struct record) / sizeof(word64) };

/* How the counted thread reads a group. Any other thread calls the component. */
enum method {
    BY_PAGES,     /* with rdpmc or mrs, as the counters' pages direct */
    BY_CORE_TYPE, /* the same while it is on that kind of core, and else from its anchor */
    BY_CALL,      /* the component's read, for which an anchor may stand in */
};

struct source {
    enum method method;
    int group;      /* its index in the set */
    ptrdiff_t last; /* the index of its last member */
    size_t first;   /* how many members the groups before it have */
    size_t offset;  /* of its record in a snapshot */
    perf_page **pages;
    struct tally_counters *counters;
    struct anchor *anchor; /* or NULL */
    word64 progress;       /* of its latest quick reading by a call; see core/parking.h */
};

ALWAYS_INLINE struct record *record_of(const word64 *snapshot, const struct source *source)
{
    return (struct record *)(snapshot + source->offset);
}

static inline enum record_state record_state(const struct record *record)
{
    return record->stamp > RECORD_FAILED ? RECORD_FRESH : (enum record_state)record->stamp;
}

static inline word64 record_running(const struct record *record, const struct source *source)
{
    return record->running +
           (record->stamp > RECORD_FAILED ? perf_page_scale(*source->pages, record->stamp) : 0);
}

/* No real record has that lost time, so a quick read needs no other check. */
ALWAYS_INLINE void record_fail(struct record *record)
{
    record->stamp = RECORD_FAILED;
    record->lost = UINT64_MAX;
}

/*
 * Stores each counter's value, less its value `since` if that is to be subtracted. Returns the
 * leader's page, or NULL if the group has no counters just now. Going backwards spares a
 * comparison.
 */
ALWAYS_INLINE perf_page *pages_count(perf_page *const *pages, ptrdiff_t last, enum core_types cores,
                                     bool subtracts, const struct record *since, word64 *values)
{
    const word64 *bases = subtracts ? arch_array(since->values) : NULL;
    perf_page *page;

    pages = arch_array(pages);
    do {
        /* It comes first, in case a signal handler resets the set. */
        word64 base = subtracts ? bases[last] : 0;
        uint64_t count;
        if (!perf_page_count_if(page = pages[last], cores, &count))
            return NULL;
        values[last] = count - base;
    } while (--last >= 0);
    return page;
}

ALWAYS_INLINE void record_date(struct record *record, struct perf_times times)
{
    record->stamp = times.ticks;
    record->lost = times.lost;
    record->running = times.origin;
}

/* The times come first, so that a baseline counts little of the library. */
ALWAYS_INLINE bool pages_take(perf_page *const *pages, ptrdiff_t last, struct record *record)
{
    record_date(record, perf_page_times(*pages));
    return pages_count(pages, last, ALL_ALIKE, false, NULL, record->values);
}

/* False unless the group has counted all the time since. That is asked last, to cover the counts.
 */
ALWAYS_INLINE bool pages_difference(perf_page *const *pages, ptrdiff_t last,
                                    const struct record *since, word64 *counts)
{
    perf_page *leader = pages_count(pages, last, ALL_ALIKE, true, since, counts);

    return LIKELY(leader && perf_page_lost_time(leader) == since->lost);
}

ALWAYS_INLINE void record_fill(struct record *record, const struct tally_reading *reading,
                               ptrdiff_t last)
{
    record->stamp = RECORD_FRESH;
    record->lost = reading->enabled - reading->running;
    record->running = reading->running;
    do {
        record->values[last] = reading->values[last];
        /* Or the compiler would call memcpy for two or three words. */
        COMPILER_BARRIER();
    } while (--last >= 0);
}

#endif
