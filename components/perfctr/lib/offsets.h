/*
 * What turns the kernel's counts into a perfctr's sums. The kernel's counts are never reset, and
 * the offsets hold no pointers, so another process can use it with copies of the descriptors.
 * Failures are -errno. All of it is async-signal-safe.
 */
#ifndef TALLY_PERFCTR_LIB_OFFSETS_H
#define TALLY_PERFCTR_LIB_OFFSETS_H

#include "perf/group.h"
#include "platform/clock.h"

#include <libperfctr.h>

struct pctr_offsets {
    uint64_t of_slots[PERFCTR_MAX_COUNTERS]; /* a slot's sum, less its event's count */
    uint64_t tsc_offset_ns;
    uint64_t lost_ns;     /* the group's time off the PMU that no sum includes */
    unsigned lost_slots;  /* sums that are known to have a gap */
    unsigned slots;       /* those that have an event */
    unsigned leader;      /* the slot of the group's first event; the others follow cyclically */
    unsigned is_tsc_lost; /* its event could not be read when it was closed */
    int mhz;
};

struct pctr_events {
    /* The first i-mode slot leads, so that its overflow stops all slots at once. */
    struct perf_group slots;
    struct perf_group clock; /* the TSC, apart, since it runs on after an overflow */
};

/* -EBUSY if a sum has a gap, and -EBADF if the program has closed an event's descriptor. */
int pctr_offsets_read(const struct pctr_offsets *offsets, const struct pctr_events *events,
                      struct perfctr_sum_ctrs *sum);
int pctr_offsets_read_tsc(const struct pctr_offsets *offsets, const struct pctr_events *events,
                          unsigned long long *tsc);

/* Zeroes the sums of the slots that have an event and no bit in preserve. They must be stopped. */
int pctr_offsets_restart(struct pctr_offsets *offsets, const struct pctr_events *events,
                         unsigned preserve);

/* Notes that the slots which have an event missed some of what they should have counted. */
void pctr_offsets_spoil(struct pctr_offsets *offsets);

/* Takes over the final counts, so that the events can be closed. */
void pctr_offsets_settle(struct pctr_offsets *offsets, const struct pctr_events *events);

static inline unsigned pctr_offsets_slot_of(const struct pctr_offsets *offsets, unsigned member)
{
    return (offsets->leader + member) % offsets->slots;
}

static inline unsigned long long pctr_offsets_ticks(const struct pctr_offsets *offsets,
                                                    uint64_t running_ns)
{
    int64_t ns = (int64_t)(offsets->tsc_offset_ns + running_ns);

    return (unsigned long long)rescale(ns, offsets->mhz, NS_PER_US);
}

#endif
