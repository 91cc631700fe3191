#include "support/test.h"

TEST(init_returns_the_version_and_may_be_repeated)
{
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
    int set = new_set(EVENTS(FAULTS));
    CHECK_EQ(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED);
    init_library();
    CHECK_EQ(PAPI_num_events(set), 1);
}

TEST(wrong_version_is_refused_and_may_be_corrected)
{
    CHECK_ERROR(PAPI_library_init(0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_library_init(PAPI_VERSION_NUMBER(99, 0, 0, 0)), PAPI_EINVAL);
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
    init_library();
}

TEST(shutdown_before_init_is_harmless)
{
    PAPI_shutdown();
    PAPI_shutdown();
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
    init_library();
}

TEST(shutdown_frees_a_running_set)
{
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));

    restart_often(set);
    CHECK_OK(PAPI_start(set));
    PAPI_shutdown();
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(count_event_mappings(), 0);
}

TEST(library_counts_again_after_each_shutdown)
{
    for (int round = 0; round < 5; round++) {
        int set = new_set(EVENTS(FAULTS));
        CHECK_EQ(least_count(set, touch_pages, 20), 20);
        CHECK_OK(PAPI_start(set));
        PAPI_shutdown();
    }
}

TEST(shutdown_drops_the_settings)
{
    init_library();
    CHECK_OK(PAPI_thread_init(pthread_self));
    CHECK_OK(PAPI_set_domain(PAPI_DOM_ALL));
    PAPI_shutdown();
    init_library();
    CHECK_EQ(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED);
    CHECK_EQ(PAPI_get_opt(PAPI_DEFDOM, NULL), PAPI_DOM_USER);
}

TEST(version_is_known_before_init)
{
    CHECK_EQ(PAPI_get_opt(PAPI_LIB_VERSION, NULL), PAPI_VERSION);
    CHECK_EQ(PAPI_VER_CURRENT, 0x07020000);
}

TEST(structures_have_the_sizes_of_papi_7_2)
{
    if (sizeof(long) != 8)
        SKIP("the sizes are known for LP64 only");
    CHECK_EQ(sizeof(PAPI_component_info_t), 3296);
    CHECK_EQ(sizeof(PAPI_event_info_t), 23068);
}

static void init_and_count(void *barrier)
{
    pthread_barrier_wait(barrier);
    init_library();
    CHECK_EQ(least_count(new_set(EVENTS(FAULTS)), touch_pages, 20), 20);
}

TEST(threads_may_race_to_init)
{
    pthread_t threads[4];
    pthread_barrier_t barrier;

    pthread_barrier_init(&barrier, NULL, LENGTH(threads));
    for (int i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(init_and_count, &barrier);
    for (int i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
}
