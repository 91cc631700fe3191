/* Which signals the calling thread can spare for a set; alarms.h has the reasons. Signal-safe. */
#ifndef TALLY_CORE_OVERFLOW_SIGNAL_CHOICE_H
#define TALLY_CORE_OVERFLOW_SIGNAL_CHOICE_H

#include <signal.h>
#include <stdbool.h>

int signal_for_counters(void);
int signal_for_poll_timer(void);

/* Whether a signal that was borrowed earlier, or 0, is as good as the one that would be now. */
bool signal_still_suits(int borrowed, int best);

bool signal_is_blocked(int number);

#endif
