/* Finding out what the library can count by trying it. */
#ifndef TALLY_COMMAND_DOCTOR_TRIALS_H
#define TALLY_COMMAND_DOCTOR_TRIALS_H

#include <papi.h>
#include <stdbool.h>

enum trial_reach { TRY_OWN_THREAD, TRY_KERNEL_MODE, TRY_WHOLE_CPU };

struct trial {
    int status;
    bool has_counted;              /* the event rose above 0 */
    char cause[PAPI_HUGE_STR_LEN]; /* "" if status is PAPI_OK */
};

struct trial try_counting(const char *event, enum trial_reach reach);

#endif
