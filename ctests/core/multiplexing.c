#include "base/thread_id.h"
#include "support/test.h"

#include <unistd.h>

enum { EVENT_COUNT = 12, PASSES = 400000000 };

static int multiplexed_set(int flags, int slice_ns)
{
    int set = empty_set();

    CHECK_OK(PAPI_multiplex_init());
    CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex = {set, slice_ns, flags}}));
    for (int i = 0; i < EVENT_COUNT; i++)
        CHECK_OK(PAPI_add_named_event(set, instruction_spelling(i)));
    return set;
}

static void check_twelve_events(int set)
{
    long long values[EVENT_COUNT + 1];
    enum tally_quality qualities[EVENT_COUNT + 1];
    double coverage[EVENT_COUNT + 1];

    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_OK(PAPI_start(set));
    run_loop(PASSES);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_OK(tally_read(set, values, qualities, coverage));
    for (int i = 0; i < EVENT_COUNT; i++) {
        CHECK_RANGE(values[i], 2LL * PASSES * 98 / 100, 2LL * PASSES * 102 / 100);
        CHECK_EQ(qualities[i], TALLY_SCALED);
        CHECK_RANGE(100 * coverage[i], 25, 60);
    }
    CHECK_EQ(qualities[EVENT_COUNT], TALLY_EXACT);
}

LONG_TEST(the_kernel_multiplexes_twelve_events_on_six_counters)
{
    need_emulated_pmu();
    check_twelve_events(multiplexed_set(PAPI_MULTIPLEX_DEFAULT, 0));
}

LONG_TEST(rotation_multiplexes_twelve_events_on_six_counters)
{
    need_emulated_pmu();
    check_twelve_events(multiplexed_set(PAPI_MULTIPLEX_FORCE_SW, 0));
}

TEST(a_short_region_leaves_events_not_counted)
{
    need_emulated_pmu();
    for (int flags = 0; flags <= PAPI_MULTIPLEX_FORCE_SW; flags++) {
        long long values[EVENT_COUNT];
        enum tally_quality qualities[EVENT_COUNT];
        int set = multiplexed_set(flags, 0), uncounted = 0;
        for (int attempt = 0; attempt < 5 && !uncounted; attempt++) {
            count_work(set, run_loop, 1000, values);
            CHECK_OK(tally_read(set, values, qualities, NULL));
            for (int i = 0; i < EVENT_COUNT; i++) {
                uncounted += qualities[i] == TALLY_NOT_COUNTED;
                CHECK_EQ(values[i] == 0, qualities[i] == TALLY_NOT_COUNTED);
            }
        }
        CHECK_RANGE(uncounted, 1, EVENT_COUNT - 1);
    }
}

TEST(multiplexed_intervals_are_never_negative)
{
    need_emulated_pmu();
    for (int flags = 0; flags <= PAPI_MULTIPLEX_FORCE_SW; flags++) {
        int set = multiplexed_set(flags, MILLISECOND);
        CHECK_OK(PAPI_start(set));
        for (int round = 1; round <= 40; round++) {
            long long values[EVENT_COUNT] = {0};
            run_loop(round % 7 * 200000 + 1);
            CHECK_OK(PAPI_accum(set, values));
            for (int i = 0; i < EVENT_COUNT; i++)
                CHECK_RANGE(values[i], 0, 4000000);
        }
        CHECK_OK(PAPI_stop(set, NULL));
    }
}

/* User-mode instructions come in bursts, so their estimates swing. */
TEST(multiplexed_totals_never_fall)
{
    need_emulated_pmu();
    for (int flags = 0; flags <= PAPI_MULTIPLEX_FORCE_SW; flags++) {
        long long last[EVENT_COUNT] = {0}, values[EVENT_COUNT];
        int set = multiplexed_set(flags, MILLISECOND);
        CHECK_OK(PAPI_start(set));
        for (int round = 0; round < 60; round++) {
            if (round % 10 < 3)
                run_loop(1000000);
            else
                touch_pages(300);
            CHECK_OK((round < 59 ? PAPI_read : PAPI_stop)(set, values));
            for (int i = 0; i < EVENT_COUNT; i++) {
                CHECK_AT_LEAST(values[i], last[i]);
                last[i] = values[i];
            }
        }
        count_work(set, run_loop, 1000, values);
        for (int i = 0; i < EVENT_COUNT; i++)
            CHECK_RANGE(values[i], 0, 1000000);
    }
}

TEST(rotation_serves_an_attached_set)
{
    enum { SHORT_PASSES = PASSES / 8 };
    long long values[EVENT_COUNT];

    need_emulated_pmu();
    int set = multiplexed_set(PAPI_MULTIPLEX_FORCE_SW, MILLISECOND);
    CHECK_OK(PAPI_attach(set, current_tid()));
    count_work(set, run_loop, SHORT_PASSES, values);
    for (int i = 0; i < EVENT_COUNT; i++)
        CHECK_RANGE(values[i], 2 * SHORT_PASSES / 100 * 98, 2 * SHORT_PASSES / 100 * 102);
}

TEST(events_that_fit_stay_exact_when_multiplexed)
{
    for (int flags = 0; flags <= PAPI_MULTIPLEX_FORCE_SW; flags++) {
        long long values[2];
        enum tally_quality qualities[2];
        int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));
        CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex = {set, 0, flags}}));
        count_work(set, touch_pages, 1000, values);
        CHECK_OK(tally_read(set, values, qualities, NULL));
        CHECK_FAULTS(values[0], 1000);
        CHECK_EQ(qualities[0], TALLY_EXACT);
        CHECK_AT_LEAST(values[1], 1000);
    }
}

TEST(multiplexing_is_reported_and_ends_with_cleanup)
{
    int set = empty_set();
    PAPI_option_t option = {.multiplex = {set, 3 * MILLISECOND, PAPI_MULTIPLEX_FORCE_SW}};

    CHECK_EQ(PAPI_get_multiplex(set), 0);
    CHECK_EQ(PAPI_get_multiplex(set + 1), 0);
    CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX, &option));
    CHECK_ERROR(PAPI_set_multiplex(set), PAPI_EINVAL);
    CHECK_EQ(state_of(set), PAPI_STOPPED | PAPI_MULTIPLEXING);
    option.multiplex = (PAPI_multiplex_option_t){.eventset = set};
    CHECK_EQ(PAPI_get_opt(PAPI_MULTIPLEX, &option), 1);
    CHECK_EQ(option.multiplex.ns, 3 * MILLISECOND);
    CHECK_EQ(option.multiplex.flags, PAPI_MULTIPLEX_FORCE_SW);
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_EQ(PAPI_get_multiplex(set), 0);
    option.multiplex.ns = 5 * MILLISECOND;
    CHECK_OK(PAPI_set_opt(PAPI_DEF_MPX_NS, &option));
    CHECK_OK(PAPI_set_multiplex(set));
    option.multiplex.ns = 0;
    CHECK_EQ(PAPI_get_opt(PAPI_MULTIPLEX, &option), 1);
    CHECK_EQ(option.multiplex.ns, 5 * MILLISECOND);
}
