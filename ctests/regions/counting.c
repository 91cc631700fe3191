#include "regions/reports.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define FAULT_SUM "events." FAULTS ".sum"

enum { PAGES = 1000, PASSES = 100000, LOGGED = 10000 };

/* A hybrid CPU has a group for each kind of core to read. */
#define REGION_INSTRUCTIONS (is_hybrid() ? 2000 : uses_emulation() ? 550 : 400)

static void nest(void)
{
    BEGIN("outer");
    for (int i = 1; i <= 3; i++)
        region_of_pages("inner", i * PAGES);
    touch_pages(PAGES);
    END("outer");
    region_of_pages("inner", 5 * PAGES);
}

TEST(each_call_path_has_its_totals)
{
    json_t *report = report_of(FAULTS "," CPU_TIME, nest),
           *inner = path_of(report, 0, "outer/inner");

    CHECK_EQ(number_at(inner, "calls"), 3);
    CHECK_FAULTS(number_at(inner, FAULT_SUM), 6 * PAGES);
    CHECK_FAULTS(number_at(inner, "events." FAULTS ".min"), PAGES);
    CHECK_FAULTS(number_at(inner, "events." FAULTS ".max"), 3 * PAGES);
    CHECK_TEXT(text_at(inner, "events." FAULTS ".quality"), "exact");
    CHECK_FAULTS(number_at(path_of(report, 0, "outer"), FAULT_SUM), 7 * PAGES);
    CHECK_FAULTS(number_at(path_of(report, 0, "inner"), FAULT_SUM), 5 * PAGES);
    CHECK_AT_LEAST(number_at(path_of(report, 0, "outer"), "real_time_nsec.sum"),
                   number_at(inner, "real_time_nsec.sum"));
    CHECK_TEXT(text_at(report, "tally.format_version"), "2");
}

TEST(papis_part_lists_each_entry)
{
    json_t *report = report_of(FAULTS, nest), *records = member(report, "threads.0.regions");

    CHECK_EQ(json_object_size(records), 5);
    CHECK_TEXT(text_at(records, "0.parent_region_id"), "-1");
    CHECK_TEXT(text_at(records, "2.name"), "inner");
    CHECK_TEXT(text_at(records, "2.parent_region_id"), "0");
    CHECK_FAULTS(number_at(records, "2." FAULTS), 2 * PAGES);
    CHECK_TEXT(text_at(records, "4.parent_region_id"), "-1");
    CHECK_AT_LEAST(number_at(records, "4.cycles"), 5 * PAGES);
    CHECK_TEXT(text_at(report, "event_definitions." FAULTS ".type"), "delta");
    CHECK_TEXT(text_at(report, "papi_version"), "7.2.0.0");
}

static void loop_in_regions(void)
{
    for (int i = 0; i < 10; i++) {
        int begun = PAPI_hl_region_begin("loop");
        run_loop(PASSES);
        CHECK_OK(PAPI_hl_region_end("loop") | begun);
    }
}

TEST(the_defaults_count_instructions_exactly)
{
    need_emulated_pmu();
    json_t *loop = path_of(report_of("", loop_in_regions), 0, "loop");
    CHECK_RANGE(number_at(loop, "events.PAPI_TOT_INS.min"), 2 * PASSES,
                2 * PASSES + REGION_INSTRUCTIONS);
    CHECK_RANGE(number_at(loop, "events.PAPI_TOT_INS.sum"), 20 * PASSES,
                20 * PASSES + 10 * REGION_INSTRUCTIONS);
    CHECK_AT_LEAST(number_at(loop, "events.PAPI_TOT_CYC.sum"), 20 * PASSES);
}

TEST(with_no_pmu_the_defaults_are_the_systems_events)
{
    need_no_pmu();
    json_t *report = report_of(" ", nest);
    CHECK_EQ(json_object_size(member(report, "event_definitions")), 3);
    CHECK_FAULTS(number_at(path_of(report, 0, "inner"), FAULT_SUM), 5 * PAGES);
    CHECK_AT_LEAST(number_at(path_of(report, 0, "inner"), "events." CPU_TIME ".sum"), 5 * PAGES);
}

TEST(estimates_are_marked_in_the_report)
{
    need_no_pmu();
    json_t *report = report_of("PAPI_TOT_CYC," FAULTS, nest), *inner = path_of(report, 0, "inner");
    CHECK_TEXT(text_at(report, "event_definitions.PAPI_TOT_CYC.quality"), "estimated");
    CHECK_TEXT(text_at(inner, "events.PAPI_TOT_CYC.quality"), "estimated");
    CHECK_TEXT(text_at(inner, "events." FAULTS ".quality"), "exact");
    CHECK_FAULTS(number_at(inner, FAULT_SUM), 5 * PAGES);
}

static void many_short_regions(void)
{
    for (int i = 0; i < 250; i++) {
        BEGIN("short");
        run_loop(4 * PASSES);
        END("short");
    }
}

/* Each entry is a fifth of a turn at most, so most of them see only some of the events. */
TEST(multiplexed_short_regions_get_fair_totals)
{
    char events[1024] = "";

    need_emulated_pmu();
    for (int i = 0, length = 0; i < INSTRUCTION_SPELLINGS; i++)
        length += sprintf(events + length, "%s,", instruction_spelling(i));
    /*
     * The kernel keeps every counter busy. Rotation has two or three groups, whose 10 ms turns end
     * at ticks of 4 ms: so of two groups, one always has 12 ms and the other 8.
     */
    int counters = free_counters(PERF_COUNT_HW_INSTRUCTIONS);
    int percent = uses_emulation() ? 100 / ((INSTRUCTION_SPELLINGS + counters - 1) / counters)
                                   : 100 * counters / INSTRUCTION_SPELLINGS;
    int slack = uses_emulation() ? 15 : 10;
    json_t *report = report_of(events, many_short_regions), *event;
    const char *name;
    CHECK_EQ(json_object_size(member(report, "event_definitions")), INSTRUCTION_SPELLINGS);
    json_object_foreach(member(path_of(report, 0, "short"), "events"), name, event) {
        CHECK_RANGE(number_at(event, "sum"), 2000LL * PASSES * 98 / 100,
                    2000LL * PASSES * 102 / 100);
        CHECK_TEXT(text_at(event, "quality"), "scaled");
        CHECK_RANGE(100 * strtod(text_at(event, "coverage"), NULL), percent - slack,
                    percent + slack);
        CHECK_EQ(sum_of_records(report, "short", name), number_at(event, "sum"));
    }
}

static void lose_counters_midway(void)
{
    BEGIN("outer");
    run_loop(50 * PASSES);
    struct hog hog = hog_counters(0);
    BEGIN("starved");
    run_loop(50 * PASSES);
    END("starved");
    release_counters(&hog);
    END("outer");
}

TEST(regions_say_when_others_took_the_counters)
{
    need_direct_backend();
    need_emulated_pmu();
    json_t *report = report_of("PAPI_TOT_INS", lose_counters_midway);
    CHECK_TEXT(text_at(path_of(report, 0, "outer/starved"), "events.PAPI_TOT_INS.quality"),
               "not counted");
    CHECK_TEXT(text_at(path_of(report, 0, "outer"), "events.PAPI_TOT_INS.quality"), "scaled");
    CHECK_RANGE(number_at(path_of(report, 0, "outer"), "events.PAPI_TOT_INS.sum"), 190 * PASSES,
                215 * PASSES);
}

static void read_twice(void)
{
    CHECK_ERROR(PAPI_hl_read("none"), PAPI_EMISC);
    region_of_pages("before", PAGES);
    CHECK_ERROR(PAPI_hl_read("before"), PAPI_EMISC);
    BEGIN("steps");
    for (int i = 0; i < 2; i++) {
        region_of_pages("step", PAGES);
        CHECK_OK(PAPI_hl_read("steps"));
    }
    touch_pages(PAGES);
    END("steps");
}

TEST(reads_and_instants_are_reported)
{
    json_t *report = report_of(FAULTS "," MINOR_FAULTS "=instant", read_twice);
    json_t *steps = member(report, "threads.0.regions.1");

    CHECK_FAULTS(number_at(steps, FAULTS ".read_1"), PAGES);
    CHECK_FAULTS(number_at(steps, FAULTS ".read_2"), 2 * PAGES);
    CHECK_FAULTS(number_at(steps, FAULTS ".region_value"), 3 * PAGES);
    CHECK_FAULTS(number_at(steps, MINOR_FAULTS ".region_value"), 4 * PAGES);
    CHECK_TEXT(text_at(report, "event_definitions." MINOR_FAULTS ".type"), "instant");
    CHECK_TEXT(text_at(report, "threads.0.regions.3.parent_region_id"), "1");
}

static void go_past_the_cap(void)
{
    for (int i = 0; i < LOGGED; i++) {
        BEGIN("outer");
        region_of_pages(i < LOGGED - 100 ? "early" : "late", 1);
        END("outer");
    }
}

TEST(totals_stay_exact_past_the_cap_on_single_entries)
{
    json_t *report = report_of(FAULTS, go_past_the_cap),
           *records = member(report, "threads.0.regions");

    CHECK_EQ(json_object_size(records), LOGGED + 3);
    CHECK_TEXT(text_at(records, "10002.name"), "late");
    CHECK_TEXT(text_at(records, "10002.parent_region_id"), "10000");
    CHECK_EQ(sum_of_records(report, "outer", "region_count"), LOGGED);
    CHECK_EQ(sum_of_records(report, "early", "region_count"), LOGGED - 100);
    CHECK_FAULTS(sum_of_records(report, "early", FAULTS), LOGGED - 100);
    CHECK_FAULTS(sum_of_records(report, "late", FAULTS), 100);
    CHECK_EQ(sum_of_records(report, "outer", "real_time_nsec"),
             number_at(path_of(report, 0, "outer"), "real_time_nsec.sum"));
}

static void work_as_thread(void *pages)
{
    for (int i = 0; i < 10; i++)
        region_of_pages("work", *(int *)pages / 10);
}

static void work_in_threads(void)
{
    int pages[] = {PAGES, 2 * PAGES, 4 * PAGES};
    pthread_t threads[LENGTH(pages)];

    for (int i = 0; i < LENGTH(pages); i++)
        threads[i] = start_thread(work_as_thread, &pages[i]);
    for (int i = 0; i < LENGTH(pages); i++)
        join_thread(threads[i]);
    CHECK_EQ(count_event_descriptors(), 0);
}

TEST(each_thread_has_its_own_regions)
{
    json_t *report = report_of(FAULTS, work_in_threads);
    int thousands = 0;

    CHECK_EQ(json_object_size(member(report, "threads")), 3);
    for (int thread = 0; thread < 3; thread++)
        thousands |= number_at(path_of(report, thread, "work"), FAULT_SUM) / PAGES;
    CHECK_EQ(thousands, 7);
    setenv("PAPI_HL_THREAD_MULTIPLE", "0", 1);
    report = report_of(FAULTS, work_in_threads);
    CHECK_EQ(json_object_size(member(report, "threads")), 1);
    CHECK_EQ(json_object_size(member(report, "threads.0.regions")), 30);
}

static void fork_inside_a_region(void)
{
    int status;

    region_of_pages("parent", PAGES);
    BEGIN("across");
    touch_pages(4 * PAGES);
    if (fork() == 0)
        exit(0);
    CHECK(wait(&status) > 0 && status == 0);
    if (fork() == 0) {
        region_of_pages("child", 2 * PAGES);
        END("across");
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    END("across");
}

/* The child exits first, and so takes the plain name. */
TEST(a_forked_child_reports_only_its_own_work)
{
    /* A partial report of a slow parent's would take the first name. */
    setenv("TALLY_CHECKPOINTS", "0", 1);
    json_t *child = report_of(FAULTS, fork_inside_a_region),
           *parent = other_report("rank_000000-2.json");

    CHECK(parent && !other_report("rank_000000-3.json"));
    CHECK_FAULTS(sum_of_records(parent, "parent", FAULTS), PAGES);
    CHECK_EQ(sum_of_records(parent, "child", "region_count"), 0);
    CHECK_EQ(sum_of_records(child, "parent", "region_count"), 0);
    CHECK_EQ(json_array_size(member(json_array_get(member(child, "tally.threads"), 0), "paths")),
             2);
    CHECK_FAULTS(number_at(path_of(child, 0, "across/child"), FAULT_SUM), 2 * PAGES);
    CHECK_EQ(number_at(path_of(child, 0, "across"), "calls"), 1);
}

static void mix_with_other_calls(void)
{
    float real, cpu, rate;
    long long count;

    CHECK_ERROR(PAPI_hl_stop(), PAPI_ENOEVNT);
    region_of_pages("work", PAGES);
    int set = new_set(EVENTS(FAULTS));
    CHECK_FAULTS(least_count(set, touch_pages, PAGES), PAGES);
    CHECK_OK(PAPI_hl_stop());
    CHECK_FAULTS(least_count(set, touch_pages, PAGES), PAGES);
    region_of_pages("work", PAGES);
    CHECK_OK(PAPI_epc(code_of(FAULTS), &real, &cpu, &count, &count, &count, &rate));
    region_of_pages("work", PAGES);
    CHECK_ERROR(PAPI_rate_stop(), PAPI_ENOEVNT);
    PAPI_shutdown();
    region_of_pages("work", PAGES);
    PAPI_shutdown();
}

TEST(regions_take_turns_with_sets_rates_and_shutdowns)
{
    json_t *work = path_of(report_of(FAULTS, mix_with_other_calls), 0, "work");

    CHECK_FAULTS(number_at(work, FAULT_SUM), 4 * PAGES);
    CHECK_TEXT(text_at(work, "events." FAULTS ".quality"), "exact");
}

static void stop_inside_a_region(void)
{
    BEGIN("outer");
    touch_pages(PAGES);
    CHECK_OK(PAPI_hl_stop());
    usleep(20000);
    region_of_pages("inner", PAGES);
    END("outer");
}

TEST(time_without_counters_is_not_made_up_for)
{
    json_t *report = report_of(FAULTS, stop_inside_a_region), *outer = path_of(report, 0, "outer");

    CHECK_FAULTS(number_at(outer, FAULT_SUM), 2 * PAGES);
    CHECK_TEXT(text_at(outer, "events." FAULTS ".quality"), "estimated");
    CHECK_CONTAINS(text_at(outer, "events." FAULTS ".coverage"), "0.");
    CHECK_TEXT(text_at(path_of(report, 0, "outer/inner"), "events." FAULTS ".quality"), "exact");
}
