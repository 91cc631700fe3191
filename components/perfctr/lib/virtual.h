/* A virtual perfctr, of the calling thread or a remote one. Failures are -errno. */
#ifndef TALLY_PERFCTR_LIB_VIRTUAL_H
#define TALLY_PERFCTR_LIB_VIRTUAL_H

#include "counters.h"
#include "state_socket.h"
#include "target.h"

/* All that a read in user space needs, in the order in which it needs it. */
struct pctr_pages {
    /* The token of the thread that may use the pages just now, by whether the TSC is on. */
    _Atomic uint64_t reader_without_tsc, reader_with_tsc;
    perf_page *leader;
    uint64_t lost_ns;
    struct pctr_slot_page {
        perf_page *page; /* NULL ends the list */
        uint64_t offset;
    } slots[PERFCTR_MAX_COUNTERS + 1];
    perf_page *clock;
};

struct vperfctr {
    struct pctr_pages pages;
    struct pctr_target target;
    struct pctr_counters counters;
    struct pctr_socket state_socket;
    _Atomic(void *) lock_holder;
    struct vperfctr_control idle_control; /* what reads back while nothing is enabled */
    bool is_enabled;                      /* counters.opened is the control in force */
    bool is_extra, is_unlinked;
    unsigned announced; /* overflows whose signal the relay has sent */
    int carrier;        /* the signal by which the kernel calls the relay, or 0 */
    atomic_uint stops;  /* tells a start, or a read with no lock, that a control came between */

    /* For the registry. */
    int references;
    struct vperfctr *next;
};

/* The handle of a remote perfctr is the same object under another type. */
static inline struct vperfctr *pctr_of(const void *handle)
{
    return (struct vperfctr *)handle;
}

int pctr_create(pid_t tid, bool is_extra, struct vperfctr **created);
void pctr_destroy(struct vperfctr *perfctr);

/*
 * Excludes other threads. Signals must be blocked: the handlers of two holders could otherwise each
 * wait for the other's lock. A forked child, which changes nothing, passes and gets false. Give the
 * result to pctr_unlock.
 */
bool pctr_lock(struct vperfctr *perfctr);
void pctr_unlock(struct vperfctr *perfctr, bool was_taken);

/* Whether the caller may control the perfctr just now. */
int pctr_check_control(const struct vperfctr *perfctr);

/*
 * What is left of a control or a resume once the lock and the signals are given back. Whatever
 * runs after it counts toward the period, and a short one must have room for the program.
 */
struct pctr_launch {
    struct pctr_step step;
    unsigned stops;
};

COLD int pctr_mend_launch(struct vperfctr *perfctr, int result);

/* Signals that were held back arrive just before this, and their handlers may stop the perfctr.
 * The result has the interface's form, 0 or -1 with errno, so that nothing need follow. */
ALWAYS_INLINE int pctr_launch(struct vperfctr *perfctr, struct pctr_launch launch)
{
    if (!launch.step.request || LOAD_RELAXED(perfctr->stops) != launch.stops)
        return 0;
    int result = pctr_step_take(launch.step);
    if (LIKELY(result == 0 && LOAD_RELAXED(perfctr->stops) == launch.stops))
        return 0;
    return pctr_mend_launch(perfctr, result);
}

/* These take the lock. If the first two succeed, pctr_launch must follow. */
int pctr_control(struct vperfctr *perfctr, const struct vperfctr_control *control,
                 struct pctr_launch *launch);
int pctr_iresume(struct vperfctr *perfctr, struct pctr_launch *launch);
void pctr_unlink(struct vperfctr *perfctr);
/* Returns a new descriptor. */
int pctr_open_descriptor(struct vperfctr *perfctr);
/* Suspends the counters if any overflowed since the last call, and returns those slots. */
unsigned pctr_take_overflows(struct vperfctr *perfctr);

/* The caller has the lock. A stalled perfctr waits at an overflow of which nobody was told. */
bool pctr_is_stalled(const struct vperfctr *perfctr, const sigset_t *callers_mask);
void pctr_stored_control(const struct vperfctr *perfctr, struct vperfctr_control *control);

#endif
