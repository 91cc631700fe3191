/*
 * Stops an i-mode event at its overflow, and tells whether that has happened. The kernel's record
 * of the overflow is the proof: a count can pass the period with no interrupt, and signals merge.
 * Failures are -errno. All but open and close is async-signal-safe.
 */
#ifndef TALLY_PERFCTR_TRIPWIRE_H
#define TALLY_PERFCTR_TRIPWIRE_H

#include "perf/group.h"

struct pctr_tripwire {
    perf_page *page; /* followed by a page of records; NULL if it is not open */
    size_t page_size;
    uint64_t armed_at; /* the position in the records */
    bool was_armed;
};

int pctr_tripwire_open(struct pctr_tripwire *wire, int fd);
void pctr_tripwire_close(struct pctr_tripwire *wire, bool in_forked_child);

bool pctr_tripwire_has_tripped(const struct pctr_tripwire *wire);

/* Enables the event until its next overflow. One that has tripped always begins a new period. */
int pctr_tripwire_arm(struct pctr_tripwire *wire, const struct perf_member *event, bool new_period);

#endif
