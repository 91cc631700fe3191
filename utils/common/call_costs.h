/* Timing the counting calls, in cycles of PAPI_get_real_cyc. */
#ifndef TALLY_UTILS_CALL_COSTS_H
#define TALLY_UTILS_CALL_COSTS_H

#include "samples.h"

enum timed_call {
    TIMED_START_STOP,
    TIMED_READ,
    TIMED_READ_TS,
    TIMED_ACCUM,
    TIMED_RESET,
    TIMED_CALL_COUNT
};

const char *timed_call_name(enum timed_call call);

/* Each sample includes one reading of the clock. The set is stopped before and after. */
void time_call(enum timed_call call, int set, struct samples *samples);

/* That reading alone. */
void time_nothing(struct samples *samples);

#endif
