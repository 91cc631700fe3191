/* Whatever the program does wrong, the cause is named once and the report is written. */
#include "regions/reports.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FAULT_SUM "events." FAULTS ".sum"

enum { PAGES = 1000, DEPTH_LIMIT = 4096 };

static json_t *report_with_complaint(const char *events, void (*program)(void), const char *words)
{
    capture_stderr();
    json_t *report = report_of(events, program);
    CHECK_CONTAINS(captured_stderr(), words);
    CHECK_EQ(count_occurrences(captured_stderr(), words), 1);
    return report;
}

static void end_with_a_typo(void)
{
    BEGIN("first");
    CHECK_ERROR(PAPI_hl_region_end("frist"), PAPI_EINVAL);
    touch_pages(PAGES);
    END("first");
    for (int i = 0; i < 5; i++) {
        BEGIN("loop");
        touch_pages(PAGES);
        CHECK_ERROR(PAPI_hl_region_end("lop"), PAPI_EINVAL);
    }
}

TEST(a_misspelt_end_loses_nothing)
{
    json_t *report = report_with_complaint(FAULTS, end_with_a_typo, "ends, but the open one is");

    CHECK_FAULTS(number_at(path_of(report, 0, "first"), FAULT_SUM), PAGES);
    CHECK_EQ(number_at(path_of(report, 0, "loop"), "calls"), 5);
    CHECK_FAULTS(number_at(path_of(report, 0, "loop"), FAULT_SUM), 5 * PAGES);
}

static void rewrite_names(void)
{
    static char in_data[] = "a";
    char on_stack[] = "c", *names[] = {in_data, on_stack};

    for (int i = 0; i < 2; i++) {
        region_of_pages(names[i], 1);
        names[i][0]++;
        region_of_pages(names[i], 1);
    }
    BEGIN("e");
    on_stack[0] = 'e';
    END(on_stack);
}

TEST(a_name_is_its_text_and_not_its_address)
{
    json_t *report = report_of(FAULTS, rewrite_names);

    for (char name[] = "a"; name[0] <= 'e'; name[0]++)
        CHECK_EQ(number_at(path_of(report, 0, name), "calls"), 1);
}

static void skip_an_end(void)
{
    CHECK_ERROR(PAPI_hl_region_begin(NULL), PAPI_EINVAL);
    BEGIN("outer");
    BEGIN("inner");
    touch_pages(PAGES);
    CHECK_ERROR(PAPI_hl_region_end(NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_hl_region_end("outer"), PAPI_EINVAL);
    CHECK_ERROR(PAPI_hl_region_end("outer"), PAPI_EINVAL);
    region_of_pages("after", PAGES);
}

TEST(ending_an_outer_region_closes_the_inner_ones)
{
    json_t *report = report_with_complaint(FAULTS, skip_an_end, "while \"inner\" is open");

    CHECK_EQ(number_at(path_of(report, 0, "outer/inner"), "unclosed"), 1);
    CHECK_EQ(number_at(path_of(report, 0, "outer"), "unclosed"), 0);
    CHECK_FAULTS(number_at(path_of(report, 0, "outer/inner"), FAULT_SUM), PAGES);
    CHECK_FAULTS(number_at(path_of(report, 0, "after"), FAULT_SUM), PAGES);
}

static int ready[2];

static void leave_open(void *stays)
{
    BEGIN("open");
    touch_pages(PAGES);
    if (stays && write(ready[1], "", 1) == 1)
        pause();
}

static void leave_regions_open_everywhere(void)
{
    char byte;

    CHECK_OK(pipe(ready));
    run_in_thread(leave_open, NULL);
    start_thread(leave_open, &byte);
    CHECK_EQ(read(ready[0], &byte, 1), 1);
    leave_open(NULL);
}

TEST(unclosed_regions_count_until_their_threads_end)
{
    json_t *report =
        report_with_complaint(FAULTS, leave_regions_open_everywhere, "\"open\" was never ended");

    for (int thread = 0; thread < 3; thread++) {
        json_t *open = path_of(report, thread, "open");
        CHECK_EQ(number_at(open, "unclosed"), 1);
        CHECK_FAULTS(number_at(open, FAULT_SUM), PAGES);
        CHECK_TEXT(text_at(open, "events." FAULTS ".quality"), "exact");
    }
}

static void enter_regions_for_ever(void *unused)
{
    (void)unused;
    region_of_pages("spin", 1);
    CHECK_EQ(write(ready[1], "", 1), 1);
    for (;;) {
        PAPI_hl_region_begin("spin");
        PAPI_hl_region_end("spin");
    }
}

static void exit_while_a_thread_works(void)
{
    char byte;

    CHECK_OK(pipe(ready));
    start_thread(enter_regions_for_ever, NULL);
    CHECK_EQ(read(ready[0], &byte, 1), 1);
    usleep(2000);
}

TEST(a_thread_that_works_through_the_exit_is_reported_whole)
{
    capture_stderr();
    json_t *report = report_of(FAULTS, exit_while_a_thread_works);
    CHECK_EQ(sum_of_records(report, "spin", "region_count"),
             number_at(path_of(report, 0, "spin"), "calls"));
}

static void one_region(void)
{
    errno = EDOM;
    BEGIN("work");
    CHECK_EQ(errno, EDOM);
    touch_pages(PAGES);
    END("work");
}

TEST(an_unusable_event_is_left_out)
{
    json_t *report = report_with_complaint("NO_SUCH_EVENT," FAULTS, one_region, "NO_SUCH_EVENT");

    CHECK_EQ(json_object_size(member(report, "event_definitions")), 1);
    CHECK_FAULTS(number_at(path_of(report, 0, "work"), FAULT_SUM), PAGES);
}

static void begin_with_an_error(void)
{
    CHECK_ERROR(PAPI_hl_region_begin("work"),
                getenv("EXPECTS_NO_BACKEND") ? PAPI_ENOCMP : PAPI_EINVAL);
    burn_cpu(MILLISECOND);
    END("work");
    region_of_pages("work", 1);
}

TEST(with_no_usable_event_regions_are_still_timed)
{
    json_t *work = path_of(
        report_with_complaint("NO_SUCH_EVENT", begin_with_an_error, "no event in PAPI_EVENTS"), 0,
        "work");

    CHECK_EQ(number_at(work, "calls"), 2);
    CHECK_AT_LEAST(number_at(work, "real_time_nsec.sum"), MILLISECOND);
    CHECK_AT_LEAST(json_object_size(member(work, "events")), 1);
}

TEST(with_no_backend_regions_are_still_timed)
{
    setenv("TALLY_BACKEND", "abacus", 1);
    setenv("EXPECTS_NO_BACKEND", "1", 1);
    json_t *work = path_of(report_with_complaint(FAULTS, begin_with_an_error, "abacus"), 0, "work");
    CHECK_AT_LEAST(number_at(work, "real_time_nsec.sum"), MILLISECOND);
    CHECK_EQ(json_object_size(member(work, "events")), 0);
}

TEST(an_untidy_event_list_reads_like_a_clean_one)
{
    capture_stderr();
    json_t *report = report_of(
        " \"Perf::Page-Faults\" ,, perf::task-clock = Delta;\r\n" FAULTS ",\r\n", one_region);
    CHECK_TEXT(captured_stderr(), "");
    CHECK_EQ(json_object_size(member(report, "event_definitions")), 2);
    CHECK_TEXT(text_at(report, "event_definitions.perf::task-clock.type"), "delta");
    CHECK_FAULTS(number_at(path_of(report, 0, "work"), "events.Perf::Page-Faults.sum"), PAGES);
}

static void run_an_own_set(void)
{
    int set = new_set(EVENTS(FAULTS));
    long long before, after;

    CHECK_OK(PAPI_start(set));
    region_of_pages("first", PAGES);
    CHECK_OK(PAPI_read(set, &before));
    region_of_pages("first", PAGES);
    CHECK_OK(PAPI_stop(set, &after));
    CHECK_FAULTS(after - before, PAGES);
    BEGIN("round");
    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    CHECK_OK(PAPI_stop(set, &after));
    END("round");
    CHECK_FAULTS(after, PAGES);
}

TEST(regions_count_beside_a_running_set)
{
    json_t *report = report_of(FAULTS, run_an_own_set);

    CHECK_FAULTS(number_at(path_of(report, 0, "first"), FAULT_SUM), 2 * PAGES);
    CHECK_FAULTS(number_at(path_of(report, 0, "round"), FAULT_SUM), PAGES);
    CHECK_TEXT(text_at(path_of(report, 0, "round"), "events." FAULTS ".quality"), "exact");
}

static void nest_too_deeply(void)
{
    for (int depth = 1; depth <= DEPTH_LIMIT + 2; depth++)
        CHECK_EQ(PAPI_hl_region_begin("deep"), depth <= DEPTH_LIMIT ? PAPI_OK : PAPI_ECOUNT);
    for (int depth = 1; depth <= DEPTH_LIMIT + 2; depth++)
        END("deep");
    region_of_pages("top", PAGES);
}

TEST(regions_nest_to_the_limit)
{
    json_t *report = report_with_complaint(FAULTS, nest_too_deeply, "at most 4096 deep");

    CHECK_EQ(sum_of_records(report, "deep", "region_count"), DEPTH_LIMIT);
    CHECK_TEXT(text_at(report, "threads.0.regions.4095.parent_region_id"), "4094");
    CHECK_FAULTS(number_at(path_of(report, 0, "top"), FAULT_SUM), PAGES);
}

static void use_odd_names(void)
{
    char name[] = "first";

    region_of_pages("\"\\\n\t\x01 caf\xc3\xa9 \xff", 1);
    region_of_pages("", 1);
    region_of_pages(name, 1);
    memcpy(name, "other", sizeof name);
    region_of_pages(name, 1);
}

TEST(any_name_gives_valid_json)
{
    json_t *records = member(report_of(FAULTS, use_odd_names), "threads.0.regions");

    CHECK_TEXT(text_at(records, "0.name"), "\"\\\n\t\x01 caf\xc3\xa9 \xef\xbf\xbd");
    CHECK_TEXT(text_at(records, "1.name"), "");
    CHECK_TEXT(text_at(records, "2.name"), "first");
    CHECK_TEXT(text_at(records, "3.name"), "other");
}

static void close_the_counters(void)
{
    int fds[4];

    BEGIN("before");
    touch_pages(PAGES);
    END("before");
    for (int count = list_event_descriptors(fds, LENGTH(fds)); count > 0; count--)
        close(fds[count - 1]);
    for (int i = 0; i < 2; i++) {
        BEGIN("cut off");
        CHECK_ERROR(PAPI_hl_region_end("cut off"), PAPI_ESYS);
    }
    CHECK_OK(PAPI_hl_stop());
    BEGIN("after");
    touch_pages(PAGES);
    END("after");
}

TEST(closing_the_counters_costs_only_the_regions_in_between)
{
    need_perf_event();
    json_t *report = report_with_complaint(FAULTS, close_the_counters, "cannot be read");
    CHECK_FAULTS(number_at(path_of(report, 0, "before"), FAULT_SUM), PAGES);
    CHECK_FAULTS(number_at(path_of(report, 0, "after"), FAULT_SUM), PAGES);
    CHECK_EQ(number_at(path_of(report, 0, "cut off"), "calls"), 2);
}
