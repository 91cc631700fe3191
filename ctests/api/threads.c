/* PAPI's thread calls. How sets behave in threads is in core/ownership.c. */
#include "support/test.h"

static unsigned long constant_id(void)
{
    return 77;
}

static int known_threads(void)
{
    int count = 0;

    CHECK_OK(PAPI_list_threads(NULL, &count));
    return count;
}

TEST(first_id_function_stays)
{
    init_library();
    CHECK(PAPI_thread_id() == (unsigned long)PAPI_EMISC);
    CHECK_OK(PAPI_thread_init(pthread_self));
    CHECK_OK(PAPI_thread_init(constant_id));
    CHECK(PAPI_thread_id() == pthread_self());
    CHECK_EQ(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
}

static void register_and_look(void *unused)
{
    unsigned long ids[3] = {0};
    int count = LENGTH(ids);

    (void)unused;
    CHECK_ERROR(PAPI_unregister_thread(), PAPI_EMISC);
    CHECK_OK(PAPI_register_thread());
    CHECK_OK(PAPI_register_thread());
    CHECK_OK(PAPI_list_threads(ids, &count));
    CHECK_EQ(count, 2);
    CHECK((ids[0] == pthread_self()) != (ids[1] == pthread_self()));
    count = 1;
    ids[1] = 0;
    CHECK_OK(PAPI_list_threads(ids, &count));
    CHECK(count == 1 && ids[1] == 0);
    CHECK_OK(PAPI_unregister_thread());
    CHECK_EQ(known_threads(), 1);
    CHECK_OK(PAPI_register_thread());
}

TEST(threads_are_listed_until_they_leave)
{
    init_library();
    CHECK_OK(PAPI_thread_init(pthread_self));
    CHECK_OK(PAPI_register_thread());
    run_in_thread(register_and_look, NULL);
    CHECK_EQ(known_threads(), 1);
}

static void *specific(int tag)
{
    static int unset;
    void *pointer = &unset;

    CHECK_OK(PAPI_get_thr_specific(tag, &pointer));
    return pointer;
}

static void keep_and_gather(void *mains)
{
    PAPI_thread_id_t ids[4];
    void *data[4];
    PAPI_all_thr_spec_t all = {LENGTH(ids), ids, data};

    CHECK(!specific(PAPI_USR1_TLS));
    CHECK_OK(PAPI_set_thr_specific(PAPI_USR1_TLS, ids));
    CHECK_OK(PAPI_get_thr_specific(PAPI_USR1_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
    CHECK_EQ(all.num, 2);
    for (int i = 0; i < all.num; i++)
        CHECK(data[i] == (ids[i] == pthread_self() ? ids : mains));
}

TEST(each_thread_has_its_own_slots)
{
    int first, second;
    void *pointer;

    init_library();
    CHECK_OK(PAPI_thread_init(pthread_self));
    CHECK_OK(PAPI_set_thr_specific(PAPI_USR1_TLS, &first));
    CHECK_OK(PAPI_set_thr_specific(PAPI_USR2_TLS, &second));
    run_in_thread(keep_and_gather, &first);
    CHECK(specific(PAPI_USR1_TLS) == &first && specific(PAPI_USR2_TLS) == &second);
    CHECK_ERROR(PAPI_set_thr_specific(-1, &first), PAPI_EINVAL);
    CHECK_ERROR(PAPI_set_thr_specific(PAPI_NUM_TLS, &first), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_thr_specific(PAPI_NUM_TLS, &pointer), PAPI_EINVAL);
}

TEST(every_tag_of_the_header_is_a_slot)
{
    int mine;

    init_library();
    CHECK_OK(PAPI_set_thr_specific(PAPI_HIGH_LEVEL_TLS, &mine));
    CHECK(specific(PAPI_TLS_HIGH_LEVEL) == &mine && !specific(PAPI_TLS_USR2));
}

TEST(a_program_with_no_threads_may_take_a_lock_twice)
{
    init_library();
    for (int round = 0; round < 2; round++) {
        CHECK_OK(PAPI_lock(PAPI_LOCK_USR1));
        CHECK_OK(PAPI_lock(PAPI_LOCK_USR1));
        CHECK_OK(PAPI_unlock(PAPI_LOCK_USR1));
        CHECK_OK(PAPI_unlock(PAPI_LOCK_USR1));
    }
}

enum { INCREMENTS = 50 };

static void increment_under_lock(void *pointer)
{
    volatile int *total = pointer;

    for (int i = 0; i < INCREMENTS; i++) {
        CHECK_OK(PAPI_lock(PAPI_USR1_LOCK));
        int seen = *total;
        sleep_times(1);
        *total = seen + 1;
        CHECK_OK(PAPI_unlock(PAPI_USR1_LOCK));
    }
}

TEST(locks_exclude_and_are_independent)
{
    int total = 0;

    init_library();
    CHECK_OK(PAPI_lock(PAPI_USR2_LOCK));
    pthread_t other = start_thread(increment_under_lock, &total);
    increment_under_lock(&total);
    join_thread(other);
    CHECK_OK(PAPI_unlock(PAPI_USR2_LOCK));
    CHECK_EQ(total, 2 * INCREMENTS);
    CHECK_ERROR(PAPI_lock(PAPI_NUM_LOCK), PAPI_EINVAL);
    CHECK_ERROR(PAPI_unlock(-1), PAPI_EINVAL);
}
