/* What the library must leave alone in the program, and what it must put up with. */
#include "support/test.h"

#include <errno.h>
#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#define CHECK_KEEPS_ERRNO(call)                                                                    \
    (errno = EDOM, (void)(call), check_equal(CHECK_SITE("errno after " #call), errno, EDOM))

static void use_everything(void)
{
    int set = PAPI_NULL, code = PAPI_NATIVE_MASK;
    long long values[3] = {0};
    PAPI_event_info_t info;

    CHECK_KEEPS_ERRNO(PAPI_get_real_cyc());
    CHECK_KEEPS_ERRNO(PAPI_get_virt_cyc());
    CHECK_KEEPS_ERRNO(PAPI_num_hwctrs());
    CHECK_KEEPS_ERRNO(PAPI_library_init(PAPI_VER_CURRENT));
    CHECK_KEEPS_ERRNO(PAPI_get_hardware_info());
    CHECK_KEEPS_ERRNO(PAPI_get_component_info(0));
    CHECK_KEEPS_ERRNO(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    CHECK_KEEPS_ERRNO(PAPI_query_event(PAPI_L3_DCM));
    CHECK_KEEPS_ERRNO(PAPI_get_event_info(PAPI_L3_DCM, &info));
    CHECK_KEEPS_ERRNO(PAPI_event_name_to_code("NO_SUCH_THING", &code));
    CHECK_KEEPS_ERRNO(PAPI_set_domain(PAPI_DOM_ALL));
    CHECK_KEEPS_ERRNO(PAPI_create_eventset(&set));
    CHECK_KEEPS_ERRNO(PAPI_add_event(set, PAPI_TOT_CYC));
    CHECK_KEEPS_ERRNO(PAPI_add_named_event(set, SWITCHES));
    CHECK_KEEPS_ERRNO(PAPI_add_named_event(set, "perf::NODE-PREFETCHES"));
    CHECK_KEEPS_ERRNO(PAPI_start(set));
    CHECK_EQ(state_of(set), PAPI_RUNNING);
    CHECK_KEEPS_ERRNO(PAPI_read(set, values));
    CHECK_KEEPS_ERRNO(PAPI_accum(set, values));
    CHECK_KEEPS_ERRNO(PAPI_stop(set, values));
    CHECK_KEEPS_ERRNO(PAPI_remove_event(set, PAPI_TOT_CYC));
    CHECK_KEEPS_ERRNO(PAPI_start(set));
}

TEST(errno_is_untouched)
{
    use_everything();
    close(STDERR_FILENO);
    CHECK_KEEPS_ERRNO(PAPI_perror("lost"));
    CHECK_KEEPS_ERRNO(PAPI_shutdown());
}

TEST(signals_and_timers_are_untouched)
{
    struct sigaction before[NSIG] = {0}, after = {0};
    sigset_t mask_before, mask_after;
    struct itimerval timer;

    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, NULL, &before[signal]);
    pthread_sigmask(SIG_BLOCK, NULL, &mask_before);
    use_everything();
    pthread_sigmask(SIG_BLOCK, NULL, &mask_after);
    for (int signal = 1; signal < NSIG; signal++) {
        if (sigaction(signal, NULL, &after) == 0)
            CHECK(after.sa_handler == before[signal].sa_handler);
        CHECK_EQ(sigismember(&mask_after, signal), sigismember(&mask_before, signal));
    }
    for (int kind = ITIMER_REAL; kind <= ITIMER_PROF; kind++) {
        CHECK_OK(getitimer(kind, &timer));
        CHECK(!timerisset(&timer.it_value));
    }
}

TEST(affinity_is_untouched)
{
    cpu_set_t before, after;

    CHECK_OK(sched_getaffinity(0, sizeof before, &before));
    use_everything();
    CHECK_OK(sched_getaffinity(0, sizeof after, &after));
    CHECK(CPU_EQUAL(&before, &after));
}

/* To visit each CPU and come back would leave the mask as it was, but not the caches. */
TEST(describing_the_machine_never_moves_the_thread)
{
    struct perf_event_attr attr = kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS);
    long long before = 0, migrations = -1;
    cpu_set_t here;

    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    CHECK_OK(sched_setaffinity(0, sizeof here, &here));
    attr.exclude_kernel = 0;
    int fd = open_kernel_event(attr, -1);
    if (fd < 0)
        SKIP("migrations cannot be counted here");
    /* The kernel counts a move from before the event was opened at the next switch. */
    sleep_times(1);
    CHECK_EQ(read(fd, &before, sizeof before), sizeof before);
    init_library();
    CHECK_AT_LEAST(PAPI_get_hardware_info()->totalcpus, 1);
    CHECK_EQ(read(fd, &migrations, sizeof migrations), sizeof migrations);
    CHECK_EQ(migrations, before);
}

TEST(other_events_of_the_thread_are_untouched)
{
    long long before = 0, after = 0;

    need_perf_event();
    int own = open_kernel_event(kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS), -1);
    touch_pages(100);
    use_everything();
    PAPI_shutdown();
    CHECK_EQ(read(own, &before, sizeof before), sizeof before);
    touch_pages(100);
    CHECK_EQ(read(own, &after, sizeof after), sizeof after);
    CHECK_AT_LEAST(before, 100);
    CHECK_FAULTS(after - before, 100);
}

static int sampled_set;
static volatile sig_atomic_t samples, bad_samples;
static long long sample_ceiling;

static void sample(int signal)
{
    long long values[2];
    enum tally_quality qualities[2];

    (void)signal;
    bool is_sound = PAPI_read(sampled_set, values) == PAPI_OK && values[0] >= 0 &&
                    values[0] < sample_ceiling &&
                    tally_read(sampled_set, values, qualities, NULL) == PAPI_OK;
    bad_samples += !is_sound;
    samples++;
}

/* The next signal is asked for only once the last is handled, so that the test always advances. */
static void interrupt_repeatedly(const char *const names[], long long ceiling, void (*step)(int))
{
    struct sigaction action = {.sa_handler = sample, .sa_flags = SA_RESTART};

    sampled_set = new_set(names);
    sample_ceiling = ceiling;
    CHECK_OK(sigaction(SIGALRM, &action, NULL));
    CHECK_OK(PAPI_start(sampled_set));
    for (int seen = 0; seen < 300; seen++) {
        CHECK_OK(
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 10 + seen % 23}, NULL));
        while (samples == seen)
            step(sampled_set);
    }
    CHECK_EQ(bad_samples, 0);
}

static void count_once(int set)
{
    long long values[2] = {0};

    CHECK_OK(PAPI_read(set, values));
    CHECK_OK(PAPI_accum(set, values));
    CHECK_OK(PAPI_reset(set));
    CHECK_OK(PAPI_stop(set, values));
    CHECK_OK(PAPI_start(set));
}

static void change_another_set(int unused)
{
    int set = new_set(EVENTS(MINOR_FAULTS));

    (void)unused;
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_destroy_eventset(&set));
}

TEST(signal_handler_may_read_during_counting_calls)
{
    interrupt_repeatedly(EVENTS(FAULTS, CPU_TIME), STRAY_FAULTS, count_once);
}

TEST(signal_handler_may_read_hardware_events)
{
    need_emulated_pmu();
    interrupt_repeatedly(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC"), 20000, count_once);
}

TEST(signal_handler_may_read_while_the_library_is_locked)
{
    interrupt_repeatedly(EVENTS(FAULTS, "PAPI_TOT_CYC"), LLONG_MAX, change_another_set);
}
