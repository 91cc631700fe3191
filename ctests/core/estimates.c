/* Cycles on a machine that cannot count them. */
#include "support/test.h"

#include <stdlib.h>

TEST(cycles_are_cpu_time_by_the_nominal_frequency)
{
    long long values[3];
    enum tally_quality qualities[3];

    need_no_pmu();
    int set = new_set(EVENTS("PAPI_TOT_CYC", "PAPI_REF_CYC", CPU_TIME));
    count_work(set, burn_cpu, 10 * MILLISECOND, NULL);
    CHECK_OK(tally_read(set, values, qualities, NULL));
    long long expected = values[2] * PAPI_get_hardware_info()->clock_mhz / 1000;
    for (int i = 0; i < 2; i++) {
        CHECK_RANGE(values[i], expected * 9 / 10, expected * 11 / 10);
        CHECK_EQ(qualities[i], TALLY_ESTIMATED);
    }
    CHECK_EQ(qualities[2], TALLY_EXACT);
}

TEST(estimate_takes_a_written_value)
{
    long long loaded = 1000003;

    need_no_pmu();
    int set = new_set(EVENTS("PAPI_TOT_CYC"));
    CHECK_OK(PAPI_write(set, &loaded));
    CHECK_EQ(read_first(set), loaded);
}

TEST(note_says_so)
{
    PAPI_event_info_t info;

    need_no_pmu();
    init_library();
    CHECK_OK(PAPI_get_event_info(PAPI_TOT_CYC, &info));
    CHECK_CONTAINS(info.note, "Estimated");
}

TEST(notice_is_given_once_and_only_on_use)
{
    need_no_pmu();
    unsetenv("TALLY_QUIET");
    capture_stderr();
    count_work(new_set(EVENTS(CPU_TIME)), run_loop, 1, NULL);
    CHECK_OK(PAPI_query_event(PAPI_TOT_CYC));
    CHECK_EQ(count_occurrences(captured_stderr(), "stimate"), 0);
    capture_stderr();
    restart_often(new_set(EVENTS("PAPI_TOT_CYC")));
    restart_often(new_set(EVENTS("PAPI_REF_CYC", "PAPI_TOT_CYC")));
    CHECK_CONTAINS(captured_stderr(), "stimate");
    CHECK_EQ(count_occurrences(captured_stderr(), "\n"), 1);
}

TEST(tally_quiet_silences_the_notice)
{
    need_no_pmu();
    setenv("TALLY_QUIET", "1", 1);
    capture_stderr();
    restart_often(new_set(EVENTS("PAPI_TOT_CYC")));
    CHECK_TEXT(captured_stderr(), "");
}

TEST(tally_estimates_0_refuses_them)
{
    if (lacks_permission())
        SKIP("the refusal depends on whether the forbidden PMU has the event");
    need_no_pmu();
    setenv("TALLY_ESTIMATES", "0", 1);
    int set = new_set(EVENTS(CPU_TIME));
    CHECK_ERROR(PAPI_query_event(PAPI_REF_CYC), PAPI_ENOEVNT);
    CHECK_ERROR(PAPI_add_event(set, PAPI_TOT_CYC), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "TALLY_ESTIMATES");
}

TEST(nothing_else_is_invented)
{
    if (lacks_permission())
        SKIP("the refusal depends on whether the forbidden PMU has the event");
    need_no_pmu();
    init_library();
    for (int index = 0; index < PAPI_END_idx; index++)
        if (index != PAPI_TOT_CYC_idx && index != PAPI_REF_CYC_idx)
            CHECK_ERROR(PAPI_query_event(PAPI_PRESET_MASK | index), PAPI_ENOEVNT);
    CHECK_ERROR(PAPI_query_named_event("perf::CYCLES"), PAPI_ENOEVNT);
}

TEST(machine_with_a_pmu_gets_none)
{
    long long values[2];
    enum tally_quality qualities[2];

    need_pmu();
    unsetenv("TALLY_QUIET");
    capture_stderr();
    int set = new_set(EVENTS("PAPI_TOT_CYC"));
    int count = PAPI_add_event(set, PAPI_REF_CYC) == PAPI_OK ? 2 : 1;
    count_work(set, run_loop, 1000, NULL);
    CHECK_OK(tally_read(set, values, qualities, NULL));
    for (int i = 0; i < count; i++)
        CHECK(qualities[i] != TALLY_ESTIMATED);
    CHECK_TEXT(captured_stderr(), "");
}
