/* What fits beside the NMI watchdog, and what happens to the rest, on each emulated x86 CPU. */
#include "base/thread_id.h"
#include "regions/reports.h"
#include "x86/programs_guest.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { PASSES = 200000, LONG_PASSES = 30000000, STRAY = 10000 };

/* They are distinct events on every model, and more than any has counters for. */
#define MANY_EVENTS                                                                                \
    "branches", "PAPI_TOT_INS", "PAPI_TOT_CYC", "branch-misses", "cache-references",               \
        "cache-misses", "branches:u", "branch-misses:u", "cache-references:u", "cache-misses:u",   \
        "branch-instructions", "branch-instructions:u"

enum scope { PLAIN, INHERITING, ATTACHED, PROCESS, ONE_CPU, BESIDE_ANOTHER, SCOPES };

/* PAPI_NULL if the backend has no such scope. */
static int set_with_scope(enum scope scope)
{
    int set = empty_set(), status = PAPI_assign_eventset_component(set, 0);

    if (scope == INHERITING)
        status = PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}});
    else if (scope == ATTACHED)
        status = PAPI_attach(set, current_tid());
    else if (scope == PROCESS)
        status = PAPI_set_opt(
            PAPI_GRANUL,
            &(PAPI_option_t){.granularity = {.eventset = set, .granularity = PAPI_GRN_PROC}});
    else if (scope == ONE_CPU)
        status = PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {set, sched_getcpu()}});
    CHECK(status == PAPI_OK || uses_emulation());
    return status == PAPI_OK ? set : PAPI_NULL;
}

static void check_all_are_exact(int set)
{
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];

    count_work(set, run_loop, PASSES, values);
    CHECK_RANGE(values[0], PASSES, PASSES + STRAY);
    CHECK_OK(tally_read(set, values, qualities, NULL));
    for (int i = 0; i < PAPI_num_events(set); i++)
        CHECK_EQ(qualities[i], TALLY_EXACT);
    CHECK_OK(PAPI_cleanup_eventset(set));
}

/* Adds events until one is refused, and returns how many were not. */
static int fill(int set, const char *const names[])
{
    int count = 0, status;

    while ((status = PAPI_add_named_event(set, names[count])) == PAPI_OK)
        CHECK(names[++count]);
    CHECK_ERROR(status, PAPI_ECNFLCT);
    return count;
}

static void fill_in_every_scope(void *unused)
{
    int plain_count = 0;

    (void)unused;
    for (enum scope scope = PLAIN; scope < SCOPES; scope++) {
        int set = set_with_scope(scope), other = new_set(EVENTS("PAPI_TOT_INS"));
        if (set == PAPI_NULL)
            continue;
        if (scope == BESIDE_ANOTHER)
            CHECK_OK(PAPI_start(other));
        int count = fill(set, EVENTS(MANY_EVENTS));
        /* The set's cycles have the fixed counter on Intel, so the watchdog needs another too. */
        CHECK_CONTAINS(tally_last_error(), has_watchdog() ? "NMI watchdog" : "no counter left");
        if (scope == BESIDE_ANOTHER)
            CHECK_OK(PAPI_stop(other, NULL));
        plain_count = scope == PLAIN ? count : plain_count;
        /* One CPU of a hybrid may be a big one. */
        CHECK_RANGE(count, plain_count, plain_count + (scope == ONE_CPU && is_hybrid() ? 2 : 0));
        check_all_are_exact(set);
    }
}

TEST(every_scope_takes_the_same_events_and_counts_them)
{
    need_x86_guest();
    on_each_core(fill_in_every_scope, NULL);
}

/* The kernel's own answer: whether a pinned group of those raw codes gets its counters. */
static bool runs_pinned(const unsigned *codes, int count)
{
    int fds[MAX_TEST_EVENTS] = {-1}, opened = 0;
    long long value;

    for (; opened < count; opened++) {
        struct perf_event_attr attr = kernel_event(PERF_TYPE_RAW, codes[opened]);
        attr.pinned = !opened;
        if ((fds[opened] = open_kernel_event(attr, opened ? fds[0] : -1)) < 0)
            break;
    }
    bool runs = opened == count && read(fds[0], &value, sizeof value) > 0;
    while (opened > 0)
        close(fds[--opened]);
    return runs;
}

/*
 * On AMD, event 3 takes two counters. On Intel, some of these have fixed counters, and 0x148 and
 * 0xd1 may use only some of the general ones.
 */
TEST(a_set_takes_an_event_exactly_if_the_group_then_runs)
{
    static const unsigned on_amd[] = {0x0f03, 0x0803, 0x76, 0xc0, 0xc2};
    static const unsigned on_intel[] = {0x3c, 0xc0, 0xc4, 0x0148, 0x08d1};
    const unsigned *pool = need_x86_guest() & ZEN ? on_amd : on_intel;
    unsigned short random_state[3] = {13};

    if (is_hybrid())
        SKIP("a raw code means something else to each kind of core");
    for (int round = 0; round < 12; round++) {
        int set = set_with_scope(round % 2 ? ATTACHED : PLAIN), count = 0;
        unsigned codes[MAX_TEST_EVENTS];
        for (int attempt = 0; attempt < 10; attempt++) {
            char name[32];
            codes[count] = pool[nrand48(random_state) % LENGTH(on_amd)];
            /* The leading zeros make each name a new event. */
            snprintf(name, sizeof name, "r%0*x", 4 + attempt, codes[count]);
            bool runs = runs_pinned(codes, count + 1);
            CHECK_EQ(PAPI_add_named_event(set, name), runs ? PAPI_OK : PAPI_ECNFLCT);
            count += runs;
        }
        CHECK_OK(PAPI_cleanup_eventset(set));
    }
}

static void check_turns(int flags)
{
    const char *const *names = EVENTS(MANY_EVENTS, "PAPI_BR_UCN");
    PAPI_option_t option = {.multiplex = {empty_set(), 2 * MILLISECOND, flags}};
    int set = option.multiplex.eventset, pair[] = {code_of("branches"), code_of("cache-misses:u")};
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];
    double coverage[MAX_TEST_EVENTS];

    CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX, &option));
    for (int i = 0; names[i]; i++)
        CHECK_OK(PAPI_add_named_event(set, names[i]));
    CHECK_OK(tally_keep_together(set, pair, LENGTH(pair)));
    /* The first run waits for code to be read in, which would make the work unsteady. */
    count_work(set, run_loop, LONG_PASSES / 4, values);
    count_work(set, run_loop, LONG_PASSES, values);
    CHECK_OK(tally_read(set, values, qualities, coverage));
    for (int i = 0; names[i]; i++)
        CHECK_RANGE(qualities[i], TALLY_EXACT, TALLY_SCALED);
    CHECK_EQ(qualities[0], TALLY_SCALED);
    CHECK_RANGE(values[0], LONG_PASSES * 0.97, LONG_PASSES * 1.03);
    CHECK_RANGE(values[1], 2 * LONG_PASSES * 0.97, 2 * LONG_PASSES * 1.03);
    CHECK_RANGE(1e4 * coverage[9], 1e4 * coverage[0] - 10, 1e4 * coverage[0] + 10);
    /* All branches less the conditional ones, which is near 0 only if both saw the same passes. */
    CHECK_RANGE(values[12], 0, STRAY);
    CHECK_OK(PAPI_cleanup_eventset(set));
}

static void check_both_ways_of_taking_turns(void *unused)
{
    (void)unused;
    check_turns(PAPI_MULTIPLEX_FORCE_SW);
    if (!uses_emulation())
        check_turns(PAPI_MULTIPLEX_DEFAULT);
}

TEST(what_does_not_fit_takes_turns_in_whole_formulas)
{
    need_x86_guest();
    on_each_core(check_both_ways_of_taking_turns, NULL);
}

TEST(events_that_cannot_be_together_stay_as_they_were)
{
    int codes[MAX_TEST_EVENTS], count = LENGTH(codes);

    need_x86_guest();
    int set = empty_set();
    CHECK_OK(PAPI_set_multiplex(set));
    for (const char *const *name = EVENTS(MANY_EVENTS); *name; name++)
        CHECK_OK(PAPI_add_named_event(set, *name));
    CHECK_OK(PAPI_list_events(set, codes, &count));
    CHECK_ERROR(tally_keep_together(set, codes, count), PAPI_ECNFLCT);
    CHECK_ERROR(tally_keep_together(set, (int[]){codes[0], PAPI_BR_UCN}, 2), PAPI_EINVAL);
    CHECK_ERROR(tally_keep_together(set, codes, 0), PAPI_EINVAL);
    CHECK_ERROR(tally_keep_together(set, NULL, 1), PAPI_EINVAL);
    CHECK_OK(tally_keep_together(set, codes, 2));
    CHECK_OK(PAPI_start(set));
    CHECK_ERROR(tally_keep_together(set, codes, 2), PAPI_EISRUN);
}

static void many_entries(void)
{
    for (int i = 0; i < 100; i++) {
        BEGIN("loop");
        run_loop(LONG_PASSES / 50);
        END("loop");
    }
}

TEST(regions_take_turns_unasked_and_keep_a_figure_together)
{
    need_x86_guest();
    json_t *report = report_of("branches:u,branch-misses:u,cache-references,cache-misses,"
                               "cache-references:u,cache-misses:u,branch-instructions,PAPI_BR_CN,"
                               "PAPI_BR_INS,IPC",
                               many_entries);
    json_t *events = member(path_of(report, 0, "loop"), "events");

    CHECK_EQ(json_object_size(events), 11);
    CHECK_TEXT(text_at(events, "PAPI_BR_INS.quality"), "scaled");
    CHECK_RANGE(number_at(events, "PAPI_BR_INS.sum"), 2 * LONG_PASSES * 0.97,
                2 * LONG_PASSES * 1.03);
    CHECK_TEXT(text_at(events, "PAPI_TOT_INS.coverage"), text_at(events, "PAPI_TOT_CYC.coverage"));
}
