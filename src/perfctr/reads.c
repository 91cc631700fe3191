/* The calls that look at a virtual perfctr. All are async-signal-safe. */
#include "perfctr/results.h"
#include "perfctr/virtual.h"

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
    uint64_t enabled, running, age;
    struct perf_stamp stamp = {0};

    if (LOAD_RELAXED(self->pages.reader_with_tsc) != pctr_thread_token || !self->pages.clock)
        return false;
    perf_page_stamp(self->pages.clock, &enabled, &running, &stamp);
    if (!stamp.clock.capabilities || !perf_stamp_age(&stamp, &age))
        return false;
    *tsc = pctr_ledger_ticks(&self->counters.ledger, running + age);
    return true;
}

static int read_tsc(const struct vperfctr *self, unsigned long long *tsc)
{
    if (read_clock_page(self, tsc))
        return 0;

    bool locked = pctr_lock(pctr_of(self));
    int result = pctr_ledger_read_tsc(&self->counters.ledger, &self->counters.fds, tsc);
    pctr_unlock(pctr_of(self), locked);
    return result;
}

int vperfctr_read_state(const struct vperfctr *self, struct perfctr_sum_ctrs *sum,
                        struct vperfctr_control *control)
{
    if (!self || !sum)
        return pctr_result(-EFAULT);

    bool locked = pctr_lock(pctr_of(self));
    int result = pctr_ledger_read(&self->counters.ledger, &self->counters.fds, sum);
    if (control)
        pctr_stored_control(self, control);
    pctr_unlock(pctr_of(self), locked);
    return pctr_result(result);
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
    int result = self && slot < self->counters.ledger.slots ? vperfctr_read_ctrs(self, &sum)
                                                            : vperfctr_read_state(self, &sum, NULL);
    return result == 0 ? sum.pmc[slot] : no_count;
}

int vperfctr_is_running(const struct vperfctr *self)
{
    if (!self)
        return 0;

    const struct pctr_target *target = &self->target;
    bool locked = pctr_lock(pctr_of(self));
    bool is_running = self->is_enabled && !pctr_target_is_inherited(target) &&
                      (pctr_target_is_caller(target) || pctr_target_is_alive(target)) &&
                      (self->counters.clock.size || !pctr_counters_overflows(&self->counters));
    pctr_unlock(pctr_of(self), locked);
    return is_running;
}
