#include "regions/reports.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGES = 2000 };

/* A file in memory, so that nothing is left behind. */
static FILE *begin_file(void)
{
    int descriptor = memfd_create("events", 0);
    char path[32];

    CHECK_AT_LEAST(descriptor, 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
    capture_stderr();
    return fdopen(descriptor, "w");
}

static void load(FILE *file)
{
    CHECK_EQ(fflush(file), 0);
    init_library();
}

static void define(const char *text)
{
    FILE *file = begin_file();

    fputs(text, file);
    load(file);
}

static const char *refusal_of(const char *name)
{
    CHECK(PAPI_add_named_event(empty_set(), name) < 0);
    return tally_last_error();
}

TEST(a_table_of_presets_replaces_the_built_in_ones)
{
    FILE *table = begin_file();
    char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(table));
    fputs("CPU,perf\nPRESET,PAPI_L1_DCM,NOT_DERIVED," FAULTS "\n", table);
    CHECK_EQ(fflush(table), 0);
    setenv("PAPI_CSV_EVENT_FILE", path, 1);
    define("EVENT,TWICE,DERIVED_INFIX,2*N0,PAPI_L1_DCM\n");
    CHECK_EQ(least_count(new_set(EVENTS("TWICE")), touch_pages, PAGES), 2LL * PAGES);
    CHECK_CONTAINS(refusal_of("PAPI_TOT_CYC"), "PAPI_CSV_EVENT_FILE");
}

TEST(each_kind_computes_its_value)
{
    long long values[MAX_TEST_EVENTS];

    define("EVENT,NESTED,DERIVED_ADD,INFIX,SUM\n"
           "EVENT,SAME,NOT_DERIVED," FAULTS "\n"
           "EVENT,SUM,DERIVED_ADD," FAULTS "," MINOR_FAULTS "\n"
           "EVENT,BELOW_ZERO,DERIVED_SUB," FAULTS ",SUM,SAME\n"
           "EVENT,FIRST,DERIVED_CMPD," FAULTS "," CPU_TIME "\n"
           "EVENT,INFIX,DERIVED_INFIX,(N0+N1)*3-N0,SAME," FAULTS "\n"
           "EVENT,RATIO,DERIVED_POSTFIX,N0|100|*|N1|/|,INFIX,SAME\n"
           "EVENT,RATE,DERIVED_PS,SAME,SAME\n"
           "EVENT,RATES,DERIVED_ADD_PS,SAME,SAME,INFIX\n"
           "PRESET,PAPI_TLB_SD,DERIVED_ADD,SAME,SAME\n"
           "EVENT,OF_PRESET,DERIVED_ADD,PAPI_TLB_SD,SAME\n");
    count_work(new_set(EVENTS("SAME", "SUM", "BELOW_ZERO", "FIRST", "INFIX", "NESTED", "RATIO",
                              "PAPI_TLB_SD", "OF_PRESET", "RATE", "RATES")),
               touch_pages, PAGES, values);
    static const int multiples[] = {1, 2, -2, 1, 5, 7, 0, 2, 3};
    for (int i = 0; i < LENGTH(multiples); i++)
        if (multiples[i])
            CHECK_FAULTS(values[i] / multiples[i], PAGES);
    CHECK_EQ(values[6], 500);
    /* One event in each "cycle" is the clock rate. */
    CHECK_RANGE(values[9] / 1000000, 1, PAPI_get_opt(PAPI_CLOCKRATE, NULL));
    CHECK_EQ(values[10], 6 * values[9]);
    CHECK_TEXT(captured_stderr(), "");
}

TEST(user_events_are_listed_and_described)
{
    static PAPI_event_info_t info;
    int code = PAPI_UE_MASK;

    define("CPU,no_such_pmu\nEVENT,ELSEWHERE,NOT_DERIVED," FAULTS "\n"
           "CPU,perf\nCPU,no_such_pmu\nEVENT,One,NOT_DERIVED," FAULTS "\n"
           "EVENT,Two,DERIVED_INFIX,N0*2+N1," FAULTS "," SWITCHES ",SDESC,s,LDESC,l,NOTE,n\n");
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    CHECK_EQ(code, code_of("ONE"));
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
    CHECK_EQ(code, PAPI_UE_MASK | 1);
    CHECK_OK(PAPI_get_event_info(code, &info));
    CHECK_TEXT(info.symbol, "Two");
    CHECK_TEXT(info.short_descr, "s");
    CHECK_TEXT(info.long_descr, "l");
    CHECK_TEXT(info.note, "n");
    CHECK_TEXT(info.derived, "DERIVED_POSTFIX");
    CHECK_TEXT(info.postfix, "N0|2|*|N1|+|");
    CHECK_EQ(info.count, 2);
    CHECK_TEXT(info.name[1], SWITCHES);
    CHECK_ERROR(PAPI_enum_event(&code, PAPI_ENUM_EVENTS), PAPI_EINVAL);
    CHECK_ERROR(PAPI_query_named_event("ELSEWHERE"), PAPI_ENOEVNT);
    PAPI_shutdown();
    unsetenv("PAPI_USER_EVENTS_FILE");
    init_library();
    CHECK_ERROR(PAPI_query_event(PAPI_UE_MASK), PAPI_ENOEVNT);
}

TEST(a_mistake_costs_only_its_definition)
{
    define("\xef\xbb\xbfMy events\r\n\r\n"
           "EVENT,KIND,DERIVED_MUL," FAULTS "\r\n"
           "EVENT,TERM,NOT_DERIVED,perf::NO-SUCH\r\n"
           "EVENT,RANGE,DERIVED_INFIX,N0+N1," FAULTS "\r\n"
           "EVENT,HEN,NOT_DERIVED,EGG\r\nEVENT,EGG,NOT_DERIVED,HEN\r\n"
           "EVNT,KEYWORD,NOT_DERIVED," FAULTS "\r\n"
           "EVENT,QUOTE,NOT_DERIVED," FAULTS ",NOTE,\"open\r\n"
           " event , good , not_derived , " FAULTS " ,,\r\n");
    for (int round = 0; round < 2; round++) {
        CHECK_CONTAINS(refusal_of("KIND"), ":3: the kind \"DERIVED_MUL\"");
        CHECK_CONTAINS(refusal_of("TERM"), ":4: perf::NO-SUCH");
        CHECK_CONTAINS(refusal_of("RANGE"), ":5: the formula has \"N1\"");
        CHECK_CONTAINS(refusal_of("HEN"), ":6: its term EGG");
        CHECK_CONTAINS(refusal_of("EGG"), ":7: the definitions form a cycle");
        CHECK_CONTAINS(refusal_of("KEYWORD"), ":8: a line begins with");
        CHECK_CONTAINS(refusal_of("QUOTE"), ":9: a quote");
    }
    CHECK_CONTAINS(tally_last_error(), getenv("PAPI_USER_EVENTS_FILE"));
    CHECK_EQ(count_occurrences(captured_stderr(), "\n"), 7);
    CHECK_FAULTS(least_count(new_set(EVENTS("GOOD")), touch_pages, PAGES), PAGES);
}

/* Written out naively, the last good one would have 2^29 terms. */
TEST(a_long_chain_is_refused_past_the_nesting_limit)
{
    FILE *file = begin_file();

    for (int i = 5000; i > 0; i--)
        fprintf(file, "EVENT,E%d,DERIVED_ADD,E%d,E%d\n", i, i - 1, i - 1);
    fputs("EVENT,E0,NOT_DERIVED," FAULTS "\n", file);
    load(file);
    CHECK_FAULTS(least_count(new_set(EVENTS("E29")), touch_pages, PAGES) >> 29, PAGES);
    CHECK_OK(PAPI_query_named_event("E31"));
    CHECK_CONTAINS(refusal_of("E32"), "more than 32 deep");
    CHECK_CONTAINS(refusal_of("E5000"), ":1: ");
    CHECK_RANGE(count_occurrences(captured_stderr(), "\n"), 21, 23);
}

TEST(a_file_that_cannot_be_read_is_named)
{
    static const char *const cases[][2] = {
        {"/dev/zero", "larger than 4 MiB"}, {"/", "directory"}, {"/no/such", "No such file"}};

    capture_stderr();
    for (int i = 0; i < LENGTH(cases); i++) {
        setenv("PAPI_USER_EVENTS_FILE", cases[i][0], 1);
        init_library();
        CHECK_CONTAINS(refusal_of("MINE"), cases[i][1]);
        CHECK_OK(PAPI_query_named_event(FAULTS));
        PAPI_shutdown();
    }
    CHECK_EQ(count_occurrences(captured_stderr(), "cannot read PAPI_USER_EVENTS_FILE"), 3);
}

static void two_regions(void)
{
    region_of_pages("first", 3 * PAGES);
    region_of_pages("second", PAGES);
}

TEST(regions_take_sums_as_events_and_ratios_as_figures)
{
    FILE *file = begin_file();

    fputs("EVENT,TWICE,DERIVED_INFIX,2*N0," FAULTS "\n"
          "EVENT,RATIO,DERIVED_INFIX,N0/N1," FAULTS "," CPU_TIME "\n",
          file);
    CHECK_EQ(fflush(file), 0);
    json_t *report = report_of("ratio,twice", two_regions);
    CHECK_FAULTS(number_at(path_of(report, 0, "second"), "events.twice.sum") / 2, PAGES);
    CHECK_EQ(json_object_size(member(report, "event_definitions")), 3);
    CHECK_TEXT(text_at(report, "tally.metrics.ratio.figures.ratio.formula"),
               "{" FAULTS "} / {" CPU_TIME "}");
}
