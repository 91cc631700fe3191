/* Reads a counter with no system call, through the page that the kernel maps for it. */
#ifndef TALLY_PERF_USER_READ_H
#define TALLY_PERF_USER_READ_H

#include "platform/arch.h"

#include <linux/perf_event.h>
#include <stddef.h>
#include <string.h>

/*
 * The kernel rewrites the page whenever it schedules the event, so nothing in it may be cached.
 * It does so on the reader's own CPU, so that compiler barriers are enough.
 * Only the measured thread may read through it: another would get its own CPU's counter.
 */
typedef const struct perf_event_mmap_page perf_page;

ALWAYS_INLINE uint32_t perf_page_sequence(perf_page *page)
{
    COMPILER_BARRIER();
    uint32_t sequence = page->lock;
    COMPILER_BARRIER();
    return sequence;
}

/* False if the counter cannot be read this way just now. */
ALWAYS_INLINE bool perf_page_count(perf_page *page, uint64_t *count)
{
    uint32_t sequence;
    uint64_t raw, offset;
    unsigned width;

    do {
        uint32_t counter = arch_page_index(page, &sequence) - 1;
        if (UNLIKELY(!arch_has_counter(counter)))
            return false;
        raw = arch_read_counter(counter);
        width = page->pmc_width;
        offset = (uint64_t)page->offset;
    } while (UNLIKELY(perf_page_sequence(page) != sequence));
    /* The offset assumes a signed counter. */
    *count = (uint64_t)((int64_t)(raw << (64 - width)) >> (64 - width)) + offset;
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

/*
 * All it takes to tell later how old a page's times were at some moment. That is rarely asked, so
 * the arithmetic waits. One with no capabilities stands for times that were up to date.
 */
struct perf_stamp {
    struct {
        uint64_t capabilities;
        uint16_t unused, shift;
        uint32_t multiplier;
        uint64_t offset;
    } clock;
    uint64_t ticks, short_origin, short_mask;
};

/* The times of an event that is counting, as old as the page is. */
ALWAYS_INLINE void perf_page_stamp(perf_page *page, uint64_t *enabled, uint64_t *running,
                                   struct perf_stamp *stamp)
{
    uint32_t sequence;

    do {
        sequence = perf_page_sequence(page);
        memcpy(&stamp->clock, (const char *)page + offsetof(perf_page, capabilities),
               sizeof stamp->clock);
        uint64_t origin = page->time_cycles, mask = page->time_mask;
        uint64_t time_enabled = page->time_enabled, time_running = page->time_running;
        stamp->short_origin = origin;
        stamp->short_mask = mask;
        *enabled = time_enabled;
        *running = time_running;
        if (LIKELY(page->cap_user_time))
            stamp->ticks = arch_read_clock();
    } while (UNLIKELY(perf_page_sequence(page) != sequence));
}

/* What to add to both times. False if the kernel offers no clock: only their difference is right.
 */
static inline bool perf_stamp_age(const struct perf_stamp *stamp, uint64_t *age)
{
    struct perf_event_mmap_page flags;
    uint64_t ticks = stamp->ticks, multiplier = stamp->clock.multiplier;
    unsigned shift = stamp->clock.shift;

    flags.capabilities = stamp->clock.capabilities;
    *age = 0;
    if (!flags.cap_user_time)
        return !flags.capabilities;
    if (flags.cap_user_time_short)
        ticks = stamp->short_origin + ((ticks - stamp->short_origin) & stamp->short_mask);
    /* In two halves, since the whole product needs more than 64 bits. */
    uint64_t high = ticks >> shift, low = ticks - (high << shift);
    *age = stamp->clock.offset + high * multiplier + (low * multiplier >> shift);
    return true;
}

#endif
