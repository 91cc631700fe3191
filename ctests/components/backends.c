/* What holds between the backends. The rest of the suite runs under each of them in turn. */
#include "support/test.h"

#include <stdlib.h>

static const char *const counting_backends[] = {"perf_event", "perfmon2", "perfctr"};

static void switch_to(const char *backend)
{
    PAPI_shutdown();
    setenv("TALLY_BACKEND", backend, 1);
    init_library();
    CHECK_TEXT(PAPI_get_component_info(0)->name, backend);
}

TEST(the_same_loop_gives_the_same_count_on_each)
{
    enum { PASSES = 1000000 };

    need_emulated_pmu();
    need_one_core_type("the emulated interfaces know only one kind of core");
    for (int i = 0; i < LENGTH(counting_backends); i++) {
        switch_to(counting_backends[i]);
        CHECK_RANGE(least_count(new_set(EVENTS("PAPI_TOT_INS")), run_loop, PASSES), 2 * PASSES,
                    2 * PASSES + 2 * PASSES / 1000);
    }
}

TEST(each_backend_that_is_off_says_why)
{
    need_perf_event();
    for (int i = 0; i < LENGTH(counting_backends); i++) {
        switch_to(counting_backends[i]);
        const char *other = counting_backends[(i + 1) % LENGTH(counting_backends)];
        const PAPI_component_info_t *info =
            PAPI_get_component_info(PAPI_get_component_index(other));
        CHECK(info->disabled);
        CHECK_CONTAINS(info->disabled_reason, counting_backends[i]);
    }
}

TEST(an_emulation_never_passes_off_a_counter_that_it_did_not_get)
{
    long long count;

    need_emulated_pmu();
    need_one_core_type("the emulated interfaces know only one kind of core");
    struct hog hog = hog_counters(0);
    for (int i = 1; i < LENGTH(counting_backends); i++) {
        switch_to(counting_backends[i]);
        int set = new_set(EVENTS("PAPI_TOT_INS"));
        CHECK_ERROR(PAPI_start(set), PAPI_ECLOST);
        release_counters(&hog);
        count_work(set, run_loop, 10000, &count);
        CHECK_RANGE(count, 20000, 20800);
        CHECK_OK(PAPI_cleanup_eventset(set));
        unsetenv("TALLY_BACKEND");
        hog = hog_counters(0);
    }
}
