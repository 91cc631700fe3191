/*
 * What turns the kernel's counts into a perfctr's sums. The kernel's counts are never reset, and a
 * ledger holds no pointers, so another process can use it with copies of the descriptors.
 * Failures are -errno. All of it is async-signal-safe.
 */
#ifndef TALLY_PERFCTR_LEDGER_H
#define TALLY_PERFCTR_LEDGER_H

#include "platform/clock.h"

#include <libperfctr.h>

struct pctr_ledger {
    uint64_t offsets[PERFCTR_MAX_COUNTERS]; /* a slot's sum, less its event's count */
    uint64_t tsc_offset_ns;
    uint64_t lost_ns;    /* the group's time off the PMU that no sum includes */
    unsigned lost_slots; /* sums that are known to have a gap */
    unsigned slots;      /* those that have an event */
    unsigned leader;     /* the slot of the group's first event; the others follow cyclically */
    int mhz;
};

struct pctr_descriptors {
    int tsc; /* or -1 */
    int slots[PERFCTR_MAX_COUNTERS];
};

/* -EBUSY if a counter was ever without the PMU. */
int pctr_ledger_read(const struct pctr_ledger *ledger, const struct pctr_descriptors *fds,
                     struct perfctr_sum_ctrs *sum);
int pctr_ledger_read_tsc(const struct pctr_ledger *ledger, const struct pctr_descriptors *fds,
                         unsigned long long *tsc);

/* Zeroes the sums of the slots that have an event and no bit in preserve. They must be stopped. */
int pctr_ledger_restart(struct pctr_ledger *ledger, const struct pctr_descriptors *fds,
                        unsigned preserve);

/* Takes over the final counts, so that the events can be closed. */
void pctr_ledger_settle(struct pctr_ledger *ledger, const struct pctr_descriptors *fds);

static inline unsigned pctr_ledger_slot_of(const struct pctr_ledger *ledger, unsigned member)
{
    return (ledger->leader + member) % ledger->slots;
}

static inline unsigned long long pctr_ledger_ticks(const struct pctr_ledger *ledger,
                                                   uint64_t running_ns)
{
    int64_t ns = (int64_t)(ledger->tsc_offset_ns + running_ns);

    return (unsigned long long)rescale(ns, ledger->mhz, NS_PER_US);
}

#endif
