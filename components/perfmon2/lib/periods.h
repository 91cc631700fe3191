/* Gives a locked context's events their periods. Safe in signal handlers. Failures are -errno. */
#ifndef TALLY_PERFMON2_LIB_PERIODS_H
#define TALLY_PERFMON2_LIB_PERIODS_H

#include "context.h"

/* For a group that is disabled. Each overflow then comes exactly at the wrap. */
int pfm2_arm(struct set *set);

/*
 * For a group that must count on. The events then overflow near the wrap, and the counts tell which
 * of their records is the first after it.
 */
int pfm2_steer(struct set *set);

/* Call it for each record of that PMD's event. */
void pfm2_finish_steering(struct set *set, int index);

/* For a joint set whose turn is over, so that its events interrupt nobody. */
void pfm2_silence(struct set *set);

#endif
