/* A virtual perfctr, of the calling thread or a remote one. Failures are -errno. */
#ifndef TALLY_PERFCTR_VIRTUAL_H
#define TALLY_PERFCTR_VIRTUAL_H

#include "perfctr/counters.h"
#include "perfctr/mailbox.h"
#include "perfctr/target.h"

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
    struct pctr_mailbox mailbox;
    _Atomic(void *) lock_holder;
    struct vperfctr_control idle_control; /* what reads back while nothing is enabled */
    bool is_enabled;                      /* counters.opened is the control in force */
    bool is_extra, is_unlinked;
    unsigned announced; /* overflows whose signal the relay has sent */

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
 * Excludes other threads. A signal handler on the holder's thread passes, and gets false; so does
 * a forked child, which changes nothing. Give the result to pctr_unlock.
 */
bool pctr_lock(struct vperfctr *perfctr);
void pctr_unlock(struct vperfctr *perfctr, bool was_taken);

/* Whether the caller may control the perfctr just now. */
int pctr_check_control(const struct vperfctr *perfctr);

/* These take the lock. */
int pctr_control(struct vperfctr *perfctr, const struct vperfctr_control *control);
int pctr_iresume(struct vperfctr *perfctr);
void pctr_unlink(struct vperfctr *perfctr);
/* Returns a new descriptor. */
int pctr_open_descriptor(struct vperfctr *perfctr);
/* Suspends the counters if any overflowed since the last call, and returns those slots. */
unsigned pctr_take_overflows(struct vperfctr *perfctr);

/* The caller has the lock. */
void pctr_stored_control(const struct vperfctr *perfctr, struct vperfctr_control *control);

#endif
