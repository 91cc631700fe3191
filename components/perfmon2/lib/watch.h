/*
 * Gets a context served when the kernel has news: on a thread that measures itself by a signal
 * that the program does not use, the carrier, and by a service thread otherwise.
 */
#ifndef TALLY_PERFMON2_LIB_WATCH_H
#define TALLY_PERFMON2_LIB_WATCH_H

#include "context.h"

#include <signal.h>

/* These need the context locked and its anchor open, and do nothing the second time. */
int pfm2_watch(struct pfm_context *context);
int pfm2_watch_events(struct pfm_context *context, struct events *events);

/*
 * Changes to another carrier if the program has taken or blocked this one. With none left, it
 * changes to a service thread if that is allowed, which is not async-signal-safe.
 */
int pfm2_review_carrier(struct pfm_context *context, bool may_start_thread);

/* Notes it if records are waiting because the carrier no longer reaches the library. */
void pfm2_check_delivery(struct pfm_context *context);

/* Also closes the anchor. */
void pfm2_stop_watching(struct pfm_context *context);

/* For a context that is closed and not locked. */
void pfm2_end_service(struct pfm_context *context);

#endif
