/* Counting, with event sets and with the calls that PAPI 6 removed. */
#include "bindings/fortran/routine.h"

ROUTINE(start, START, const int *set, int *status)
{
    *status = PAPI_start(*set);
}

ROUTINE(stop, STOP, const int *set, long long *values, int *status)
{
    *status = PAPI_stop(*set, values);
}

ROUTINE(read, READ, const int *set, long long *values, int *status)
{
    *status = PAPI_read(*set, values);
}

ROUTINE(read_ts, READ_TS, const int *set, long long *values, long long *cycles, int *status)
{
    *status = PAPI_read_ts(*set, values, cycles);
}

ROUTINE(accum, ACCUM, const int *set, long long *values, int *status)
{
    *status = PAPI_accum(*set, values);
}

ROUTINE(reset, RESET, const int *set, int *status)
{
    *status = PAPI_reset(*set);
}

ROUTINE(write, WRITE, const int *set, long long *values, int *status)
{
    *status = PAPI_write(*set, values);
}

ROUTINE(num_counters, NUM_COUNTERS, int *count)
{
    *count = PAPI_num_counters();
}

ROUTINE(start_counters, START_COUNTERS, int *codes, const int *count, int *status)
{
    *status = PAPI_start_counters(codes, *count);
}

ROUTINE(read_counters, READ_COUNTERS, long long *values, const int *count, int *status)
{
    *status = PAPI_read_counters(values, *count);
}

ROUTINE(accum_counters, ACCUM_COUNTERS, long long *values, const int *count, int *status)
{
    *status = PAPI_accum_counters(values, *count);
}

ROUTINE(stop_counters, STOP_COUNTERS, long long *values, const int *count, int *status)
{
    *status = PAPI_stop_counters(values, *count);
}
