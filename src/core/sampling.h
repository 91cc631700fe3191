/*
 * Overflow callbacks and profiles. A signal only says when to look: how many samples are due comes
 * from the counter, so signals that are late, merged or lost change neither samples nor counts.
 */
#ifndef TALLY_CORE_SAMPLING_H
#define TALLY_CORE_SAMPLING_H

#include "core/eventset.h"

#include <ucontext.h>

/* An overflow vector has a bit for each position in the set. */
enum { MAX_SAMPLED_POSITION = 63 };

/* During a change. A sampler with no threshold disarms; a NULL handler keeps the set's own. */
int sampling_arm(struct eventset *set, int code, struct sampler sampler,
                 PAPI_overflow_handler_t handler);

/* PAPI_OVERFLOWING and PAPI_PROFILING, as they apply. */
int sampling_state(const struct eventset *set);

/* After how many native events the entry's counter should interrupt, or 0. */
uint64_t sampling_period(const struct eventset *set, const struct entry *entry);

/* Once the groups are open: polls whatever has no interrupt. */
void sampling_choose_sources(struct eventset *set);
bool sampling_uses(const struct eventset *set, enum sample_source source);

/* Begins every period anew. The set is claimed, and its groups disabled. */
int sampling_restart(struct eventset *set);

/* Delivers what is due from that source, with counting paused. Releases the caller's claim. */
void sampling_deliver(struct eventset *set, enum sample_source source, ucontext_t *context);

#endif
