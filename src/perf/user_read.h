/* Reads a counter with no system call, through the page that the kernel maps for it. */
#ifndef TALLY_PERF_USER_READ_H
#define TALLY_PERF_USER_READ_H

#include "platform/arch.h"

#include <linux/perf_event.h>

/*
 * The kernel rewrites the page whenever it schedules the event, so nothing in it may be cached.
 * It does so on the reader's own CPU, so that the order of volatile accesses is barrier enough.
 * Only the measured thread may read through it: another would get its own CPU's counter.
 */
typedef const volatile struct perf_event_mmap_page perf_page;

/* False if the counter cannot be read this way just now. */
ALWAYS_INLINE bool perf_page_count(perf_page *page, uint64_t *count)
{
    uint32_t sequence;

    do {
        sequence = page->lock;
        uint32_t counter = page->index - 1;
        if (UNLIKELY(!arch_has_counter(counter) || !page->cap_user_rdpmc))
            return false;
        uint64_t raw = arch_read_counter(counter);
        /* The offset assumes a signed counter. */
        unsigned unused_bits = -(unsigned)page->pmc_width & 63;
        *count = (uint64_t)((int64_t)(raw << unused_bits) >> unused_bits) + (uint64_t)page->offset;
    } while (UNLIKELY(page->lock != sequence));
    return true;
}

/*
 * For how long the event has wanted a counter and had none. This stands still while it counts, so
 * it needs no clock. A torn pair gives a wrong number, never an earlier one: use it to compare.
 */
ALWAYS_INLINE uint64_t perf_page_lost_time(perf_page *page)
{
    return page->time_enabled - page->time_running;
}

ALWAYS_INLINE uint64_t perf_page_age(perf_page *page)
{
    uint64_t ticks = arch_read_clock();
    unsigned shift = page->time_shift;
    uint64_t multiplier = page->time_mult;

    if (page->cap_user_time_short) {
        uint64_t origin = page->time_cycles;
        ticks = origin + ((ticks - origin) & page->time_mask);
    }
    /* In two halves, since the whole product needs more than 64 bits. */
    uint64_t high = ticks >> shift, low = ticks - (high << shift);
    return page->time_offset + high * multiplier + (low * multiplier >> shift);
}

/*
 * The times of an event that is counting. Returns false if the kernel offers no clock: both are
 * then as old as the page, and only their difference is right.
 */
ALWAYS_INLINE bool perf_page_times(perf_page *page, uint64_t *enabled, uint64_t *running)
{
    uint32_t sequence;
    bool has_clock;

    do {
        sequence = page->lock;
        has_clock = page->cap_user_time;
        uint64_t age = has_clock ? perf_page_age(page) : 0;
        *enabled = page->time_enabled + age;
        *running = page->time_running + age;
    } while (UNLIKELY(page->lock != sequence));
    return has_clock;
}

#endif
