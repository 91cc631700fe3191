/* What an overflow does to a locked context. Safe in signal handlers. */
#ifndef TALLY_PERFMON2_LIB_OVERFLOW_H
#define TALLY_PERFMON2_LIB_OVERFLOW_H

#include "context.h"

enum reset_kind { SHORT_RESET, LONG_RESET };

/* Resets the PMDs that overflows have queued. */
void pfm2_reset_pmds(struct pfm_context *context, struct set *set, enum reset_kind kind);

/* Handles each record in the ring as of the moment at which the kernel wrote it. */
void pfm2_handle_samples(struct pfm_context *context);

#endif
