/* Intel's top-down events, which the kernel opens only in a group that `slots` leads. */
#include "support/sampling.h"
#include "support/test.h"
#include "x86/programs_guest.h"

enum { PASSES = 20000000, SHARES = 4 };

#define METRICS "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound"

/* Returns the slots that an instruction takes. */
static int need_metrics(void)
{
    int model = need_x86_model();

    if (!(model & (ICE_LAKE | RAPIDS | BIG_ONLY | ALDER_LAKE)))
        SKIP("this CPU has no register of top-down metrics");
    move_to_cpu(0);
    init_library();
    return 2 * (model == ICE_LAKE ? 5 : 6);
}

/* The emulator's shares are fixed, and the register has eight bits for each. */
static void check_shares(const long long *values, long long slots)
{
    static const int eighths[SHARES] = {2, 1, 2, 3};

    for (int i = 0; i < SHARES; i++)
        CHECK_RANGE(values[i], slots * eighths[i] * 97 / 800, slots * eighths[i] * 103 / 800);
}

TEST(each_metric_is_listed_and_counts_alone)
{
    long long slots = 2LL * PASSES / 10 * need_metrics(), values[SHARES];
    const char *const *names = EVENTS(METRICS);
    int matches;

    for (int i = 0; i < SHARES; i++) {
        CHECK_OK(PAPI_query_named_event(names[i]));
        count_work(new_set(EVENTS(names[i])), run_loop, PASSES / 10, &values[i]);
    }
    check_shares(values, slots);
    bool has_two_pmus = need_x86_model() & (ALDER_LAKE | BIG_ONLY);
    count_listed("perf_event",
                 has_two_pmus ? "cpu_core/topdown-fe-bound/" : "cpu/topdown-fe-bound/", &matches);
    CHECK_EQ(matches, 1);
}

/* libpfm4 4.13 leaves the event's number out of these. */
TEST(the_tables_codes_win_in_libpfm4s_spellings)
{
    long long slots = 2LL * PASSES / 10 * need_metrics(), values[3];
    int code;

    if (PAPI_event_name_to_code("TOPDOWN:BAD_SPEC_SLOTS", &code) != PAPI_OK)
        SKIP("this CPU has no such event");
    count_work(
        new_set(EVENTS("TOPDOWN:SLOTS", "TOPDOWN:BAD_SPEC_SLOTS", "topdown:backend_bound_slots:u")),
        run_loop, PASSES / 10, values);
    CHECK_RANGE(values[1], slots * 97 / 800, slots * 103 / 800);
    CHECK_RANGE(values[2], slots * 3 * 97 / 800, slots * 3 * 103 / 800);
}

TEST(slots_and_other_events_may_come_anywhere)
{
    long long slots = 2LL * PASSES / 10 * need_metrics(), values[MAX_TEST_EVENTS];
    int set = new_set(EVENTS("PAPI_BR_INS", METRICS, "PAPI_TOT_INS", "slots", "cpu/slots/",
                             "cpu/topdown-retiring/"));

    count_work(set, run_loop, PASSES / 10, values);
    check_shares(values + 1, slots);
    CHECK_RANGE(values[0], PASSES / 10, PASSES / 1000 * 101);
    CHECK_RANGE(values[6], slots, slots * 1.01);
    CHECK(values[7] == values[6] && values[8] == values[1]);
    CHECK_OK(PAPI_remove_named_event(set, "slots"));
    CHECK_OK(PAPI_remove_named_event(set, "cpu/slots/"));
    count_work(set, run_loop, PASSES / 10, values);
    check_shares(values + 1, slots);
}

TEST(they_take_their_turn_as_one_group)
{
    long long slots = 2LL * PASSES * need_metrics(), values[MAX_TEST_EVENTS];
    double coverage[MAX_TEST_EVENTS];

    for (int flags = PAPI_MULTIPLEX_DEFAULT; flags <= PAPI_MULTIPLEX_FORCE_SW; flags++) {
        int set = new_set(EVENTS(METRICS));
        CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX,
                              &(PAPI_option_t){.multiplex = {set, 2 * MILLISECOND, flags}}));
        for (int i = 0; i < INSTRUCTION_SPELLINGS; i++)
            CHECK_OK(PAPI_add_named_event(set, instruction_spelling(i)));
        CHECK_OK(PAPI_add_named_event(set, "slots"));
        count_work(set, run_loop, PASSES, values);
        check_shares(values, slots);
        CHECK_OK(tally_read(set, values, NULL, coverage));
        for (int i = 0; i < SHARES; i++)
            CHECK(coverage[i] == coverage[SHARES + INSTRUCTION_SPELLINGS]);
        CHECK_OK(PAPI_cleanup_eventset(set));
    }
}

/* A metric counts the levels of its leader, whatever its own say. */
TEST(different_levels_cannot_share_the_counter)
{
    need_metrics();
    int set = new_set(EVENTS("topdown-retiring:u"));
    CHECK_ERROR(PAPI_add_named_event(set, "topdown-fe-bound:k"), PAPI_ECNFLCT);
    CHECK_CONTAINS(tally_last_error(), "privilege levels");
    CHECK_OK(PAPI_set_multiplex(set));
    CHECK_OK(PAPI_add_named_event(set, "topdown-fe-bound:k"));
}

TEST(an_overflow_of_a_metric_is_polled)
{
    enum { THRESHOLD = 10000000 };
    long long value;

    need_metrics();
    count_work(sampled_set(EVENTS("topdown-retiring"), THRESHOLD, 0), run_loop, 2 * PASSES, &value);
    CHECK_RANGE(samples.total, value / THRESHOLD / 2, value / THRESHOLD);
}
