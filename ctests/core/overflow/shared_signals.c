/* A program that has its own use for the signals behind sampling and rotation. */
#include "support/sampling.h"
#include "support/test.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THRESHOLD = 100, SAMPLES = 20, PAGES = SAMPLES * THRESHOLD + THRESHOLD / 5 };

static volatile int own_signals;

static void count_own_signal(int number)
{
    (void)number;
    own_signals++;
}

static int fault_set(void)
{
    need_perf_event();
    return sampled_set(EVENTS(FAULTS), THRESHOLD, 0);
}

static int polled_set(void)
{
    return sampled_set(EVENTS(CPU_TIME), MILLISECOND, PAPI_OVERFLOW_FORCE_SW);
}

/* An emulation may have to poll, or to relay its interrupts through a thread. */
static void touch_pages_and_wait(long long count)
{
    touch_pages(count);
    if (uses_emulation())
        stay_busy(40 * MILLISECOND);
}

static void check_faults_are_sampled(int set)
{
    samples.total = own_signals = 0;
    count_work(set, touch_pages_and_wait, PAGES, NULL);
    CHECK_RANGE(samples.total, uses_emulation() ? SAMPLES / 2 : SAMPLES,
                SAMPLES + 1 + STRAY_FAULTS / THRESHOLD);
    CHECK_EQ(own_signals, 0);
}

static void check_time_is_polled(int set)
{
    samples.total = own_signals = 0;
    count_work(set, stay_busy, 100 * MILLISECOND, NULL);
    CHECK_AT_LEAST(samples.total, 50);
    CHECK_EQ(own_signals, 0);
}

static void check_program_gets(int number)
{
    own_signals = 0;
    raise(number);
    CHECK_EQ(own_signals, 1);
}

static void catch_signals(int count)
{
    static const int numbers[] = {SIGURG, SIGWINCH, SIGPROF};

    for (int i = 0; i < count && i < LENGTH(numbers); i++)
        signal(numbers[i], count_own_signal);
}

static void catch_before_arming(void *count)
{
    catch_signals(*(int *)count);
    check_faults_are_sampled(fault_set());
    check_time_is_polled(polled_set());
    check_program_gets(SIGURG);
}

static void catch_after_a_run(void *count)
{
    int faults = fault_set(), time = polled_set();

    check_faults_are_sampled(faults);
    catch_signals(*(int *)count);
    check_faults_are_sampled(faults);
    check_time_is_polled(time);
    PAPI_shutdown();
    check_program_gets(SIGURG);
}

TEST(handlers_of_the_program_cost_neither_side_a_signal)
{
    need_perf_event();
    for (int count = 1; count <= 3; count++) {
        run_in_fork(catch_before_arming, &count);
        run_in_fork(catch_after_a_run, &count);
    }
}

TEST(a_profiler_may_take_sigprof_while_a_set_is_polled)
{
    int set = polled_set();

    CHECK_OK(PAPI_start(set));
    signal(SIGPROF, count_own_signal);
    stay_busy(100 * MILLISECOND);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_AT_LEAST(samples.total, 50);
    CHECK_EQ(own_signals, 0);
}

static void block_all_but(int number)
{
    sigset_t mask;

    sigfillset(&mask);
    sigdelset(&mask, number);
    CHECK_OK(pthread_sigmask(SIG_SETMASK, &mask, NULL));
}

static void check_nothing_is_pending(void)
{
    sigset_t pending;

    CHECK_OK(sigpending(&pending));
    CHECK(!sigismember(&pending, SIGURG) && !sigismember(&pending, SIGWINCH));
}

TEST(letting_in_only_papis_signal_is_enough)
{
    int faults = fault_set(), time = polled_set();

    block_all_but(SIGRTMIN + 2);
    /* That backend has to poll then. */
    block_signal(SIGPROF, strcmp(expected_backend(), "perfmon2") != 0);
    check_faults_are_sampled(faults);
    check_nothing_is_pending();
    block_all_but(SIGPROF);
    check_time_is_polled(time);
}

TEST(blocking_sigprof_holds_polled_callbacks_back)
{
    int set = polled_set();

    CHECK_OK(PAPI_start(set));
    block_signal(SIGPROF, true);
    stay_busy(60 * MILLISECOND);
    CHECK_EQ(samples.total, 0);
    block_signal(SIGPROF, false);
    stay_busy(60 * MILLISECOND);
    CHECK_AT_LEAST(samples.total, 60);
    CHECK_OK(PAPI_stop(set, NULL));
}

/* Once the queue is full, the kernel would send SIGIO. */
TEST(real_time_signals_do_not_pile_up)
{
    need_perf_event();
    need_no_thread_sanitizer("ThreadSanitizer keeps only one pending signal of each number");
    catch_signals(2);
    int set = sampled_set(EVENTS(FAULTS), 1, 0);
    struct rlimit limit;
    CHECK_OK(getrlimit(RLIMIT_SIGPENDING, &limit));
    limit.rlim_cur = limit.rlim_cur < 2000 ? limit.rlim_cur : 2000;
    CHECK_OK(setrlimit(RLIMIT_SIGPENDING, &limit));
    CHECK_OK(PAPI_start(set));
    block_signal(SIGRTMIN + 2, true);
    samples.total = 0;
    touch_pages(5000);
    CHECK_EQ(samples.total, 0);
    block_signal(SIGRTMIN + 2, false);
    touch_pages_and_wait(1);
    CHECK_FAULTS(samples.total, 5000);
}

/* The exec itself would bring the kernel's events past the threshold. */
TEST(an_exec_survives_when_only_the_real_time_signal_is_left)
{
    int status;

    need_perf_event();
    skip_under_qemu_user("qemu-user cannot exec a program of the machine that it emulates");
    catch_signals(2);
    pid_t child = fork();
    if (child == 0) {
        init_library();
        if (may_count_kernel())
            CHECK_OK(PAPI_set_domain(PAPI_DOM_USER | PAPI_DOM_KERNEL));
        CHECK_OK(PAPI_start(sampled_set(EVENTS(CPU_TIME), 50000, 0)));
        close(STDOUT_FILENO);
        execl("/proc/self/exe", "api_tests", "starts_with_no_deadly_signal", NULL);
        _exit(1);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}

TEST(a_pending_signal_of_the_programs_outlasts_the_set)
{
    sigset_t pending;

    fault_set();
    block_signal(SIGURG, true);
    raise(SIGURG);
    PAPI_shutdown();
    CHECK_OK(sigpending(&pending));
    CHECK(sigismember(&pending, SIGURG));
}

static void check_stop_complains(int set, const char *cause)
{
    long long faults;

    touch_pages(PAGES);
    CHECK_ERROR(PAPI_stop(set, &faults), PAPI_ECLOST);
    CHECK_CONTAINS(tally_last_error(), cause);
    CHECK_FAULTS(faults, PAGES);
    check_faults_are_sampled(set);
}

TEST(the_stop_says_if_the_signal_was_taken_during_the_run)
{
    int set = fault_set();

    CHECK_OK(PAPI_start(set));
    signal(SIGURG, count_own_signal);
    check_stop_complains(set, "took over");
}

/* The perfmon2 backend has a signal of its own. */
TEST(a_handler_for_sigwinch_in_mid_run_loses_no_sample_in_silence)
{
    int set = fault_set();

    CHECK_OK(PAPI_start(set));
    signal(SIGWINCH, count_own_signal);
    touch_pages(PAGES);
    int status = PAPI_stop(set, NULL);
    CHECK(status == PAPI_ECLOST || (status == PAPI_OK && samples.total >= SAMPLES && !own_signals));
    count_work(set, touch_pages, PAGES, NULL);
    CHECK_AT_LEAST(samples.total, SAMPLES);
}

TEST(the_stop_says_if_the_signal_was_blocked_during_the_run)
{
    int set = fault_set();

    CHECK_OK(PAPI_start(set));
    block_signal(SIGURG, true);
    check_stop_complains(set, "blocked");
    set = polled_set();
    block_signal(SIGPROF, true);
    CHECK_OK(PAPI_start(set));
    stay_busy(100 * MILLISECOND);
    CHECK_ERROR(PAPI_stop(set, NULL), PAPI_ECLOST);
}
