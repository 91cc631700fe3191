/*
 * The signals and timers that interrupt a running set, for sampling and for rotation.
 *
 * Programs know PAPI's overflow signal as SIGRTMIN+2, and block it to hold callbacks back. But one
 * that is pending at an exec would kill the new program. So the counters send INTERRUPT_SIGNAL,
 * which is ignored by default. If SIGRTMIN+2 is blocked just then, a timer makes it pending, since
 * an exec discards the signals of timers.
 */
#ifndef TALLY_CORE_ALARMS_H
#define TALLY_CORE_ALARMS_H

#include "core/eventset.h"
#include "setup/settings.h"

/* Provides what the set's open groups need. Both are called during a change. */
int alarms_open(struct eventset *set, bool for_rotation);
void alarms_close(struct eventset *set, bool in_forked_child);

/* These need a claim. The groups are disabled. */
int alarms_start(struct eventset *set);
void alarms_stop(struct eventset *set);

#endif
