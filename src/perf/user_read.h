/* Reads a counter with no system call, through the page that the kernel maps for it. */
#ifndef TALLY_PERF_USER_READ_H
#define TALLY_PERF_USER_READ_H

#include "platform/arch.h"
#include "platform/perf_abi.h"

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

/*
 * On a hybrid CPU the thread may move in mid-read, and a counter that the new core lacks faults.
 * Such counters are seldom in use, so quick reads leave the guard against that out, and give up.
 */
enum core_types { ALL_ALIKE, MIXED, MIXED_WITH_GUARD };

ALWAYS_INLINE bool perf_page_count_if(perf_page *page, enum core_types cores, uint64_t *count)
{
    uint32_t sequence, counter;
    uint64_t value;

    do {
        if (UNLIKELY(!arch_page_counter(page, &sequence, &counter)))
            return false;
        if (cores == ALL_ALIKE || LIKELY(arch_every_core_has_counter(counter)))
            value = arch_read_counter(counter);
        else if (cores == MIXED || !arch_read_counter_guarded(page, sequence, counter, &value))
            return false;
        /* The offset assumes a signed counter. */
        value = arch_sign_extend(value, page->pmc_width) + (uint64_t)page->offset;
        /* A barrier that also keeps the sum here, where it needs fewer registers. */
        __asm__ volatile("" : "+r"(value) : : "memory");
    } while (UNLIKELY(page->lock != sequence));
    *count = value;
    return true;
}

/* False if the counter cannot be read this way just now. */
ALWAYS_INLINE bool perf_page_count(perf_page *page, uint64_t *count)
{
    return perf_page_count_if(page, ALL_ALIKE, count);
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
 * Nanoseconds of the page's clock, from no particular origin. The rate never changes. Arm's pages
 * allow for a counter that wraps, but the architecture gives it 40 years at the least.
 */
ALWAYS_INLINE uint64_t perf_page_scale(perf_page *page, uint64_t ticks)
{
#ifdef __SIZEOF_INT128__
    uint64_t multiplier = (uint64_t)page->time_mult << (32 - page->time_shift);

    return (uint64_t)(__extension__(unsigned __int128) ticks * multiplier >> 32);
#else
    uint64_t high = ticks >> page->time_shift, low = ticks - (high << page->time_shift);

    return high * page->time_mult + (low * page->time_mult >> page->time_shift);
#endif
}

/*
 * The times of an event that is counting. Its running time is `origin` plus the scaled ticks, which
 * is seldom asked, so the arithmetic waits. If the kernel offers no clock, the ticks are 0, and the
 * time is as old as the page.
 */
struct perf_times {
    uint64_t ticks, lost, origin;
};

ALWAYS_INLINE struct perf_times perf_page_times(perf_page *page)
{
    struct perf_times times;
    uint32_t sequence;

    do {
        sequence = perf_page_sequence(page);
        times = (struct perf_times){0, perf_page_lost_time(page), page->time_running};
        if (LIKELY(page->cap_user_time)) {
            times.origin += page->time_offset;
            times.ticks = arch_read_clock();
        }
        __asm__ volatile("" : "+r"(times.lost), "+r"(times.origin) : : "memory");
    } while (UNLIKELY(page->lock != sequence));
    return times;
}

#endif
