/* Many threads, and many sets. */
#include "stress.h"

#include <stdatomic.h>

enum { THREADS = 1000, SETS = 10000 };

/* An emulated interface takes several for one event. */
static int descriptors_per_set(void)
{
    return uses_emulation() ? 5 : 1;
}

static pthread_barrier_t step;
static int sets[SETS];
static long long own_readings[THREADS];

/* It differs between neighbours, so that a reading of the wrong thread shows. */
static int pages_of(int index)
{
    return 1 + index % 37;
}

static void count_and_wait(int index)
{
    int set = sets[index] = new_set(EVENTS(FAULTS));

    CHECK_EQ(least_count(set, touch_pages, pages_of(index)), pages_of(index));
    CHECK_OK(PAPI_start(set));
    touch_pages(pages_of(index));
    own_readings[index] = read_first(set);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
}

static void check_each_threads_count(int threads)
{
    for (int i = 0; i < threads; i++) {
        CHECK_FAULTS(own_readings[i], pages_of(i));
        CHECK_FAULTS(read_first(sets[i]), own_readings[i]);
    }
}

TEST(a_thousand_threads_count_at_once)
{
    int threads = affordable(THREADS) / descriptors_per_set(), listed = 0;

    need_descriptors(threads * descriptors_per_set());
    init_library();
    pthread_barrier_init(&step, NULL, threads + 1);
    struct crowd crowd = start_crowd(threads, count_and_wait);
    pthread_barrier_wait(&step);
    CHECK_OK(PAPI_list_threads(NULL, &listed));
    CHECK_EQ(listed, threads + 1);
    check_each_threads_count(threads);
    pthread_barrier_wait(&step);
    join_crowd(crowd);
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(count_event_mappings(), 0);
    check_each_threads_count(threads);
}

/* The kernel walks all of a thread's events to enable one, so several threads share the sets. */
enum { KEEPERS = 50 };

static int set_count;
static long long totals[SETS];

static void keep_sets(int index)
{
    for (int i = index; i < set_count; i += KEEPERS)
        sets[i] = new_set(EVENTS(FAULTS));
    pthread_barrier_wait(&step);
    for (int i = index; i < set_count; i += KEEPERS) {
        count_work(sets[i], touch_pages, i % 3 + 1, &totals[i]);
        CHECK_FAULTS(totals[i], i % 3 + 1);
    }
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
}

TEST(ten_thousand_sets_keep_their_own_totals)
{
    /* Each new perfmon2 context looks at all the others. */
    set_count = affordable(SETS) / (uses_emulation() ? 20 : 1);
    need_descriptors(set_count * descriptors_per_set());
    init_library();
    pthread_barrier_init(&step, NULL, KEEPERS + 1);
    struct crowd crowd = start_crowd(KEEPERS, keep_sets);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    for (int i = 0; i < set_count; i++) {
        CHECK_EQ(read_first(sets[i]), totals[i]);
        discard_set(sets[i]);
    }
    CHECK_EQ(count_event_descriptors(), 0);
    pthread_barrier_wait(&step);
    join_crowd(crowd);
}

enum { COMPETITORS = 16, SPARE_DESCRIPTORS = 12, ROUNDS = 40 };

static atomic_int refusals, measurements;

/* All hold their sets at the first barrier, so some must go without. */
static void compete_for_descriptors(int index)
{
    for (int round = 0; round <= affordable(ROUNDS); round++) {
        int set = empty_set(), status = PAPI_add_named_event(set, FAULTS);
        long long faults = 0;
        if (status == PAPI_OK)
            status = PAPI_start(set);
        if (round == 0)
            pthread_barrier_wait(&step);
        if (status == PAPI_OK) {
            touch_pages(pages_of(index));
            CHECK_OK(PAPI_stop(set, &faults));
            CHECK_FAULTS(faults, pages_of(index));
            measurements++;
        } else {
            CHECK_ERROR(status, PAPI_ECOUNT);
            refusals++;
        }
        discard_set(set);
    }
}

TEST(threads_that_run_out_of_descriptors_count_or_are_told)
{
    need_perf_event();
    discard_set(new_set(EVENTS(FAULTS)));
    pthread_barrier_init(&step, NULL, COMPETITORS);
    leave_descriptors(SPARE_DESCRIPTORS);
    join_crowd(start_crowd(COMPETITORS, compete_for_descriptors));
    restore_descriptor_limit();
    CHECK_AT_LEAST(measurements, 1);
    CHECK_AT_LEAST(refusals, COMPETITORS - SPARE_DESCRIPTORS);
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_EQ(least_count(new_set(EVENTS(FAULTS)), touch_pages, 20), 20);
}
