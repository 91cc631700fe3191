/* The calls that look at a virtual perfctr. All are async-signal-safe. */
#include "base/racy.h"
#include "platform/signals.h"
#include "results.h"
#include "virtual.h"

static const unsigned long long no_count = ~0ULL;

/* There must be at least one slot. */
ALWAYS_INLINE bool read_slot_pages(const struct pctr_pages *pages, unsigned long long *sums)
{
    const struct pctr_slot_page *slot = pages->slots;
    perf_page *page = slot->page;

    do {
        uint64_t count;
        if (UNLIKELY(!perf_page_count(page, &count)))
            return false;
        *sums++ = count + slot->offset;
        page = (++slot)->page;
    } while (page);
    return perf_page_lost_time(pages->leader) == pages->lost_ns;
}

static bool read_clock_page(const struct vperfctr *self, unsigned long long *tsc)
{
    if (LOAD_RELAXED(self->pages.reader_with_tsc) != pctr_thread_token || !self->pages.clock)
        return false;
    struct perf_times times = perf_page_times(self->pages.clock);
    if (!times.ticks)
        return false;
    *tsc = pctr_offsets_ticks(&self->counters.offsets,
                              times.origin + perf_page_scale(self->pages.clock, times.ticks));
    return true;
}

/* Only the TSC if there is no sum. */
static int read_offsets(const struct vperfctr *self, struct perfctr_sum_ctrs *sum,
                        unsigned long long *tsc)
{
    const struct pctr_counters *counters = &self->counters;

    return sum ? pctr_offsets_read(&counters->offsets, &counters->events, sum)
               : pctr_offsets_read_tsc(&counters->offsets, &counters->events, tsc);
}

/*
 * Spares the counted thread the two system calls that go with the lock. As with the pages, nobody
 * closes the events under it. False if the read must be made again with the lock.
 */
static bool read_without_lock(const struct vperfctr *self, struct perfctr_sum_ctrs *sum,
                              unsigned long long *tsc)
{
    unsigned stops = self->stops;

    if (!pctr_target_is_caller(&self->target) || self->lock_holder)
        return false;
    RACY_READS_BEGIN();
    bool is_read = read_offsets(self, sum, tsc) == 0 && !pctr_counters_overflows(&self->counters);
    RACY_READS_END();
    atomic_thread_fence(memory_order_acquire);
    return is_read && LOAD_RELAXED(self->stops) == stops;
}

static int read_events(const struct vperfctr *self, struct perfctr_sum_ctrs *sum,
                       unsigned long long *tsc, struct vperfctr_control *control)
{
    sigset_t mask;

    if (!control && read_without_lock(self, sum, tsc))
        return 0;
    signals_block(&mask);
    bool locked = pctr_lock(pctr_of(self));
    int result = read_offsets(self, sum, tsc);
    if (result == 0 && sum && pctr_is_stalled(self, &mask))
        result = -EBUSY;
    if (control)
        pctr_stored_control(self, control);
    pctr_unlock(pctr_of(self), locked);
    signals_restore(&mask);
    return result;
}

static int read_tsc(const struct vperfctr *self, unsigned long long *tsc)
{
    return read_clock_page(self, tsc) ? 0 : read_events(self, NULL, tsc, NULL);
}

int vperfctr_read_state(const struct vperfctr *self, struct perfctr_sum_ctrs *sum,
                        struct vperfctr_control *control)
{
    return pctr_result(self && sum ? read_events(self, sum, &sum->tsc, control) : -EFAULT);
}

static NOINLINE int read_otherwise(const struct vperfctr *self, struct perfctr_sum_ctrs *sum)
{
    if (self && sum && LOAD_RELAXED(self->pages.reader_with_tsc) == pctr_thread_token &&
        (!self->pages.slots[0].page || read_slot_pages(&self->pages, sum->pmc)))
        return pctr_result(read_tsc(self, &sum->tsc));
    return vperfctr_read_state(self, sum, NULL);
}

int vperfctr_read_ctrs(const struct vperfctr *self, struct perfctr_sum_ctrs *sum)
{
    if (LIKELY(self) && LIKELY(sum) &&
        LIKELY(LOAD_RELAXED(self->pages.reader_without_tsc) == pctr_thread_token) &&
        LIKELY(read_slot_pages(&self->pages, sum->pmc)))
        return 0;
    return read_otherwise(self, sum);
}

unsigned long long vperfctr_read_tsc(const struct vperfctr *self)
{
    unsigned long long tsc = no_count;

    return pctr_result(self ? read_tsc(self, &tsc) : -EFAULT) == 0 ? tsc : no_count;
}

unsigned long long vperfctr_read_pmc(const struct vperfctr *self, unsigned slot)
{
    struct perfctr_sum_ctrs sum = {0};

    if (slot >= PERFCTR_MAX_COUNTERS) {
        errno = EINVAL;
        return no_count;
    }
    /* The pages do not have the sums that earlier controls left in other slots. */
    int result = self && slot < self->counters.offsets.slots
                     ? vperfctr_read_ctrs(self, &sum)
                     : vperfctr_read_state(self, &sum, NULL);
    return result == 0 ? sum.pmc[slot] : no_count;
}

int vperfctr_is_running(const struct vperfctr *self)
{
    if (!self)
        return 0;

    const struct pctr_target *target = &self->target;
    sigset_t mask;
    signals_block(&mask);
    bool locked = pctr_lock(pctr_of(self));
    bool is_running =
        self->is_enabled && !pctr_target_is_inherited(target) &&
        (pctr_target_is_caller(target) || pctr_target_is_alive(target)) &&
        (self->counters.events.clock.size || !pctr_counters_overflows(&self->counters));
    pctr_unlock(pctr_of(self), locked);
    signals_restore(&mask);
    return is_running;
}
