#include "support/test.h"

TEST(the_old_counters_read_and_reset)
{
    long long values[2] = {0};

    CHECK_AT_LEAST(PAPI_num_counters(), 2);
    int codes[] = {code_of(FAULTS), code_of(MINOR_FAULTS)};
    CHECK_OK(PAPI_start_counters(codes, 2));
    touch_pages(1000);
    CHECK_OK(PAPI_read_counters(values, 2));
    CHECK_FAULTS(values[0], 1000);
    touch_pages(500);
    CHECK_OK(PAPI_accum_counters(values, 2));
    CHECK_FAULTS(values[1], 1500);
    touch_pages(200);
    CHECK_OK(PAPI_stop_counters(values, 2));
    CHECK_FAULTS(values[0], 200);
    CHECK_EQ(count_event_descriptors(), 0);
}

TEST(the_old_counters_refuse_wrong_use)
{
    int codes[] = {PAPI_TOT_CYC, PAPI_TOT_CYC};
    long long values[2];
    float time;

    CHECK_ERROR(PAPI_stop_counters(values, 1), PAPI_ENOTRUN);
    CHECK_ERROR(PAPI_read_counters(values, 1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_start_counters(codes, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_start_counters(codes, 2), PAPI_ECNFLCT);
    CHECK_OK(PAPI_start_counters(codes, 1));
    CHECK_ERROR(PAPI_start_counters(codes, 1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_accum_counters(values, 0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_flops(&time, &time, values, &time), PAPI_EINVAL);
    CHECK_ERROR(PAPI_ipc(&time, &time, values, &time), PAPI_EINVAL);
    CHECK_OK(PAPI_stop_counters(values, 1));
}
