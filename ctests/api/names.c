#include "support/test.h"

#include <string.h>

static const char *name_of(int code)
{
    static char name[PAPI_MAX_STR_LEN];

    CHECK_OK(PAPI_event_code_to_name(code, name));
    return name;
}

TEST(presets_have_the_codes_of_papi)
{
    init_library();
    CHECK_EQ((unsigned)code_of("PAPI_L1_DCM"), 0x80000000);
    CHECK_EQ((unsigned)code_of("PAPI_TOT_INS"), 0x80000032);
    CHECK_EQ((unsigned)code_of("PAPI_TOT_CYC"), 0x8000003b);
    CHECK_EQ((unsigned)code_of("PAPI_REF_CYC"), 0x8000006b);
}

TEST(every_preset_has_a_name_that_leads_back)
{
    init_library();
    for (int index = 0; index < PAPI_END_idx; index++)
        CHECK_EQ(code_of(name_of(PAPI_PRESET_MASK | index)), PAPI_PRESET_MASK | index);
}

TEST(unused_preset_index_is_refused)
{
    char name[PAPI_MAX_STR_LEN];

    init_library();
    CHECK_ERROR(PAPI_event_code_to_name(PAPI_PRESET_MASK | 127, name), PAPI_ENOTPRESET);
    CHECK_ERROR(PAPI_query_event(PAPI_PRESET_MASK | 127), PAPI_ENOTPRESET);
}

TEST(case_and_outer_blanks_are_ignored)
{
    init_library();
    CHECK_EQ(code_of(" papi_tot_Cyc\t"), PAPI_TOT_CYC);
    int code = code_of("  PERF::page-Faults ");
    CHECK_EQ(code, code_of(FAULTS));
    CHECK_TEXT(name_of(code), FAULTS);
}

TEST(native_codes_come_in_order_of_first_use)
{
    init_library();
    int first = code_of(SWITCHES);
    CHECK(IS_NATIVE(first));
    CHECK_ERROR(PAPI_query_named_event("NO_SUCH_THING"), PAPI_ENOEVNT);
    CHECK_EQ(code_of(FAULTS), first + 1);
    CHECK_EQ(code_of(SWITCHES), first);
    CHECK_EQ(PAPI_get_event_component(first), 0);
    CHECK_EQ(PAPI_get_event_component(PAPI_TOT_CYC), 0);
}

TEST(every_spelling_counts_the_same)
{
    const char *names[] = {"page-faults",
                           "perf::FAULTS",
                           "perf::PERF_COUNT_SW_PAGE_FAULTS",
                           "perf::PAGE-FAULTS:u=1",
                           "perf_event:::perf::PAGE-FAULTS",
                           "timer:::PAGE-FAULTS"};

    for (int i = 0; i < LENGTH(names); i++)
        CHECK_EQ(least_count(new_set(EVENTS(names[i])), touch_pages, 20), 20);
}

TEST(malformed_names_are_refused)
{
    const char *names[] = {"",
                           " ",
                           ":",
                           "::",
                           ":::",
                           "perf::",
                           "PAPI_",
                           "%s%n%s",
                           "none:::FAULTS",
                           "timer:::",
                           "\xff\xfe",
                           "perf::FAULTS:zzz",
                           "perf::FAULTS:u=0",
                           "perf::FAULTS,perf::CS",
                           "PAPI_TOT_CYCLES"};
    int set = empty_set(), code = 7;

    for (int i = 0; i < LENGTH(names); i++) {
        check_range(CHECK_SITE(names[i]), PAPI_event_name_to_code(names[i], &code), -99, -1);
        CHECK(PAPI_add_named_event(set, names[i]) < 0);
    }
    CHECK_EQ(code, 7);
    CHECK_EQ(PAPI_num_events(set), 0);
}

TEST(huge_name_is_refused)
{
    static char name[100000];

    init_library();
    memset(name, 'A', sizeof name - 1);
    CHECK(PAPI_query_named_event(name) < 0);
}

TEST(long_name_stays_within_the_callers_buffer)
{
    char name[200] = FAULTS, copy[PAPI_MAX_STR_LEN + 1];

    for (size_t length = strlen(name); length < sizeof name - 3; length += 2)
        memcpy(name + length, ":u", 3);
    init_library();
    copy[PAPI_MAX_STR_LEN] = '#';
    CHECK_OK(PAPI_event_code_to_name(code_of(name), copy));
    CHECK_EQ(strnlen(copy, sizeof copy), PAPI_MAX_STR_LEN - 1);
    CHECK_EQ(copy[PAPI_MAX_STR_LEN], '#');
}

TEST(instructions_are_available_only_with_a_pmu)
{
    int set = empty_set(), expected = uses_pmu() ? PAPI_OK : PAPI_ENOEVNT;

    if (lacks_permission())
        SKIP("the refusal depends on whether the forbidden PMU has the event");
    CHECK_EQ(PAPI_query_event(PAPI_TOT_INS), expected);
    CHECK_EQ(PAPI_query_named_event("perf::INSTRUCTIONS"), expected);
    CHECK_EQ(PAPI_add_event(set, PAPI_TOT_INS), expected);
}

TEST(query_add_and_info_agree_on_every_preset)
{
    int set = empty_set();
    PAPI_event_info_t info;

    for (int index = 0; index < PAPI_END_idx; index++) {
        int code = PAPI_PRESET_MASK | index, status = PAPI_query_event(code);
        CHECK_EQ(PAPI_add_event(set, code), status);
        CHECK_OK(PAPI_cleanup_eventset(set));
        CHECK_OK(PAPI_get_event_info(code, &info));
        CHECK_EQ(info.event_code, (unsigned)code);
        CHECK_TEXT(info.symbol, name_of(code));
        CHECK(*info.short_descr && *info.long_descr);
        CHECK_EQ(info.count > 0, status == PAPI_OK);
        CHECK(status == PAPI_OK || *info.note);
    }
    CHECK_EQ(count_event_descriptors(), 0);
}

TEST(info_describes_a_native_event)
{
    PAPI_event_info_t info;

    init_library();
    CHECK_OK(PAPI_get_event_info(code_of(CPU_TIME), &info));
    CHECK_TEXT(info.symbol, CPU_TIME);
    CHECK_TEXT(info.units, "ns");
    CHECK(*info.long_descr);
    CHECK_EQ(info.component_index, 0);
}

TEST(info_gives_the_terms_of_a_preset)
{
    PAPI_event_info_t info;

    need_pmu();
    init_library();
    CHECK_OK(PAPI_get_event_info(PAPI_TOT_INS, &info));
    CHECK_EQ(info.count, 1);
    CHECK_EQ(code_of(info.name[0]), info.code[0]);
    CHECK_TEXT(info.derived, "NOT_DERIVED");
    CHECK(info.event_type & PAPI_PRESET_BIT_INS);
}
