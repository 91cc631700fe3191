#include "call_costs.h"

#include "heap.h"
#include "program.h"

#include <stdlib.h>

const char *timed_call_name(enum timed_call call)
{
    static const char *const names[TIMED_CALL_COUNT] = {"PAPI_start/stop", "PAPI_read",
                                                        "PAPI_read_ts", "PAPI_accum", "PAPI_reset"};

    return names[call];
}

static inline int make_call(enum timed_call call, int set, long long *values)
{
    long long stamp;
    int status;

    switch (call) {
    case TIMED_START_STOP:
        status = PAPI_start(set);
        return status == PAPI_OK ? PAPI_stop(set, values) : status;
    case TIMED_READ:
        return PAPI_read(set, values);
    case TIMED_READ_TS:
        return PAPI_read_ts(set, values, &stamp);
    case TIMED_ACCUM:
        return PAPI_accum(set, values);
    default:
        return PAPI_reset(set);
    }
}

void time_call(enum timed_call call, int set, struct samples *samples)
{
    long long *values = allocate((size_t)PAPI_num_events(set), sizeof *values);

    if (call != TIMED_START_STOP)
        require(PAPI_start(set), "cannot start counting");
    /* The first call binds symbols and touches pages, so it is left out. */
    require(make_call(call, set, values), timed_call_name(call));
    for (int i = 0; i < samples->count; i++) {
        long long before = PAPI_get_real_cyc();
        int status = make_call(call, set, values);
        samples->values[i] = PAPI_get_real_cyc() - before;
        require(status, timed_call_name(call));
    }
    if (call != TIMED_START_STOP)
        require(PAPI_stop(set, values), "cannot stop counting");
    free(values);
}

void time_nothing(struct samples *samples)
{
    PAPI_get_real_cyc();
    for (int i = 0; i < samples->count; i++) {
        long long before = PAPI_get_real_cyc();
        samples->values[i] = PAPI_get_real_cyc() - before;
    }
}
