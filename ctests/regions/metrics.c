#include "regions/reports.h"

#include <stdio.h>
#include <string.h>

enum { PAGES = 1000, PASSES = 1000000, REGION_INSTRUCTIONS = 2000 };

static void fault(void)
{
    region_of_pages("work", PAGES);
}

static void loop(void)
{
    BEGIN("work");
    run_loop(PASSES);
    END("work");
}

TEST(a_metric_brings_its_events_and_formulas)
{
    json_t *report = report_of(MINOR_FAULTS ", os," FAULTS ",OS", fault);

    CHECK_FAULTS(number_at(path_of(report, 0, "work"), "events." FAULTS ".sum"), PAGES);
    CHECK_FAULTS(number_at(path_of(report, 0, "work"), "events." MINOR_FAULTS ".sum"), PAGES);
    CHECK_EQ(json_object_size(member(report, "tally.metrics")), 1);
    CHECK_CONTAINS(text_at(report, "tally.metrics.OS.figures.Faults/s.formula"), FAULTS);
}

TEST(an_unavailable_metric_is_named_with_the_reason)
{
    need_no_pmu();
    capture_stderr();
    json_t *report = report_of("ipc," FAULTS, fault);
    CHECK_CONTAINS(captured_stderr(), "leave out a metric: IPC: PAPI_TOT_INS: ");
    CHECK_EQ(json_object_size(member(report, "event_definitions")), 1);
}

TEST(the_ipc_metric_counts_a_known_loop)
{
    need_emulated_pmu();
    json_t *report = report_of("Ipc", loop), *work = path_of(report, 0, "work");
    CHECK_RANGE(number_at(work, "events.PAPI_TOT_INS.sum"), 2 * PASSES,
                2 * PASSES + REGION_INSTRUCTIONS);
    CHECK_AT_LEAST(number_at(work, "events.PAPI_TOT_CYC.sum"), 2 * PASSES);
    CHECK_TEXT(text_at(report, "tally.metrics.IPC.figures.IPC.formula"),
               "PAPI_TOT_INS / PAPI_TOT_CYC");
}

static void long_loop(void)
{
    BEGIN("work");
    run_loop(100LL * PASSES);
    END("work");
}

TEST(a_metric_that_does_not_fit_takes_turns)
{
    char list[1024] = "ipc";

    need_emulated_pmu();
    for (int i = 1; i < INSTRUCTION_SPELLINGS; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), ",%s", instruction_spelling(i));
    json_t *work = path_of(report_of(list, long_loop), 0, "work");
    CHECK_TEXT(text_at(work, "events.PAPI_TOT_INS.quality"), "scaled");
    CHECK_RANGE(number_at(work, "events.PAPI_TOT_INS.sum") / PASSES, 180, 220);
}
