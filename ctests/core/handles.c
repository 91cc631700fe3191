/* A handle whose set is gone never names another. */
#include "support/test.h"

static void check_is_gone(int handle)
{
    long long value;

    CHECK_ERROR(PAPI_read(handle, &value), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_start(handle), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_stop(handle, &value), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_cleanup_eventset(handle), PAPI_ENOEVST);
}

/* More sets than there can be at once, so that the table's slots are used again. */
TEST(however_many_sets_come_after_it)
{
    int keeper = new_set(EVENTS(FAULTS)), gone = empty_set(), set = gone;

    for (int i = 0; i < 300000; i++) {
        CHECK_OK(PAPI_destroy_eventset(&set));
        CHECK_OK(PAPI_create_eventset(&set));
        CHECK(set != gone && set != keeper);
        CHECK_EQ(PAPI_num_events(gone), PAPI_ENOEVST);
    }
    check_is_gone(gone);
    CHECK_EQ(PAPI_num_events(keeper), 1);
}

static void check_beside_a_new_set(void *gone)
{
    CHECK_OK(PAPI_start(new_set(EVENTS(FAULTS))));
    check_is_gone(*(int *)gone);
}

TEST(after_a_fork_or_a_shutdown)
{
    int set = new_set(EVENTS(FAULTS));

    run_in_fork(check_beside_a_new_set, &set);
    PAPI_shutdown();
    check_beside_a_new_set(&set);
}

static void leave_sets_behind(void *first)
{
    *(int *)first = empty_set();
    for (int i = 0; i < 5000; i++)
        empty_set();
}

TEST(after_its_thread_left_too_many_behind)
{
    int first;

    init_library();
    run_in_thread(leave_sets_behind, &first);
    run_in_thread(check_beside_a_new_set, &first);
}
