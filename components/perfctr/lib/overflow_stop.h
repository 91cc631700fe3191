/*
 * Stops an i-mode event at its overflow, and tells whether that has happened. The kernel's record
 * of the overflow is the proof: a count can pass the period with no interrupt, and signals merge.
 * Failures are -errno. All but open and close is async-signal-safe.
 */
#ifndef TALLY_PERFCTR_LIB_OVERFLOW_STOP_H
#define TALLY_PERFCTR_LIB_OVERFLOW_STOP_H

#include "perf/group.h"

struct pctr_overflow_stop {
    perf_page *page; /* followed by a page of records; NULL if it is not open */
    size_t page_size;
    uint64_t armed_at; /* the position in the records */
    bool was_armed;
};

/* The ioctl that enables an event, whose descriptor has just been checked. */
struct pctr_step {
    int fd;
    unsigned request; /* 0 if there is nothing to do */
};

/* A refresh allows one more overflow. An enable takes the 1 for a flag, and must not get it. */
ALWAYS_INLINE int pctr_step_take(struct pctr_step step)
{
    return (int)arch_syscall(SYS_ioctl, step.fd, (long)step.request,
                             step.request == PERF_EVENT_IOC_REFRESH);
}

int pctr_overflow_stop_open(struct pctr_overflow_stop *stop, int fd);
void pctr_overflow_stop_close(struct pctr_overflow_stop *stop, bool in_forked_child);

bool pctr_overflow_stop_has_fired(const struct pctr_overflow_stop *stop);

/*
 * Makes the step enable the event until its next overflow. One that has fired always begins a new
 * period.
 */
int pctr_overflow_stop_prepare(struct pctr_overflow_stop *stop, const struct perf_member *event,
                               bool new_period, struct pctr_step *step);

#endif
