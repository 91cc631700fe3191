/*
 * The signals and timers that interrupt a running set, for sampling and for rotation.
 *
 * Programs know PAPI's overflow signal as SIGRTMIN+2, and block it to hold callbacks back. The
 * timers send that one. But a counter's that is pending at an exec would kill the new program. So
 * the counters send SIGURG or SIGWINCH, which are ignored by default, whichever the program does
 * not use. If SIGRTMIN+2 is blocked just then, a timer makes it pending, since an exec discards the
 * signals of timers. Only if the program uses both do the counters send SIGRTMIN+2 itself.
 */
#ifndef TALLY_CORE_OVERFLOW_ALARMS_H
#define TALLY_CORE_OVERFLOW_ALARMS_H

#include "core/eventset.h"
#include "core/registry/settings.h"

/* These are called under the write lock: before the groups are opened, after, and when they close.
 */
int alarms_choose_signal(struct eventset *set);
int alarms_open(struct eventset *set, bool for_rotation);
void alarms_close(struct eventset *set, bool in_forked_child);

/* These need the run lock. The groups are disabled. */
int alarms_start(struct eventset *set);
void alarms_stop(struct eventset *set);

/* False if the program has since caught or blocked one of the signals, and another would do. */
bool alarms_suit_program(const struct eventset *set);

/* After a stop: fails if the program's use of a signal kept samples or turns from the set. */
int alarms_judge(const struct eventset *set);

#endif
