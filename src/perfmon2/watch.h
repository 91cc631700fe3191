/*
 * Gets a context served when the kernel has news: by a private signal on a thread that measures
 * itself, and by a service thread otherwise.
 */
#ifndef TALLY_PERFMON2_WATCH_H
#define TALLY_PERFMON2_WATCH_H

#include "perfmon2/context.h"

#include <signal.h>

/* It is ignored by default, so one that is pending at an exec does no harm. */
#define PRIVATE_SIGNAL SIGWINCH

/* These need the context locked and its anchor open, and do nothing the second time. */
int pfm2_watch(struct pfm_context *context);
int pfm2_watch_events(struct pfm_context *context, struct events *events);

/* Also closes the anchor. */
void pfm2_stop_watching(struct pfm_context *context);

/* For a context that is closed and not locked. */
void pfm2_end_service(struct pfm_context *context);

#endif
