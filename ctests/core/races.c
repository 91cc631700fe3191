/* Calls that meet: from several threads, or from a signal handler and the code below it. */
#include "support/sampling.h"
#include "support/test.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool is_done;
static atomic_int rounds;

static void count_through_shutdowns(void *unused)
{
    long long value;

    (void)unused;
    while (!is_done) {
        int set = PAPI_NULL, status = PAPI_create_eventset(&set);
        if (status == PAPI_OK)
            status = PAPI_add_named_event(set, FAULTS);
        for (; status == PAPI_OK && !is_done; rounds++)
            status = PAPI_start(set) | PAPI_read(set, &value) | PAPI_stop(set, &value);
    }
}

TEST(a_shutdown_does_not_crash_a_thread_that_counts)
{
    init_library();
    pthread_t thread = start_thread(count_through_shutdowns, NULL);
    for (int i = 0; i < (getenv("PMU_VM") ? 20 : 100); i++) {
        for (int seen = rounds; rounds < seen + 3;)
            usleep(50);
        PAPI_shutdown();
        init_library();
    }
    is_done = true;
    join_thread(thread);
    CHECK_EQ(count_event_descriptors(), 0);
}

static void tear_down(int set, void *pc, long long vector, void *context)
{
    (void)pc, (void)vector, (void)context;
    CHECK_OK(PAPI_stop(set, NULL));
    int status = PAPI_cleanup_eventset(set);
    CHECK(status == PAPI_OK || status == PAPI_EISRUN);
    is_done = true;
}

TEST(a_callback_cannot_pull_its_set_from_under_a_read)
{
    long long value;

    need_no_thread_sanitizer("its handler frees memory on purpose, which ThreadSanitizer reports");
    for (int round = 0; round < 5; round++) {
        int set = new_set(EVENTS(CPU_TIME));
        CHECK_OK(
            PAPI_overflow(set, code_of(CPU_TIME), MILLISECOND, PAPI_OVERFLOW_FORCE_SW, tear_down));
        is_done = false;
        CHECK_OK(PAPI_start(set));
        while (!is_done)
            PAPI_read(set, &value);
        CHECK_OK(PAPI_cleanup_eventset(set));
    }
}

static void keep_adding(void *set)
{
    while (!is_done) {
        CHECK_EQ(PAPI_add_named_event(*(int *)set, FAULTS), PAPI_EISRUN);
        usleep(100);
    }
}

TEST(a_refused_change_does_not_block_a_sampled_reader)
{
    int set = sampled_set(EVENTS(CPU_TIME), MILLISECOND, PAPI_OVERFLOW_FORCE_SW);

    CHECK_OK(PAPI_start(set));
    pthread_t thread = start_thread(keep_adding, &set);
    while (samples.total < 50)
        read_first(set);
    is_done = true;
    join_thread(thread);
}

static void take_lock(void *unused)
{
    (void)unused;
    CHECK_OK(PAPI_lock(PAPI_USR1_LOCK));
}

TEST(a_forked_child_finds_the_user_locks_free)
{
    need_no_thread_sanitizer("ThreadSanitizer takes a mutex that is set up anew to be still held");
    run_in_thread(take_lock, NULL);
    run_in_fork(take_lock, NULL);
}
