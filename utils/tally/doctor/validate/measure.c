/* Counting one event over one kernel, with the overhead taken out. */
#include "validate.h"

#include "utils/common/program.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 3, MOST_REPEATS = 20 };

long rounds_for(const struct kernel *kernel)
{
    switch (kernel->kind) {
    case PAGE_TOUCHES:
        return 200;
    case SLEEPS:
        return 20;
    case BUSY_MILLISECONDS:
        return 4;
    case FLOATING_POINT:
        /* Most checks are of these, and their counts wait for no cache or predictor to settle. */
        return 10000;
    default:
        return 50000;
    }
}

/* Disturbances only add to a count, so the least of several is the truest. */
static int keep_least(int set, const struct kernel *kernel, long rounds, long long *least,
                      struct measurement *measurement)
{
    long long count = 0;
    enum tally_quality quality = TALLY_EXACT;
    int status = PAPI_start(set);

    if (status != PAPI_OK)
        return status;
    kernel->run(rounds);
    status = tally_read(set, &count, &quality, NULL);
    int stopped = PAPI_stop(set, NULL);
    if (count < *least)
        *least = count;
    if (quality > measurement->quality)
        measurement->quality = quality;
    measurement->has_moved |= count != 0;
    return status != PAPI_OK ? status : stopped;
}

/* The kernel's clocks run on while a hypervisor has the CPU, often for longer than these runs. */
static bool needs_more(const struct kernel *kernel, int done, long long once, long long twice)
{
    bool is_timed = kernel->kind == SLEEPS || kernel->kind == BUSY_MILLISECONDS;

    return done < REPEATS ||
           (is_timed && done < MOST_REPEATS && llabs(twice - 2 * once) > once / 8);
}

struct measurement measure_kernel(const char *event, const struct kernel *kernel)
{
    struct measurement measurement = {0};
    long rounds = rounds_for(kernel);
    long long once = LLONG_MAX, twice = LLONG_MAX;
    int set = create_set(), status = PAPI_add_named_event(set, event);

    for (int i = 0; status == PAPI_OK && needs_more(kernel, i, once, twice); i++) {
        status = keep_least(set, kernel, rounds, &once, &measurement);
        if (status == PAPI_OK)
            status = keep_least(set, kernel, 2 * rounds, &twice, &measurement);
    }
    if (status == PAPI_OK)
        measurement.count = twice - once;
    else
        snprintf(measurement.error, sizeof measurement.error, "%s", failure_cause(status));
    discard_set(&set);
    return measurement;
}
