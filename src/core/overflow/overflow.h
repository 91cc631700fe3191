/*
 * Overflow callbacks and profiles. A signal only says when to look: how many samples are due comes
 * from the counter, so signals that are late, merged or lost change neither samples nor counts.
 */
#ifndef TALLY_CORE_OVERFLOW_OVERFLOW_H
#define TALLY_CORE_OVERFLOW_OVERFLOW_H

#include "core/eventset.h"

/* An overflow vector has a bit for each position in the set. */
enum { MAX_SAMPLED_POSITION = 63 };

/* During a change. A sampler with no threshold disarms; a NULL handler keeps the set's own. */
int overflow_arm(struct eventset *set, int code, struct sampler sampler,
                 PAPI_overflow_handler_t handler);

/* PAPI_OVERFLOWING and PAPI_PROFILING, as they apply. */
int overflow_state(const struct eventset *set);

/* After how many native events the entry's counter should interrupt, or 0. */
uint64_t overflow_period(const struct eventset *set, const struct entry *entry);

/* Once the groups are open: polls whatever has no interrupt. */
void overflow_choose_sources(struct eventset *set);
bool overflow_uses(const struct eventset *set, enum sample_source source);

/* The event's free-running count, which no reset moves. */
int overflow_read_count(const struct eventset *set, const struct entry *entry, int64_t *counted);

/* At a start and after a stop, with the groups disabled: each period carries on where it was. */
int overflow_resume(struct eventset *set);
void overflow_suspend(struct eventset *set);

/* Whether the last run left samples of that source undelivered. */
bool overflow_is_due(const struct eventset *set, enum sample_source source);

#endif
