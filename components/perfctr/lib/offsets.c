#include "offsets.h"

struct counts {
    uint64_t slots[PERFCTR_MAX_COUNTERS];
    uint64_t lost_ns;
};

/*
 * The kernel breaks a group up when it removes it at an exec. Each member then answers for those
 * that are left with it.
 */
static int read_in_pieces(const struct perf_group *group, struct tally_reading *whole)
{
    for (int member = 0; member < group->size;) {
        const struct perf_member *first = &group->members[member];
        struct tally_reading piece = {0};
        long length =
            perf_fd_is(first->fd, first->id) ? own_read(first->fd, &piece, sizeof piece) : -EBADF;
        if (length < 0 || piece.size == 0)
            return length < 0 ? (int)length : -EIO;
        if (member == 0)
            *whole = piece;
        for (unsigned i = 0; i < piece.size && member < group->size; i++, member++) {
            /* One that was closed has left too, and the next one's count stands in its place. */
            if (!perf_fd_is(group->members[member].fd, group->members[member].id))
                return -EBADF;
            whole->values[member] = piece.values[i];
        }
    }
    return 0;
}

static int read_counts(const struct pctr_offsets *offsets, const struct pctr_events *events,
                       struct counts *counts)
{
    /* The static analyser cannot see the system call fill it. */
    struct tally_reading reading = {0};

    *counts = (struct counts){.lost_ns = offsets->lost_ns};
    if (!offsets->slots)
        return 0;
    int result = perf_group_read(&events->slots, &reading);
    if (result == -EBADF)
        result = read_in_pieces(&events->slots, &reading);
    if (result < 0)
        return result;
    counts->lost_ns = reading.enabled - reading.running;
    for (unsigned member = 0; member < offsets->slots; member++)
        counts->slots[pctr_offsets_slot_of(offsets, member)] = reading.values[member];
    return 0;
}

/* The time for which the clock ran, which unlike its count can be had from its page too. */
static int read_clock(const struct pctr_events *events, uint64_t *running_ns)
{
    struct tally_reading reading = {0};
    int result = events->clock.size ? perf_group_read(&events->clock, &reading) : 0;

    *running_ns = reading.running;
    return result;
}

static unsigned slots_in_use(const struct pctr_offsets *offsets)
{
    return (1U << offsets->slots) - 1;
}

int pctr_offsets_read(const struct pctr_offsets *offsets, const struct pctr_events *events,
                      struct perfctr_sum_ctrs *sum)
{
    struct counts counts;
    int result = read_counts(offsets, events, &counts);

    if (result < 0)
        return result;
    if (offsets->lost_slots || counts.lost_ns != offsets->lost_ns)
        return -EBUSY;
    for (int slot = 0; slot < PERFCTR_MAX_COUNTERS; slot++)
        sum->pmc[slot] = offsets->of_slots[slot] + counts.slots[slot];
    return pctr_offsets_read_tsc(offsets, events, &sum->tsc);
}

int pctr_offsets_read_tsc(const struct pctr_offsets *offsets, const struct pctr_events *events,
                          unsigned long long *tsc)
{
    uint64_t running_ns;
    int result = offsets->is_tsc_lost ? -EBUSY : read_clock(events, &running_ns);

    if (result == 0)
        *tsc = pctr_offsets_ticks(offsets, running_ns);
    return result;
}

void pctr_offsets_spoil(struct pctr_offsets *offsets)
{
    offsets->lost_slots |= slots_in_use(offsets);
}

int pctr_offsets_restart(struct pctr_offsets *offsets, const struct pctr_events *events,
                         unsigned preserve)
{
    unsigned zeroed = slots_in_use(offsets) & ~preserve;
    struct counts counts;

    if (zeroed) {
        int result = read_counts(offsets, events, &counts);
        if (result < 0)
            return result;
        if (counts.lost_ns != offsets->lost_ns)
            pctr_offsets_spoil(offsets);
        offsets->lost_ns = counts.lost_ns;
        for (unsigned slot = 0; slot < offsets->slots; slot++)
            if (zeroed >> slot & 1)
                offsets->of_slots[slot] = -counts.slots[slot];
    }
    /* A spoilt sum that the control leaves out is dropped, so as not to spoil every read. */
    for (unsigned slot = offsets->slots; offsets->lost_slots >> slot; slot++)
        if (offsets->lost_slots >> slot & 1)
            offsets->of_slots[slot] = 0;
    offsets->lost_slots &= slots_in_use(offsets) & preserve;
    return 0;
}

void pctr_offsets_settle(struct pctr_offsets *offsets, const struct pctr_events *events)
{
    struct counts counts;
    uint64_t running_ns;

    if (read_counts(offsets, events, &counts) < 0 || counts.lost_ns != offsets->lost_ns)
        pctr_offsets_spoil(offsets);
    for (unsigned slot = 0; slot < offsets->slots; slot++)
        offsets->of_slots[slot] += counts.slots[slot];
    if (read_clock(events, &running_ns) == 0)
        offsets->tsc_offset_ns += running_ns;
    else
        offsets->is_tsc_lost = true;
    offsets->lost_ns = 0;
    offsets->slots = 0;
}
