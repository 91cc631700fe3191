/* What a user does first, on each emulated x86 CPU. ftests/x86_counts.f90 does it in Fortran. */
#include "regions/reports.h"
#include "x86/programs_guest.h"
#include "x86/programs_loop.h"

#include <unistd.h>

enum { ROUNDS = 4000, READS = 100, EVENT_COUNT = 4 };

/* The reads take less than a tick, but they may meet one, and fault in a page of code. */
enum { INTERRUPTS = 3 };

/* The last is a sum of several counters, on every model. */
#define EVENT_LIST "PAPI_TOT_INS", "PAPI_LD_INS", "PAPI_BR_INS", "PAPI_BR_UCN"

static const long long per_round[EVENT_COUNT] = {INSTRUCTIONS, LOADS, BRANCHES, UNCONDITIONAL};

/* The code around the loop adds a little: less than one event for each round, so it hides no fault.
 */
static void check_count(int event, long long count)
{
    CHECK_RANGE(count, per_round[event] * ROUNDS, (per_round[event] + 1) * ROUNDS - 1);
}

static void count_between_reads(int set, long rounds, long long *counts)
{
    long long before[EVENT_COUNT];
    int first = PAPI_read(set, before);

    run_known_loop(rounds);
    CHECK_OK(PAPI_read(set, counts));
    CHECK_OK(first);
    for (int i = 0; i < EVENT_COUNT; i++)
        counts[i] -= before[i];
}

static void check_instrumented_loop(void *unused)
{
    int set = new_set(EVENTS(EVENT_LIST));
    long long counts[EVENT_COUNT];

    (void)unused;
    CHECK_OK(PAPI_start(set));
    count_between_reads(set, ROUNDS, counts);
    CHECK_OK(PAPI_stop(set, NULL));
    for (int i = 0; i < EVENT_COUNT; i++)
        check_count(i, counts[i]);
}

TEST(a_c_program_gets_true_counts)
{
    need_x86_model();
    on_each_core(check_instrumented_loop, NULL);
}

TEST(a_c_program_gets_exactly_its_flops)
{
    long long before, after;

    if (need_x86_model() == ALDER_LAKE)
        SKIP("small cores count no floating point");
    int set = new_set(EVENTS("PAPI_FP_OPS"));
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_read(set, &before));
    run_known_loop(ROUNDS);
    CHECK_OK(PAPI_read(set, &after));
    CHECK_EQ(after - before, float_operations(EVERY) * ROUNDS);
}

/* How many of some pairs of reads have the kernel run between them. */
static int count_kernel_entries(int set, bool makes_system_call)
{
    long long before[1 + EVENT_COUNT], after[1 + EVENT_COUNT];
    int entries = 0;

    for (int i = 0; i < READS; i++) {
        CHECK_OK(PAPI_read(set, before));
        if (makes_system_call)
            getppid();
        CHECK_OK(PAPI_read(set, after));
        entries += after[0] != before[0];
    }
    return entries;
}

static void check_reads(void *unused)
{
    (void)unused;
    int set = new_set(EVENTS("instructions:k", EVENT_LIST));
    CHECK_OK(PAPI_start(set));
    CHECK_RANGE(count_kernel_entries(set, false), 0, INTERRUPTS);
    CHECK_EQ(count_kernel_entries(set, true), READS);
}

TEST(a_c_program_reads_with_no_system_call)
{
    need_x86_model();
    if (!may_count_kernel())
        SKIP("it needs permission to count kernel mode");
    on_each_core(check_reads, NULL);
}

static void check_stat(void *unused)
{
    const char *const *names = EVENTS(EVENT_LIST);
    json_t *document =
        run_tally(EVENTS("stat", "-u", "--json", "-o", "-", "-e", names[0], "-e", names[1], "-e",
                         names[2], "-e", names[3], "--", write_known_program(ROUNDS)));

    (void)unused;
    for (int i = 0; i < EVENT_COUNT; i++) {
        json_t *event = entry_named(document, "events", names[i]);
        CHECK_TEXT(text_at(event, "quality"), "exact");
        check_count(i, (long long)json_number_value(member(event, "value")));
    }
    json_decref(document);
}

TEST(tally_stat_gets_true_counts)
{
    need_x86_model();
    on_each_core(check_stat, NULL);
}
