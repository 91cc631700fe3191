/* Signals that are blocked, late or somebody else's. */
#include "support/sampling.h"
#include "support/test.h"

#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int own_signals;

static void count_own_signal(int number)
{
    (void)number;
    own_signals++;
}

static void block_all(int how)
{
    sigset_t all;

    sigfillset(&all);
    CHECK_OK(pthread_sigmask(how, &all, NULL));
}

static bool has_default_action(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

TEST(merged_signals_lose_neither_samples_nor_counts)
{
    need_perf_event();
    int set = sampled_set(EVENTS(FAULTS), 10, 0);
    block_all(SIG_BLOCK);
    CHECK_OK(PAPI_start(set));
    touch_pages(5000);
    CHECK_EQ(samples.total, 0);
    block_all(SIG_UNBLOCK);
    CHECK_RANGE(samples.total, 500, 500 + STRAY_FAULTS / 10);
    CHECK_FAULTS(read_first(set), 5000);
}

TEST(hardware_counts_go_on_while_signals_are_blocked)
{
    enum { PASSES = 10000000, PERIOD = 100000 };

    need_emulated_pmu();
    int set = sampled_set(EVENTS("PAPI_TOT_CYC"), PERIOD, 0);
    block_all(SIG_BLOCK);
    CHECK_OK(PAPI_start(set));
    run_loop(PASSES);
    long long cycles = 2LL * PASSES * emulated_cycles_per_instruction();
    CHECK_RANGE(read_first(set), cycles, cycles + PASSES / 1000);
    block_all(SIG_UNBLOCK);
    CHECK_EQ(samples.total, cycles / PERIOD);
}

TEST(blocking_the_advertised_signal_holds_callbacks_back)
{
    need_perf_event();
    int set = sampled_set(EVENTS(FAULTS), 100, 0);
    int number = PAPI_get_component_info(0)->hardware_intr_sig;

    CHECK_EQ(number, SIGRTMIN + 2);
    CHECK_OK(PAPI_start(set));
    block_signal(number, true);
    touch_pages(520);
    usleep(20000);
    CHECK_EQ(samples.total, 0);
    block_signal(number, false);
    CHECK_EQ(samples.total, 5);
}

/* Leaves a sampled set running, with whatever signals it uses pending. */
static int set_with_pending_signals(int way)
{
    int set = sampled_set(EVENTS(CPU_TIME), MILLISECOND, way % 2 ? PAPI_OVERFLOW_FORCE_SW : 0);

    if (way / 2)
        block_all(SIG_BLOCK);
    block_signal(SIGRTMIN + 2, true);
    block_signal(SIGPROF, true);
    CHECK_OK(PAPI_start(set));
    stay_busy(40 * MILLISECOND);
    return set;
}

/* By interrupt or by polling, and with only their signals blocked or with all. */
enum { WAYS = 4 };

TEST(a_signal_after_stop_or_shutdown_is_harmless)
{
    for (int way = 0; way < WAYS; way++) {
        CHECK_OK(PAPI_stop(set_with_pending_signals(way), NULL));
        block_all(SIG_UNBLOCK);
        set_with_pending_signals(way);
        PAPI_shutdown();
        block_all(SIG_UNBLOCK);
        CHECK_EQ(samples.total, 0);
        CHECK(has_default_action(SIGRTMIN + 2) && has_default_action(SIGPROF) &&
              has_default_action(SIGURG));
    }
}

/* The new program is this one, running a test that lets every signal in. */
TEST(a_signal_pending_at_exec_is_harmless)
{
    skip_under_qemu_user("qemu-user cannot exec a program of the machine that it emulates");
    for (int way = 0; way < WAYS; way++) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            set_with_pending_signals(way);
            close(STDOUT_FILENO);
            execl("/proc/self/exe", "api_tests", "starts_with_no_deadly_signal", NULL);
            _exit(1);
        }
        CHECK_EQ(waitpid(child, &status, 0), child);
        CHECK_EQ(status, 0);
    }
}

__attribute__((constructor)) static void let_inherited_signals_in(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

TEST(starts_with_no_deadly_signal)
{
    CHECK(has_default_action(SIGRTMIN + 2) && has_default_action(SIGPROF));
}

static void work_unsampled(void *unused)
{
    (void)unused;
    samples.total = 0;
    stay_busy(40 * MILLISECOND);
    CHECK_EQ(samples.total, 0);
    CHECK(has_default_action(SIGRTMIN + 2) && has_default_action(SIGPROF));
}

TEST(a_forked_child_is_not_sampled_and_its_parent_still_is)
{
    CHECK_OK(PAPI_start(sampled_set(EVENTS(CPU_TIME), MILLISECOND, 0)));
    run_in_fork(work_unsampled, NULL);
    stay_busy(100 * MILLISECOND);
    CHECK_AT_LEAST(samples.total, 50);
}

TEST(the_programs_own_signals_still_reach_it)
{
    signal(SIGPROF, count_own_signal);
    signal(SIGURG, count_own_signal);
    for (int flags = 0; flags <= PAPI_OVERFLOW_FORCE_SW; flags += PAPI_OVERFLOW_FORCE_SW) {
        int set = sampled_set(EVENTS(CPU_TIME), MILLISECOND, flags);
        own_signals = 0;
        CHECK_OK(PAPI_start(set));
        stay_busy(40 * MILLISECOND);
        CHECK_OK(PAPI_stop(set, NULL));
        CHECK_EQ(own_signals, 0);
        raise(SIGPROF);
        raise(SIGURG);
        CHECK_EQ(own_signals, 2);
        CHECK_OK(PAPI_cleanup_eventset(set));
    }
    CHECK(signal(SIGPROF, SIG_DFL) == count_own_signal);
    CHECK(signal(SIGURG, SIG_DFL) == count_own_signal);
}

TEST(the_polling_timer_can_be_chosen)
{
    PAPI_option_t option;

    init_library();
    CHECK_OK(PAPI_get_opt(PAPI_DEF_ITIMER, &option));
    CHECK_EQ(option.itimer.itimer_num, ITIMER_PROF);
    CHECK_EQ(option.itimer.itimer_sig, SIGPROF);
    CHECK_EQ(option.itimer.ns, 10 * MILLISECOND);
    option.itimer.itimer_sig = SIGKILL;
    CHECK_ERROR(PAPI_set_opt(PAPI_DEF_ITIMER, &option), PAPI_EINVAL);
    option.itimer = (PAPI_itimer_option_t){ITIMER_REAL, SIGUSR2, MILLISECOND, 0};
    CHECK_OK(PAPI_set_opt(PAPI_DEF_ITIMER, &option));
    CHECK_OK(PAPI_start(sampled_set(EVENTS(CPU_TIME), MILLISECOND, PAPI_OVERFLOW_FORCE_SW)));
    CHECK(has_default_action(SIGPROF) && !has_default_action(SIGUSR2));
    stay_busy(50 * MILLISECOND);
    CHECK_AT_LEAST(samples.total, 25);
}
