/* A thread that moves between the big core of the emulated Alder Lake and the small one. */
#include "regions/reports.h"
#include "support/sampling.h"
#include "x86/programs_guest.h"

#include <stdlib.h>

enum { BIG, SMALL, PASSES = 200000, LONG_PASSES = 15000000, STRAY = 5000 };

#define ON_BIG "cpu_core/branches/"
#define ON_SMALL "cpu_atom/branches/"

/* More than either kind of core has counters for. */
#define FILLERS                                                                                    \
    "branch-misses", "cache-references", "cache-misses", "branch-misses:u", "cache-references:u",  \
        "cache-misses:u", "PAPI_BR_CN", "PAPI_BR_TKN"

struct verdict {
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];
    double coverage[MAX_TEST_EVENTS];
};

static void need_both_kinds(void)
{
    need_x86_model();
    if (!is_hybrid())
        SKIP("it needs two kinds of core");
    move_to_cpu(BIG);
}

static struct verdict judge(int set)
{
    struct verdict verdict;

    CHECK_OK(tally_read(set, verdict.values, verdict.qualities, verdict.coverage));
    return verdict;
}

static void check_exact(const struct verdict *verdict, int position, long long count)
{
    CHECK_EQ(verdict->qualities[position], TALLY_EXACT);
    CHECK_RANGE(verdict->values[position], count, count + STRAY);
}

static void loop_on(int cpu, long long passes)
{
    move_to_cpu(cpu);
    run_loop(passes);
}

/* Twice as many passes on the small core as on the big one. */
static void loop_on_both(long long passes)
{
    loop_on(BIG, passes);
    loop_on(SMALL, 2 * passes);
}

TEST(moves_are_no_lost_time_in_any_scope)
{
    need_both_kinds();
    for (int inherits = 0; inherits <= 1; inherits++) {
        int set = new_set(EVENTS("branches", ON_BIG, ON_SMALL));
        CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, inherits}}));
        for (int run = 0; run < 4; run++) {
            CHECK_OK(PAPI_start(set));
            for (int round = 1; round <= 3; round++) {
                loop_on_both(PASSES);
                struct verdict verdict = judge(set);
                check_exact(&verdict, 0, 3LL * round * PASSES);
                check_exact(&verdict, 1, 1LL * round * PASSES);
                check_exact(&verdict, 2, 2LL * round * PASSES);
            }
            CHECK_OK(PAPI_stop(set, NULL));
            loop_on(run % 2, PASSES);
        }
        CHECK_OK(PAPI_cleanup_eventset(set));
    }
}

TEST(a_name_with_no_kind_counts_on_both_however_it_is_spelled)
{
    static const char *const names[] = {"perf::BRANCHES",
                                        "cpu/branches/",
                                        "cpu/event=0xc4/",
                                        "rc4",
                                        "PAPI_BR_INS",
                                        "br_inst_retired.all_branches",
                                        "BRANCH_INSTRUCTIONS_RETIRED",
                                        "ix86arch::BRANCH_INSTRUCTIONS_RETIRED"};

    need_both_kinds();
    need_libpfm();
    for (int i = 0; i < LENGTH(names); i++) {
        int set = new_set(EVENTS(names[i]));
        count_work(set, loop_on_both, PASSES, NULL);
        struct verdict verdict = judge(set);
        check_exact(&verdict, 0, 3 * PASSES);
    }
}

TEST(an_event_of_a_kind_that_was_never_used_is_not_counted)
{
    long long values[3];

    need_both_kinds();
    int set = new_set(EVENTS(ON_BIG, ON_SMALL, "branches"));
    count_work(set, run_loop, PASSES, values);
    struct verdict verdict = judge(set);
    check_exact(&verdict, 0, PASSES);
    check_exact(&verdict, 2, PASSES);
    CHECK(values[1] == 0 && verdict.qualities[1] == TALLY_NOT_COUNTED && verdict.coverage[1] == 0);

    CHECK_OK(PAPI_start(set));
    move_to_cpu(SMALL);
    CHECK_OK(PAPI_reset(set));
    run_loop(PASSES);
    verdict = judge(set);
    CHECK_EQ(verdict.qualities[0], TALLY_NOT_COUNTED);
    check_exact(&verdict, 1, PASSES);
}

TEST(a_cpu_counts_only_the_events_of_its_kind)
{
    need_both_kinds();
    int set = new_set(EVENTS(ON_SMALL, ON_BIG, "branches"));
    CHECK_OK(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {set, BIG}}));
    count_work(set, run_loop, PASSES, NULL);
    struct verdict verdict = judge(set);
    CHECK_EQ(verdict.qualities[0], TALLY_NOT_COUNTED);
    check_exact(&verdict, 1, PASSES);
    check_exact(&verdict, 2, PASSES);

    set = new_set(EVENTS(ON_SMALL, ON_BIG, "branches"));
    CHECK_OK(PAPI_set_opt(
        PAPI_GRANUL,
        &(PAPI_option_t){.granularity = {.eventset = set, .granularity = PAPI_GRN_SYS_CPU}}));
    count_work(set, loop_on_both, PASSES, NULL);
    verdict = judge(set);
    check_exact(&verdict, 0, 2 * PASSES);
    check_exact(&verdict, 1, PASSES);
    check_exact(&verdict, 2, 3 * PASSES);
}

/* Six slots a cycle, for the third of the cycles that ran on the big core. */
TEST(an_event_that_one_kind_lacks_is_exact_only_on_the_other)
{
    need_both_kinds();
    int set = new_set(EVENTS("slots", "PAPI_TOT_CYC"));
    count_work(set, run_loop, PASSES, NULL);
    CHECK_EQ(judge(set).qualities[0], TALLY_EXACT);
    count_work(set, loop_on_both, 10 * PASSES, NULL);
    struct verdict verdict = judge(set);
    CHECK(verdict.qualities[0] == TALLY_ESTIMATED && verdict.qualities[1] == TALLY_EXACT);
    CHECK_RANGE(100 * verdict.coverage[0], 30, 36);
    CHECK_RANGE(verdict.values[0], 2 * verdict.values[1] * 0.95, 2 * verdict.values[1] * 1.05);
    count_work(set, run_loop, PASSES, NULL);
    CHECK_EQ(judge(set).qualities[0], TALLY_NOT_COUNTED);
    CHECK_ERROR(PAPI_query_event(PAPI_DP_OPS), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "one kind of core");
}

TEST(the_two_sides_of_a_ratio_cover_the_same_cores)
{
    need_both_kinds();
    char path[32];
    FILE *file = tmpfile();
    CHECK(file);
    fputs("EVENT,WIDTH,DERIVED_INFIX,1000*N0/N1,slots,cycles\n"
          "EVENT,BIG_SHARE,DERIVED_INFIX,1000*N0/N1," ON_BIG ",branches\n",
          file);
    CHECK_OK(fflush(file));
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
    PAPI_shutdown();
    int set = new_set(EVENTS("WIDTH", "BIG_SHARE"));
    count_work(set, loop_on_both, 10 * PASSES, NULL);
    struct verdict verdict = judge(set);
    CHECK(verdict.qualities[0] == TALLY_ESTIMATED && verdict.qualities[1] == TALLY_EXACT);
    CHECK_RANGE(verdict.values[0], 5900, 6100);
    CHECK_RANGE(verdict.values[1], 330, 336);
    count_work(set, run_loop, PASSES, NULL);
    verdict = judge(set);
    CHECK(verdict.qualities[0] == TALLY_NOT_COUNTED && verdict.qualities[1] == TALLY_NOT_COUNTED);
}

TEST(each_accumulated_interval_has_its_own_quality)
{
    static const enum tally_quality expected[] = {TALLY_EXACT, TALLY_NOT_COUNTED, TALLY_EXACT};
    enum tally_quality qualities[2];
    long long sums[2] = {0};

    need_both_kinds();
    int set = new_set(EVENTS("slots", "branches"));
    CHECK_OK(PAPI_start(set));
    for (int i = 0; i < LENGTH(expected); i++) {
        move_to_cpu(i % 2);
        CHECK_OK(tally_accum(set, sums, NULL, NULL));
        run_loop(PASSES);
        CHECK_OK(tally_accum(set, sums, qualities, NULL));
        CHECK(qualities[0] == expected[i] && qualities[1] == TALLY_EXACT);
    }
    CHECK_RANGE(sums[1], 3 * PASSES, 3 * PASSES + STRAY);
}

/* A pass has a branch in every two instructions on the big core, and in ten on the small one. */
static void branch_at_two_rates(long long passes)
{
    loop_on(BIG, passes);
    move_to_cpu(SMALL);
    for (long long left = passes / 5; left > 0; left--)
        __asm__ volatile(".rept 8\n nop\n .endr");
}

static void check_near(long long value, long long expected)
{
    CHECK_RANGE(value, expected * 0.97, expected * 1.03);
}

TEST(each_kind_is_scaled_by_its_own_times)
{
    const char *const *names = EVENTS(ON_BIG, ON_SMALL, "branches", FILLERS);

    need_both_kinds();
    for (int flags = PAPI_MULTIPLEX_DEFAULT; flags <= PAPI_MULTIPLEX_FORCE_SW; flags++) {
        int set = empty_set();
        CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX,
                              &(PAPI_option_t){.multiplex = {set, 2 * MILLISECOND, flags}}));
        for (int i = 0; names[i]; i++)
            CHECK_OK(PAPI_add_named_event(set, names[i]));
        count_work(set, branch_at_two_rates, LONG_PASSES, NULL);
        struct verdict verdict = judge(set);
        CHECK_EQ(verdict.qualities[2], TALLY_SCALED);
        check_near(verdict.values[0], LONG_PASSES);
        check_near(verdict.values[1], LONG_PASSES / 5);
        check_near(verdict.values[2], LONG_PASSES + LONG_PASSES / 5);
        CHECK_OK(PAPI_cleanup_eventset(set));
    }
}

TEST(a_loss_spoils_only_the_interval_that_had_it)
{
    need_both_kinds();
    int set = new_set(EVENTS("branches"));
    CHECK_OK(PAPI_start(set));
    run_loop(LONG_PASSES / 5);
    struct hog hog = hog_counters(0);
    run_loop(LONG_PASSES / 5);
    release_counters(&hog);
    sleep_times(1);
    CHECK_EQ(judge(set).qualities[0], TALLY_SCALED);
    for (int round = 0; round < 20; round++) {
        CHECK_OK(PAPI_reset(set));
        loop_on_both(PASSES);
        struct verdict verdict = judge(set);
        check_exact(&verdict, 0, 3 * PASSES);
    }
}

TEST(overflows_come_from_both_kinds)
{
    need_both_kinds();
    count_work(sampled_set(EVENTS("branches"), PASSES / 10, 0), loop_on_both, PASSES, NULL);
    CHECK_RANGE(samples.total, 29, 30);
}

static void regions_on_both_kinds(void)
{
    BEGIN("big");
    run_loop(LONG_PASSES);
    END("big");
    BEGIN("both");
    branch_at_two_rates(LONG_PASSES);
    END("both");
}

TEST(regions_scale_each_kind_by_its_own_times)
{
    need_both_kinds();
    json_t *report = report_of(ON_SMALL ",PAPI_BR_INS,branch-misses,cache-references,cache-misses,"
                                        "branch-misses:u,cache-references:u,cache-misses:u,"
                                        "PAPI_BR_CN,PAPI_BR_TKN",
                               regions_on_both_kinds);
    json_t *big = member(path_of(report, 0, "big"), "events");
    json_t *both = member(path_of(report, 0, "both"), "events");

    CHECK_TEXT(text_at(big, "cpu_atom/branches/.quality"), "not counted");
    check_near(number_at(big, "PAPI_BR_INS.sum"), LONG_PASSES);
    CHECK_TEXT(text_at(both, "PAPI_BR_INS.quality"), "scaled");
    check_near(number_at(both, "PAPI_BR_INS.sum"), LONG_PASSES + LONG_PASSES / 5);
    /* The small core has only about seven turns. Scaling by both kinds' time would double this. */
    CHECK_RANGE(100 * number_at(both, "cpu_atom/branches/.sum") / (LONG_PASSES / 5), 85, 115);
}
