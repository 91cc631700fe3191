#include "support/test.h"

#include <stdlib.h>

TEST(components_are_described_before_and_after_init)
{
    for (int round = 0; round < 2; round++) {
        CHECK_AT_LEAST(PAPI_num_components(), 2);
        for (int i = 0; i < PAPI_num_components(); i++) {
            const PAPI_component_info_t *info = PAPI_get_component_info(i);
            CHECK(info && *info->description && *info->short_name);
            CHECK_EQ(info->CmpIdx, i);
            CHECK_EQ(PAPI_get_component_index(info->name), i);
            CHECK_EQ(info->disabled != 0, *info->disabled_reason != '\0');
        }
        init_library();
    }
}

TEST(backend_is_perf_event_where_that_works)
{
    init_library();
    const PAPI_component_info_t *info = PAPI_get_component_info(0);
    CHECK_TEXT(info->name, expected_backend());
    CHECK_EQ(info->disabled, 0);
    CHECK_EQ(info->default_domain, PAPI_DOM_USER);
    CHECK_EQ(info->fast_counter_read, uses_user_reads());
    CHECK_AT_LEAST(info->num_cntrs, 1);
    CHECK_EQ(PAPI_num_hwctrs(), info->num_cntrs);
    CHECK_EQ(PAPI_num_cmp_hwctrs(0), info->num_cntrs);
    CHECK_EQ(PAPI_get_opt(PAPI_MAX_HWCTRS, NULL), info->num_cntrs);
    CHECK_EQ(count_event_descriptors(), 0);
}

TEST(the_number_of_counters_is_what_a_set_can_use)
{
    need_emulated_pmu();
    init_library();
    /* On Intel, instructions have a fixed counter besides. The Arm guest counts nothing else. */
    CHECK_EQ(PAPI_num_hwctrs(), free_counters(is_x86_guest() ? PERF_COUNT_HW_BRANCH_MISSES
                                                             : PERF_COUNT_HW_INSTRUCTIONS));
}

TEST(unknown_components_are_refused)
{
    int beyond = PAPI_num_components();

    CHECK_ERROR(PAPI_disable_component(beyond), PAPI_ENOCMP);
    CHECK_ERROR(PAPI_disable_component(-1), PAPI_ENOCMP);
    CHECK_ERROR(PAPI_disable_component_by_name("abacus"), PAPI_ENOCMP);
    init_library();
    CHECK(!PAPI_get_component_info(-1) && !PAPI_get_component_info(beyond));
    CHECK_ERROR(PAPI_get_component_index("perf"), PAPI_ENOCMP);
    CHECK_ERROR(PAPI_num_cmp_hwctrs(beyond), PAPI_ECMP);
    CHECK_ERROR(PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, -1), PAPI_ECMP);
}

TEST(disabling_must_precede_init)
{
    init_library();
    CHECK_ERROR(PAPI_disable_component(0), PAPI_ENOINIT);
    CHECK_ERROR(PAPI_disable_component_by_name("timer"), PAPI_ENOINIT);
}

TEST(disabled_component_stays_off_until_shutdown)
{
    need_perf_event();
    CHECK_OK(PAPI_disable_component_by_name(expected_backend()));
    init_library();
    CHECK(PAPI_get_component_info(PAPI_get_component_index(expected_backend()))->disabled);
    CHECK_ERROR(PAPI_add_named_event(empty_set(), FAULTS), PAPI_ECMP_DISABLED);
    PAPI_shutdown();
    CHECK_EQ(least_count(new_set(EVENTS(FAULTS)), touch_pages, 20), 20);
    CHECK_TEXT(PAPI_get_component_info(0)->name, expected_backend());
}

TEST(init_succeeds_with_every_component_off)
{
    unsetenv("TALLY_BACKEND");
    CHECK_OK(PAPI_disable_component_by_name("perf_event"));
    CHECK_OK(PAPI_disable_component_by_name("timer"));
    CHECK_ERROR(PAPI_add_event(empty_set(), PAPI_TOT_CYC), PAPI_ECMP_DISABLED);
}

TEST(unknown_backend_fails_init_with_the_choices)
{
    setenv("TALLY_BACKEND", "abacus", 1);
    CHECK(PAPI_library_init(PAPI_VER_CURRENT) < 0);
    CHECK_CONTAINS(tally_last_error(), "abacus");
    CHECK_CONTAINS(tally_last_error(), "timer");
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
}

TEST(backend_is_chosen_anew_at_each_init)
{
    need_perf_event();
    init_library();
    PAPI_shutdown();
    setenv("TALLY_BACKEND", "timer", 1);
    init_library();
    CHECK_TEXT(PAPI_get_component_info(0)->name, "timer");
}
