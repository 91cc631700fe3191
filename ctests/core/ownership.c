/* Which thread a set counts, and what becomes of it when that thread goes. */
#include "support/test.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { PAGES = 200 };

struct worker {
    int set;
    pthread_barrier_t step;
};

static void count_own_faults(void *pointer)
{
    long long pages = *(int *)pointer;

    for (int round = 0; round < 4; round++) {
        int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));
        CHECK_FAULTS(least_count(set, touch_pages, pages), pages);
        CHECK_OK(PAPI_cleanup_eventset(set));
        CHECK_OK(PAPI_destroy_eventset(&set));
    }
}

static void count_side_by_side(void)
{
    int pages[] = {10, 80, 150};
    pthread_t threads[LENGTH(pages)];

    for (int i = 0; i < LENGTH(pages); i++)
        threads[i] = start_thread(count_own_faults, &pages[i]);
    for (int i = 0; i < LENGTH(pages); i++)
        join_thread(threads[i]);
}

TEST(threads_count_apart_without_thread_init)
{
    init_library();
    count_side_by_side();
}

TEST(threads_count_apart_with_thread_init)
{
    init_library();
    CHECK_OK(PAPI_thread_init(pthread_self));
    count_side_by_side();
}

static void touch_many_pages(void *unused)
{
    (void)unused;
    touch_pages(5 * PAGES);
}

TEST(other_threads_are_not_counted)
{
    int set = new_set(EVENTS(FAULTS));

    CHECK_OK(PAPI_start(set));
    run_in_thread(touch_many_pages, NULL);
    CHECK_FAULTS(read_first(set), 0);
}

static void count_with_set(void *set)
{
    CHECK_EQ(least_count(*(int *)set, touch_pages, 20), 20);
}

TEST(set_counts_whichever_thread_starts_it)
{
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));

    for (int round = 0; round < 3; round++) {
        run_in_thread(count_with_set, &set);
        count_with_set(&set);
    }
}

static void work_and_wait(void *pointer)
{
    struct worker *worker = pointer;

    CHECK_OK(PAPI_start(worker->set));
    touch_pages(PAGES);
    burn_cpu(2 * MILLISECOND);
    sleep_times(10);
    pthread_barrier_wait(&worker->step);
    pthread_barrier_wait(&worker->step);
}

static pthread_t start_worker(struct worker *worker)
{
    worker->set = new_set(EVENTS(FAULTS, CPU_TIME, SWITCHES, "PAPI_TOT_CYC"));
    pthread_barrier_init(&worker->step, NULL, 2);
    pthread_t thread = start_thread(work_and_wait, worker);
    pthread_barrier_wait(&worker->step);
    return thread;
}

static void check_workers_totals(const struct worker *worker)
{
    long long values[4];

    CHECK_OK(PAPI_read(worker->set, values));
    CHECK_FAULTS(values[0], PAGES);
    CHECK_AT_LEAST(values[1], MILLISECOND);
    CHECK_AT_LEAST(values[2], 10);
    CHECK_AT_LEAST(values[3], 1);
}

TEST(another_thread_reads_the_counted_thread)
{
    struct worker worker;
    pthread_t thread = start_worker(&worker);

    touch_pages(5 * PAGES);
    check_workers_totals(&worker);
    CHECK_ERROR(PAPI_start(worker.set), PAPI_EISRUN);
    pthread_barrier_wait(&worker.step);
    join_thread(thread);
}

TEST(exit_stops_the_set_and_keeps_its_totals)
{
    struct worker worker;
    pthread_t thread = start_worker(&worker);

    pthread_barrier_wait(&worker.step);
    join_thread(thread);
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(count_event_mappings(), 0);
    CHECK_EQ(state_of(worker.set), PAPI_STOPPED);
    check_workers_totals(&worker);
    count_with_set(&worker.set);
}

TEST(thread_may_exit_after_shutdown)
{
    struct worker worker;
    pthread_t thread = start_worker(&worker);

    PAPI_shutdown();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(PAPI_start(set));
    pthread_barrier_wait(&worker.step);
    join_thread(thread);
    touch_pages(PAGES);
    CHECK_EQ(state_of(set), PAPI_RUNNING);
    CHECK_FAULTS(read_first(set), PAGES);
    CHECK_RANGE(count_event_descriptors(), uses_perf_event(), uses_perf_event() + uses_emulation());
}

static void abandon_sets(void *unused)
{
    (void)unused;
    new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));
    restart_often(new_set(EVENTS(FAULTS, "PAPI_TOT_CYC")));
}

TEST(short_lived_threads_leave_nothing_open)
{
    init_library();
    for (int i = 0; i < 30; i++)
        run_in_thread(abandon_sets, NULL);
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(count_event_mappings(), 0);
}

TEST(unregistering_is_like_an_exit)
{
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));

    restart_often(set);
    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    CHECK_OK(PAPI_unregister_thread());
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(count_event_mappings(), 0);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    CHECK_FAULTS(read_first(set), PAGES);
    count_with_set(&set);
}

struct watch {
    int set;
    atomic_bool is_over;
};

static void watch_set(void *pointer)
{
    struct watch *watch = pointer;

    while (!watch->is_over) {
        CHECK_FAULTS(read_first(watch->set), 0);
        run_loop(100);
    }
}

static void touch_and_exit(void *set)
{
    for (int round = 0; round < 100; round++) {
        CHECK_OK(PAPI_start(*(int *)set));
        touch_pages(1);
        CHECK_OK(PAPI_reset(*(int *)set));
        CHECK_OK(PAPI_stop(*(int *)set, NULL));
    }
    CHECK_OK(PAPI_start(*(int *)set));
}

TEST(reads_stay_sound_while_the_owner_restarts_and_exits)
{
    struct watch watch = {.set = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"))};
    pthread_t watcher = start_thread(watch_set, &watch);

    for (int i = 0; i < (getenv("PMU_VM") ? 1 : 10); i++)
        run_in_thread(touch_and_exit, &watch.set);
    watch.is_over = true;
    join_thread(watcher);
}
