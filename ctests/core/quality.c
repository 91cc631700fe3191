/* Sets that have to share the PMU with the test's own events. */
#include "support/test.h"

enum { PASSES = 100000, LOOP = 2 * PASSES };

struct verdict {
    long long values[2];
    enum tally_quality qualities[2];
    double coverage[2];
};

static struct verdict judge(int set)
{
    struct verdict verdict;

    CHECK_OK(tally_read(set, verdict.values, verdict.qualities, verdict.coverage));
    return verdict;
}

static int instructions(void)
{
    need_emulated_pmu();
    return new_set(EVENTS("PAPI_TOT_INS"));
}

static void check_is_exact(int set, long long expected)
{
    struct verdict verdict = judge(set);

    CHECK_EQ(verdict.qualities[0], TALLY_EXACT);
    CHECK(verdict.coverage[0] == 1);
    CHECK_RANGE(verdict.values[0], expected, expected + 10 * STRAY_INSTRUCTIONS);
}

static void check_is_not_counted(int set)
{
    struct verdict verdict = judge(set);

    CHECK_EQ(verdict.qualities[0], TALLY_NOT_COUNTED);
    CHECK_EQ(verdict.values[0], 0);
    CHECK(verdict.coverage[0] == 0);
    verdict.values[0] = 7;
    CHECK_ERROR(PAPI_read(set, verdict.values), PAPI_ECLOST);
    CHECK_EQ(verdict.values[0], 0);
}

TEST(undisturbed_count_is_exact)
{
    int set = instructions();

    CHECK_OK(PAPI_start(set));
    run_loop(PASSES);
    check_is_exact(set, LOOP);
    CHECK_OK(PAPI_stop(set, NULL));
    check_is_exact(set, LOOP);
}

TEST(event_without_a_counter_is_not_counted)
{
    int set = instructions();
    struct hog hog = hog_counters(0);
    long long value;

    CHECK_OK(PAPI_start(set));
    run_loop(PASSES);
    check_is_not_counted(set);
    CHECK_ERROR(PAPI_stop(set, &value), PAPI_ECLOST);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    check_is_not_counted(set);
    release_counters(&hog);
    count_work(set, run_loop, PASSES, NULL);
    check_is_exact(set, LOOP);
}

TEST(restarted_set_notices_that_its_counter_is_gone)
{
    int set = instructions();

    restart_often(set);
    hog_counters(0);
    CHECK_OK(PAPI_start(set));
    run_loop(PASSES);
    check_is_not_counted(set);
}

TEST(software_events_count_while_hardware_ones_cannot)
{
    int set = instructions();

    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    hog_counters(0);
    CHECK_OK(PAPI_start(set));
    touch_pages(200);
    struct verdict verdict = judge(set);
    CHECK_EQ(verdict.qualities[0], TALLY_NOT_COUNTED);
    CHECK_EQ(verdict.qualities[1], TALLY_EXACT);
    CHECK_FAULTS(verdict.values[1], 200);
}

enum { LONG_PASSES = 10000000 };

static void lose_counter_for_a_while(void)
{
    struct hog hog = hog_counters(0);

    run_loop(LONG_PASSES);
    release_counters(&hog);
    /* The kernel hands out the freed counters at the next switch. */
    sleep_times(1);
}

static void check_is_scaled(int set, long long expected, int least_percent, int most_percent)
{
    struct verdict verdict = judge(set);

    CHECK_EQ(verdict.qualities[0], TALLY_SCALED);
    CHECK_RANGE((long long)(100 * verdict.coverage[0]), least_percent, most_percent);
    CHECK_RANGE(verdict.values[0], expected * 9 / 10, expected * 11 / 10);
    CHECK_RANGE(read_first(set), expected * 9 / 10, expected * 11 / 10);
}

TEST(lost_time_is_scaled_up)
{
    int set = instructions();

    restart_often(set);
    CHECK_OK(PAPI_start(set));
    run_loop(LONG_PASSES / 2);
    lose_counter_for_a_while();
    run_loop(LONG_PASSES / 2);
    check_is_scaled(set, 4LL * LONG_PASSES, 40, 60);
    CHECK_OK(PAPI_stop(set, NULL));
    check_is_scaled(set, 4LL * LONG_PASSES, 40, 60);
}

TEST(scaling_covers_only_the_time_since_the_reset)
{
    int set = instructions();

    CHECK_OK(PAPI_start(set));
    run_loop(3 * LONG_PASSES);
    CHECK_OK(PAPI_reset(set));
    lose_counter_for_a_while();
    run_loop(LONG_PASSES);
    check_is_scaled(set, 4LL * LONG_PASSES, 40, 60);
}

TEST(scaling_covers_only_the_time_since_the_restart)
{
    int set = instructions();

    restart_often(set);
    run_loop(3 * LONG_PASSES);
    CHECK_OK(PAPI_start(set));
    lose_counter_for_a_while();
    run_loop(LONG_PASSES);
    check_is_scaled(set, 4LL * LONG_PASSES, 40, 60);
}

TEST(reset_forgets_lost_time)
{
    int set = instructions();

    CHECK_OK(PAPI_start(set));
    lose_counter_for_a_while();
    CHECK_OK(PAPI_reset(set));
    run_loop(PASSES);
    check_is_exact(set, LOOP);
}

TEST(time_lost_while_stopped_does_not_matter)
{
    int set = instructions();

    restart_often(set);
    lose_counter_for_a_while();
    count_work(set, run_loop, PASSES, NULL);
    check_is_exact(set, LOOP);
}

TEST(rotation_with_other_events_is_scaled)
{
    need_direct_backend();
    int set = instructions(), counters = free_counters(PERF_COUNT_HW_INSTRUCTIONS);
    struct perf_event_attr attr = kernel_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    int leader = open_kernel_event(attr, -1);
    long long sum = 0;

    for (int member = 1; member < counters; member++)
        CHECK_AT_LEAST(open_kernel_event(attr, leader), 0);
    CHECK_OK(PAPI_start(set));
    run_loop(3 * LONG_PASSES);
    check_is_scaled(set, 6LL * LONG_PASSES, 30, 70);
    CHECK_OK(PAPI_accum(set, &sum));
    run_loop(3 * LONG_PASSES);
    CHECK_OK(PAPI_accum(set, &sum));
    CHECK_RANGE(sum, 11LL * LONG_PASSES, 13LL * LONG_PASSES);
}
