/* A program that never reaches its exit handlers still leaves a report, at no cost to its counts.
 */
#include "regions/reports.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#define FAULT_SUM "events." FAULTS ".sum"

enum { PAGES = 1000, STEPS = 20 };

static int fatal_signal;

static void end_abruptly(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    BEGIN("main");
    for (int i = 0; i < STEPS; i++)
        region_of_pages("step", PAGES / STEPS);
    touch_pages(PAGES);
    /* A slow machine may have saved before that work was done. */
    wait_for_checkpoint();
    CHECK_OK(chdir(getenv("PAPI_OUTPUT_DIRECTORY")));
    CHECK_OK(unlink("papi_hl_output/rank_000000.json"));
    wait_for_checkpoint();
    if (fatal_signal)
        raise(fatal_signal);
    _exit(3);
}

static void expect_partial_report(int signal_number)
{
    fatal_signal = signal_number;
    json_t *report = report_after(FAULTS, end_abruptly, signal_number ? signal_number : 3 << 8);

    CHECK_TEXT(text_at(report, "tally.partial"), "yes");
    CHECK_EQ(number_at(path_of(report, 0, "main/step"), "calls"), STEPS);
    CHECK_EQ(sum_of_records(report, "step", "region_count"), STEPS);
    CHECK_FAULTS(number_at(path_of(report, 0, "main/step"), FAULT_SUM), PAGES);
    CHECK_EQ(number_at(path_of(report, 0, "main"), "unclosed"), 1);
    CHECK_FAULTS(number_at(path_of(report, 0, "main"), FAULT_SUM), 2 * PAGES);
}

TEST(a_killed_program_leaves_its_open_regions_too)
{
    expect_partial_report(SIGKILL);
}

TEST(an_exit_with_no_handlers_keeps_its_status)
{
    expect_partial_report(0);
}

static void sleep_through_a_checkpoint(void)
{
    region_of_pages("warm", 1);
    BEGIN("asleep");
    wait_for_checkpoint();
    END("asleep");
}

TEST(saving_is_counted_in_no_region)
{
    need_perf_event();
    need_io_accounting();
    setenv("TALLY_REGION_SCOPE", "process", 1);
    json_t *report = report_of(FAULTS ",io:::wchar,io:::syscw", sleep_through_a_checkpoint);
    json_t *asleep = path_of(report, 0, "asleep");

    CHECK(!json_object_get(member(report, "tally"), "partial"));
    CHECK(!other_report("rank_000000-2.json"));
    CHECK_FAULTS(number_at(asleep, FAULT_SUM), 0);
    CHECK_EQ(number_at(asleep, "events.io:::wchar.sum"), 0);
    CHECK_EQ(number_at(asleep, "events.io:::syscw.sum"), 0);
}

static void *outlive_main(void *unused)
{
    usleep(10000);
    region_of_pages("last", PAGES);
    return unused;
}

static void leave_by_pthread_exit(void)
{
    region_of_pages("first", 1);
    CHECK_OK(pthread_create(&(pthread_t){0}, NULL, outlive_main, NULL));
    pthread_exit(NULL);
}

TEST(saving_keeps_no_process_alive)
{
    need_no_thread_sanitizer("it has a thread of its own, which does");
    skip_under_qemu_user("the emulator has a thread of its own, which does");
    CHECK_FAULTS(number_at(path_of(report_of(FAULTS, leave_by_pthread_exit), 1, "last"), FAULT_SUM),
                 PAGES);
}

static sigjmp_buf way_out;

static void jump_out(int signal_number)
{
    (void)signal_number;
    siglongjmp(way_out, 1); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void jump_out_of_region_calls(void)
{
    static int jumps;

    signal(SIGALRM, jump_out);
    region_of_pages("poll", 1);
    sigsetjmp(way_out, 1);
    /* This closes an entry that the jump has left open. */
    PAPI_hl_region_end("poll");
    if (jumps++ < STEPS) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200 + 7 * jumps}, NULL);
        for (;;) {
            PAPI_hl_region_begin("poll");
            PAPI_hl_region_end("poll");
        }
    }
    region_of_pages("later", PAGES);
}

TEST(a_jump_out_of_a_region_call_spoils_nothing_later)
{
    need_no_thread_sanitizer("it cannot follow a jump out of a handler that it has deferred");
    capture_stderr();
    json_t *later = path_of(report_of(FAULTS, jump_out_of_region_calls), 0, "later");

    CHECK_FAULTS(number_at(later, FAULT_SUM), PAGES);
    CHECK_TEXT(text_at(later, "events." FAULTS ".quality"), "exact");
}

enum { LISTED = 10000, LATE_READS = 5 };

static void read_too_often(void)
{
    BEGIN("long");
    for (int i = 1; i < LISTED + LATE_READS; i++)
        CHECK_OK(PAPI_hl_read("long"));
    END("long");
}

TEST(a_reading_that_is_left_out_is_named)
{
    capture_stderr();
    json_t *report = report_of(FAULTS, read_too_often);

    CHECK_EQ(count_occurrences(captured_stderr(), "calls of PAPI_hl_read are left out"), 1);
    CHECK_EQ(number_at(json_array_get(member(report, "tally.threads"), 0), "dropped_reads"),
             LATE_READS);
}
