/* Turns a locked context's events on and off. All of it is safe in signal handlers. */
#ifndef TALLY_PERFMON2_ACTIVITY_H
#define TALLY_PERFMON2_ACTIVITY_H

#include "perfmon2/context.h"

/*
 * Stops the events, handles their overflows and brings the PMDs up to date. If the read fails, they
 * count as lost, and the result is -errno.
 */
int pfm2_pause(struct pfm_context *context);

/*
 * Lets them count again, if the context's state says so. If the kernel refuses, the context stops,
 * its PMDs count as lost, and the result is -errno.
 */
int pfm2_resume(struct pfm_context *context);

/* Handles what has happened meanwhile: overflows, and the target's end. It may pause. */
void pfm2_catch_up(struct pfm_context *context);

/* These need the context paused. */
void pfm2_activate(struct pfm_context *context, struct set *set);
void pfm2_switch_if_due(struct pfm_context *context);

/* Leaves the context unloaded, with its events still open. */
void pfm2_detach(struct pfm_context *context);

#endif
