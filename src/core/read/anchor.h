/*
 * An anchor is a group's last real reading, and what is known to have happened since. It spares the
 * counted thread a system call for counters that have no register to read:
 *
 * - CPU time and context switches. The kernel rewrites their page whenever it schedules the thread.
 *   Until then the clocks advance as any clock does, and the rest stands still.
 * - On a hybrid CPU, the group of the kind of core that the thread has left. It stands still until
 *   the thread is back. While the thread is there, the anchor ties the group's pages to its lost
 * time.
 *
 * Only the counted thread and its signal handlers use an anchor.
 */
#ifndef TALLY_CORE_READ_ANCHOR_H
#define TALLY_CORE_READ_ANCHOR_H

#include "core/read/source.h"

struct anchor {
    enum {
        ANCHOR_NONE,
        ANCHOR_UNPROVEN, /* one reading does not show that prctl has left the group running */
        ANCHOR_TICKING,
        ANCHOR_AT_REST,
        ANCHOR_ON_PAGES,
    } state;
    unsigned version; /* it tells that a signal handler renewed the anchor in mid-use */
    bool is_being_renewed;
    perf_page *guard;
    uint32_t sequence; /* of the guard, during the reading */
    uint32_t clocks;   /* a bit for each member that is one */
    int64_t taken_ns;
    word64 shown; /* the highest running time that was handed out */
    word64 idle;  /* the leader's page's own lost time, during the reading */
    /* For a group that takes turns: what its kind's clock has gained on it, less its lost time. */
    word64 clock_bias;
    bool has_clock_bias;
    word64 lost, running, values[];
};

/* As the component's read. */
int anchor_read(const struct source *source, struct tally_reading *reading);

/* For a group that was disabled. */
static inline void anchor_forget(struct anchor *anchor)
{
    if (!anchor)
        return;
    anchor->state = ANCHOR_NONE;
    anchor->has_clock_bias = false;
}

/*
 * For BY_CORE_TYPE, with no system call. It either fills a whole record, or stores the counts since
 * one if no time was lost. False if it takes a real reading.
 */
ALWAYS_INLINE bool anchor_count(const struct source *source, enum core_types cores, bool subtracts,
                                struct record *record, word64 *values)
{
    const struct anchor *anchor = source->anchor;
    unsigned version = anchor->version;
    ptrdiff_t i = source->last;

    COMPILER_BARRIER();
    if (anchor->state == ANCHOR_ON_PAGES) {
        if (!subtracts)
            record_date(record, perf_page_times(*source->pages));
        perf_page *leader = pages_count(source->pages, i, cores, subtracts, record, values);
        if (UNLIKELY(!leader || perf_page_lost_time(leader) != anchor->idle))
            return false;
    } else if (anchor->state == ANCHOR_AT_REST && anchor->guard->lock == anchor->sequence) {
        do {
            values[i] = anchor->values[i] - (subtracts ? record->values[i] : 0);
            COMPILER_BARRIER();
        } while (--i >= 0);
        if (!subtracts) {
            record->stamp = RECORD_FRESH;
            record->running = anchor->running;
        }
    } else {
        return false;
    }
    if (!subtracts)
        record->lost = anchor->lost;
    else if (UNLIKELY(record->lost != anchor->lost))
        return false;
    COMPILER_BARRIER();
    return LIKELY(anchor->version == version);
}

#endif
