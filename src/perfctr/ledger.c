#include "perfctr/ledger.h"

#include "perf/group.h"

struct counts {
    uint64_t slots[PERFCTR_MAX_COUNTERS];
    uint64_t lost_ns;
};

static int read_group(int fd, struct reading *reading)
{
    struct perf_group group = {.leader = fd};

    /* The static analyser cannot see the system call fill it. */
    *reading = (struct reading){0};
    return perf_group_read(&group, reading);
}

static int read_counts(const struct pctr_ledger *ledger, const struct pctr_descriptors *fds,
                       struct counts *counts)
{
    struct reading reading;

    *counts = (struct counts){.lost_ns = ledger->lost_ns};
    /* One read does, unless the kernel broke the group up when it removed it at an exec. */
    for (unsigned member = 0; member < ledger->slots;) {
        int result = read_group(fds->slots[pctr_ledger_slot_of(ledger, member)], &reading);
        if (result < 0 || reading.size == 0)
            return result < 0 ? result : -EIO;
        if (member == 0)
            counts->lost_ns = reading.enabled - reading.running;
        for (unsigned i = 0; i < reading.size && member < ledger->slots; i++)
            counts->slots[pctr_ledger_slot_of(ledger, member++)] = reading.values[i];
    }
    return 0;
}

/* The time for which the clock ran, which unlike its count can be had from its page too. */
static int read_clock(const struct pctr_descriptors *fds, uint64_t *running_ns)
{
    struct reading reading = {0};
    int result = fds->tsc < 0 ? 0 : read_group(fds->tsc, &reading);

    *running_ns = reading.running;
    return result;
}

static unsigned slots_in_use(const struct pctr_ledger *ledger)
{
    return (1U << ledger->slots) - 1;
}

int pctr_ledger_read(const struct pctr_ledger *ledger, const struct pctr_descriptors *fds,
                     struct perfctr_sum_ctrs *sum)
{
    struct counts counts;
    int result = read_counts(ledger, fds, &counts);

    if (result < 0)
        return result;
    if (ledger->lost_slots || counts.lost_ns != ledger->lost_ns)
        return -EBUSY;
    for (int slot = 0; slot < PERFCTR_MAX_COUNTERS; slot++)
        sum->pmc[slot] = ledger->offsets[slot] + counts.slots[slot];
    return pctr_ledger_read_tsc(ledger, fds, &sum->tsc);
}

int pctr_ledger_read_tsc(const struct pctr_ledger *ledger, const struct pctr_descriptors *fds,
                         unsigned long long *tsc)
{
    uint64_t running_ns;
    int result = read_clock(fds, &running_ns);

    if (result == 0)
        *tsc = pctr_ledger_ticks(ledger, running_ns);
    return result;
}

int pctr_ledger_restart(struct pctr_ledger *ledger, const struct pctr_descriptors *fds,
                        unsigned preserve)
{
    unsigned zeroed = slots_in_use(ledger) & ~preserve;
    struct counts counts;

    if (zeroed) {
        int result = read_counts(ledger, fds, &counts);
        if (result < 0)
            return result;
        if (counts.lost_ns != ledger->lost_ns)
            ledger->lost_slots |= slots_in_use(ledger);
        ledger->lost_ns = counts.lost_ns;
        for (unsigned slot = 0; slot < ledger->slots; slot++)
            if (zeroed >> slot & 1)
                ledger->offsets[slot] = -counts.slots[slot];
    }
    /* A spoilt sum that the control leaves out is dropped, so as not to spoil every read. */
    for (unsigned slot = ledger->slots; ledger->lost_slots >> slot; slot++)
        if (ledger->lost_slots >> slot & 1)
            ledger->offsets[slot] = 0;
    ledger->lost_slots &= slots_in_use(ledger) & preserve;
    return 0;
}

void pctr_ledger_settle(struct pctr_ledger *ledger, const struct pctr_descriptors *fds)
{
    struct counts counts;
    uint64_t running_ns;

    if (read_counts(ledger, fds, &counts) < 0 || counts.lost_ns != ledger->lost_ns)
        ledger->lost_slots |= slots_in_use(ledger);
    for (unsigned slot = 0; slot < ledger->slots; slot++)
        ledger->offsets[slot] += counts.slots[slot];
    if (read_clock(fds, &running_ns) == 0)
        ledger->tsc_offset_ns += running_ns;
    ledger->lost_ns = 0;
    ledger->slots = 0;
}
