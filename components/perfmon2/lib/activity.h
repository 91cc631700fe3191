/* Turns a locked context's events on and off. All of it is safe in signal handlers. */
#ifndef TALLY_PERFMON2_LIB_ACTIVITY_H
#define TALLY_PERFMON2_LIB_ACTIVITY_H

#include "context.h"

/*
 * Stops the events, handles their overflows and brings the PMDs up to date. If the read fails, they
 * count as lost, and the result is -errno.
 */
int pfm2_pause(struct pfm_context *context);

/* A pause that the program did not ask for. Until the resume, the target's time is a gap. */
void pfm2_interrupt(struct pfm_context *context);

/*
 * Lets them count, with the periods that their PMDs need, if the context's state says so. If the
 * kernel refuses, the context stops, its PMDs count as lost, and the result is -errno.
 */
int pfm2_resume(struct pfm_context *context);

/* Handles what has happened meanwhile: overflows, and the target's end. It may pause. */
void pfm2_catch_up(struct pfm_context *context);

/*
 * Brings the PMDs up to date, so that they can be changed. A target other than the caller runs on
 * meanwhile, so its events are not paused.
 */
void pfm2_settle(struct pfm_context *context);

/* Makes that set the active one, in the same way. */
void pfm2_switch_to(struct pfm_context *context, struct set *set);

/* For how long the target has run while its events were being exchanged, in nanoseconds. */
uint64_t pfm2_gap(const struct pfm_context *context);

/* These need the context paused. */
void pfm2_activate(struct pfm_context *context, struct set *set);
void pfm2_switch_if_due(struct pfm_context *context);

/* Leaves the context unloaded, with its events still open. */
void pfm2_detach(struct pfm_context *context);

#endif
