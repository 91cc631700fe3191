/*
 * What the driver knew for the machine, kept for the process: which threads have a perfctr, how
 * long it lives, and whether the global counters run. Failures are -errno.
 */
#ifndef TALLY_PERFCTR_LIB_REGISTRY_H
#define TALLY_PERFCTR_LIB_REGISTRY_H

#include "virtual.h"

#include <signal.h>

/* These three give a reference, for pctr_registry_release. Thread 0 is the caller. */
int pctr_registry_create(pid_t tid, bool is_extra, struct vperfctr **perfctr);
int pctr_registry_find_own(struct vperfctr **perfctr);
int pctr_registry_find_by_socket(uint64_t identity, struct vperfctr **perfctr);

void pctr_registry_release(struct vperfctr *perfctr);
int pctr_registry_unlink(struct vperfctr *perfctr);

/* The calling thread's ordinary perfctr, or NULL. Async-signal-safe, and gives no reference. */
struct vperfctr *pctr_registry_own(void);

/* The process's lock, which also blocks signals. */
int pctr_registry_lock(sigset_t *mask);
void pctr_registry_unlock(const sigset_t *mask);

/* These need the lock. */
int pctr_registry_claim_for_global(void);
void pctr_registry_end_global(void);
bool pctr_registry_is_global(void);

#endif
