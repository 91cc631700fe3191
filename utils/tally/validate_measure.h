/* Counting one event over one kernel, with the overhead taken out. */
#ifndef TALLY_COMMAND_VALIDATE_MEASURE_H
#define TALLY_COMMAND_VALIDATE_MEASURE_H

#include "validate_kernels.h"

#include <tally.h>

struct measurement {
    long long count;               /* of rounds_for(kernel) rounds */
    bool has_moved;                /* some run counted more than 0, overhead included */
    enum tally_quality quality;    /* the worst of any run */
    char error[PAPI_HUGE_STR_LEN]; /* "" if there was none */
};

long rounds_for(const struct kernel *kernel);

struct measurement measure_kernel(const char *event, const struct kernel *kernel);

#endif
