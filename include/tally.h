/* What Tally offers beyond the PAPI interface. */
#ifndef TALLY_H
#define TALLY_H

#include "papi.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/** How far a value can be trusted, best first. */
enum tally_quality {
    TALLY_EXACT = 0,      /* counted all the time */
    TALLY_SCALED = 1,     /* counted part of the time, and scaled up to the whole */
    TALLY_ESTIMATED = 2,  /* worked out from something else, such as cycles from CPU time */
    TALLY_NOT_COUNTED = 3 /* it never got a counter; the value is 0 and means nothing */
};

/**
 * PAPI_read that also stores each value's quality, and its coverage: the fraction of the time, 0 to
 * 1, for which it was counted. Either array may be NULL. A value that was not counted is no error
 * here. Safe in signal handlers.
 */
PAPI_HOT_CALL int tally_read(int set, long long *values, enum tally_quality *qualities,
                             double *coverage);

/**
 * Returns the cause of the calling thread's last error in words, with the remedy if there is one;
 * "" if it had none. The text is valid until the thread's next error.
 */
const char *tally_last_error(void);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
