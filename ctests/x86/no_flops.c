/* A measurement of no floating point gives 0, whichever way the library has to go. */
#include "regions/reports.h"
#include "support/sampling.h"
#include "x86/programs_guest.h"

#include <sde_lib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PASSES = 300000, ROUNDS = 100 };

/* On AMD this preset counts conversions and comparisons too, and takes one counter. */
static const char *flops_event(void)
{
    int model = need_x86_guest();

    if (is_hybrid())
        SKIP("small cores count no floating point");
    return model & (ZEN4 | ZEN5) ? "PAPI_FP_INS" : "PAPI_FP_OPS";
}

static void check_every_call(int set)
{
    long long values[MAX_TEST_EVENTS], sums[MAX_TEST_EVENTS] = {0}, cycles;
    enum tally_quality qualities[MAX_TEST_EVENTS];
    double coverage[MAX_TEST_EVENTS];

    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < ROUNDS; round++) {
        run_loop(PASSES);
        CHECK_OK(PAPI_read(set, values));
        CHECK_OK(PAPI_read_ts(set, values, &cycles));
        CHECK_OK(tally_read(set, values, qualities, coverage));
        CHECK(PAPI_get_virt_cyc() > 0 && PAPI_get_real_usec() > 0);
        if (round == 1 || round == ROUNDS / 4)
            CHECK_OK(PAPI_accum(set, sums));
    }
    CHECK_OK(PAPI_stop(set, values));
    CHECK_OK(tally_read(set, values, qualities, NULL));
    CHECK(qualities[0] != TALLY_NOT_COUNTED);
    CHECK_EQ(sums[0] + values[0], 0);
    CHECK_OK(PAPI_cleanup_eventset(set));
}

TEST(plain_mixed_and_sampled_sets)
{
    check_every_call(new_set(EVENTS(flops_event())));
    check_every_call(new_set(EVENTS(flops_event(), CPU_TIME, FAULTS)));
    int set = new_set(EVENTS(flops_event(), CPU_TIME));
    CHECK_OK(PAPI_overflow(set, code_of(CPU_TIME), MILLISECOND, 0, count_sample));
    check_every_call(set);
    CHECK_AT_LEAST(samples.total, 1);
}

TEST(multiplexed_sets)
{
    for (int flags = PAPI_MULTIPLEX_DEFAULT; flags <= PAPI_MULTIPLEX_FORCE_SW; flags++) {
        int set = new_set(EVENTS(flops_event()));
        CHECK_OK(
            PAPI_set_opt(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex = {set, MILLISECOND, flags}}));
        for (int i = 0; i < INSTRUCTION_SPELLINGS; i++)
            CHECK_OK(PAPI_add_named_event(set, instruction_spelling(i)));
        check_every_call(set);
    }
}

static void publish_reals(void)
{
    static double energy = 1.5;
    static float level = 0.25F;
    papi_handle_t library = papi_sde_init("app");

    CHECK_OK(papi_sde_register_counter(library, "energy", PAPI_SDE_RO | PAPI_SDE_DELTA,
                                       PAPI_SDE_double, &energy));
    CHECK_OK(papi_sde_register_counter(library, "level", PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                       PAPI_SDE_float, &level));
    CHECK_OK(papi_sde_add_counter_to_group(library, "energy", "most", PAPI_SDE_MAX));
    CHECK_OK(papi_sde_add_counter_to_group(library, "level", "most", PAPI_SDE_MAX));
}

TEST(ratios_and_real_values)
{
    const char *flops = flops_event();
    char path[32];
    int file = memfd_create("events", 0);

    dprintf(file, "EVENT,RATIO,DERIVED_INFIX,1.5*N0/N1," FAULTS "," CPU_TIME "\n");
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
    need_component("sde");
    publish_reals();
    check_every_call(new_set(EVENTS(flops, "RATIO", "sde:::app::energy", "sde:::app::most")));
}

TEST(rates)
{
    float real, cpu, rate;
    long long operations;

    flops_event();
    for (int round = 0; round < 4; round++) {
        run_loop(PASSES);
        CHECK_OK(PAPI_flops_rate(PAPI_FP_OPS, &real, &cpu, &operations, &rate));
        CHECK_EQ(operations, 0);
    }
    CHECK(real > 0 && rate == 0);
}

static void nested_regions(void)
{
    publish_reals();
    BEGIN("outer");
    for (int round = 0; round < ROUNDS; round++) {
        BEGIN("inner");
        run_loop(PASSES);
        CHECK_OK(PAPI_hl_read("inner"));
        END("inner");
    }
    END("outer");
}

TEST(nested_regions)
{
    char events[1024];
    int length = sprintf(events, "%s,sde:::app::energy", flops_event());

    for (int takes_turns = 0; takes_turns <= 1; takes_turns++) {
        for (int i = 0; takes_turns && i < INSTRUCTION_SPELLINGS; i++)
            length += sprintf(events + length, ",%s", instruction_spelling(i));
        json_t *outer = path_of(report_of(events, nested_regions), 0, "outer");
        json_t *flops = member(member(outer, "events"), flops_event());
        CHECK_EQ(number_at(flops, "sum"), 0);
        CHECK_TEXT(text_at(flops, "quality"), takes_turns ? "scaled" : "exact");
    }
}
