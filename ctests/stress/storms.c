/* Forks and signals that strike while several threads are all over the library. */
#include "stress.h"

#include "support/sampling.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool is_over;

static void change_and_count(void)
{
    int set = new_set(EVENTS(FAULTS, CPU_TIME));

    CHECK_OK(PAPI_remove_named_event(set, CPU_TIME));
    CHECK_EQ(least_count(set, touch_pages, 3), 3);
    discard_set(set);
}

static void sample(void)
{
    int set = sampled_set(EVENTS(CPU_TIME), MILLISECOND, 0);

    count_work(set, busy_loop, 10000, NULL);
    discard_set(set);
}

static void look_up_names(void)
{
    PAPI_event_info_t info;
    int code;

    CHECK_OK(PAPI_get_event_info(code_of(SWITCHES), &info));
    CHECK_ERROR(PAPI_event_name_to_code("NO_SUCH_EVENT", &code), PAPI_ENOEVNT);
    CHECK(PAPI_get_hardware_info());
}

static void enter_a_region(void)
{
    CHECK_OK(PAPI_hl_region_begin("storm"));
    CHECK_OK(PAPI_hl_region_end("storm"));
    CHECK_OK(PAPI_hl_stop());
}

static void take_a_user_lock(void)
{
    CHECK_OK(PAPI_register_thread());
    CHECK_OK(PAPI_lock(PAPI_USR1_LOCK));
    CHECK_OK(PAPI_unlock(PAPI_USR1_LOCK));
    CHECK_OK(PAPI_unregister_thread());
}

static void (*const jobs[])(void) = {change_and_count, sample, look_up_names, enter_a_region,
                                     take_a_user_lock};
static atomic_int rounds[LENGTH(jobs)];

/* The pause lets the fork have the lock, which is not fair. */
static void repeat_job(int index)
{
    for (; !is_over; rounds[index]++) {
        jobs[index]();
        if (rounds[index] % 4 == 0)
            sleep_times(1);
    }
}

static void do_every_job(void *unused)
{
    (void)unused;
    /* An emulation leaves to the exec the descriptors that another thread was just changing. */
    int inherited = uses_emulation() ? count_event_descriptors() : 0;
    for (int i = 0; i < LENGTH(jobs); i++)
        jobs[i]();
    PAPI_shutdown();
    CHECK_EQ(count_event_descriptors(), inherited);
}

static struct crowd start_jobs(void)
{
    setenv("PAPI_EVENTS", FAULTS, 1);
    setenv("PAPI_OUTPUT_DIRECTORY", "/tmp", 1);
    init_library();
    return start_crowd(LENGTH(jobs), repeat_job);
}

static void end_jobs_after(struct crowd crowd, int least_rounds)
{
    for (int i = 0; i < LENGTH(jobs); i++)
        while (rounds[i] < least_rounds)
            sleep_times(1);
    is_over = true;
    join_crowd(crowd);
    CHECK_EQ(count_event_descriptors(), 0);
}

/* Above all for ThreadSanitizer, which cannot run the next. */
TEST(different_jobs_do_not_disturb_each_other)
{
    end_jobs_after(start_jobs(), 20);
}

TEST(a_child_can_do_all_that_its_parents_threads_were_doing)
{
    if (is_sanitized())
        SKIP("a sanitizer's runtime leaves its own locks held in the child");
    skip_under_qemu_user("qemu-user leaves its own locks held in the child");
    struct crowd crowd = start_jobs();
    for (int i = 0; i < affordable(100); i++)
        run_in_fork(do_every_job, NULL);
    end_jobs_after(crowd, 1);
}

enum { COUNTERS = 4 };

static pthread_barrier_t step;
static int sets[COUNTERS];
static pthread_t counters[COUNTERS];
static atomic_int handled;

/* The set may be stopped or running, and its thread may be anywhere in a call. */
static void read_every_set(int signal)
{
    (void)signal;
    for (int i = 0; i < COUNTERS; i++)
        CHECK_RANGE(read_first(sets[i]), 0, 1 + STRAY_FAULTS);
    handled++;
}

static void restart_and_change(int index)
{
    long long values[2] = {0};

    sets[index] = new_set(EVENTS(FAULTS, "PAPI_TOT_CYC"));
    counters[index] = pthread_self();
    pthread_barrier_wait(&step);
    while (!is_over) {
        CHECK_OK(PAPI_start(sets[index]));
        touch_pages(1);
        CHECK_OK(PAPI_accum(sets[index], values));
        CHECK_OK(PAPI_stop(sets[index], values));
        discard_set(new_set(EVENTS(MINOR_FAULTS)));
    }
}

TEST(handlers_on_every_thread_read_every_set)
{
    struct sigaction action = {.sa_handler = read_every_set, .sa_flags = SA_RESTART};

    init_library();
    CHECK_OK(sigaction(SIGUSR1, &action, NULL));
    pthread_barrier_init(&step, NULL, COUNTERS + 1);
    struct crowd crowd = start_crowd(COUNTERS, restart_and_change);
    pthread_barrier_wait(&step);
    for (int round = 1; round <= affordable(100); round++) {
        for (int i = 0; i < COUNTERS; i++)
            CHECK_OK(pthread_kill(counters[i], SIGUSR1));
        while (handled < round * COUNTERS)
            sleep_times(1);
    }
    is_over = true;
    join_crowd(crowd);
}
