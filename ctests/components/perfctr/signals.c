/* Programs that take a signal at each overflow. */
#include "common.h"

#include "support/sampling.h"

#include <signal.h>
#include <stdatomic.h>

enum { PERIOD = 100 };

static struct vperfctr *self;
static volatile bool resumes = true;
static volatile struct {
    int signals, by_slot[3], code, was_running, in_busy_loop;
} seen;

static char *program_counter(const struct ucontext *context)
{
#if defined(__x86_64__)
    return (char *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (char *)context->uc_mcontext.pc;
#else
    return context ? busy_loop_start() : NULL;
#endif
}

static void on_overflow(int signal, siginfo_t *info, void *context)
{
    char *pc = program_counter(context);

    (void)signal;
    seen.signals++;
    seen.code = info->si_code;
    seen.was_running = vperfctr_is_running(self);
    seen.in_busy_loop += pc >= busy_loop_start() && pc < busy_loop_end();
    for (int slot = 0; slot < LENGTH(seen.by_slot) && info->si_code == SI_PMC_OVF; slot++)
        seen.by_slot[slot] += info->si_pmc_ovf_mask >> slot & 1;
    if (resumes)
        CHECK_EQ(vperfctr_iresume(self), 0);
}

static void start_with_signal(struct vperfctr_control *control, int signal)
{
    struct sigaction action = {.sa_sigaction = on_overflow, .sa_flags = SA_SIGINFO};

    CHECK_EQ(sigaction(signal, &action, NULL), 0);
    control->si_signo = signal;
    CHECK_EQ(vperfctr_control(self, control), 0);
}

TEST(each_overflow_names_its_slot)
{
    struct vperfctr_control control = fault_control();

    self = open_own();
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PERIOD);
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS_MIN, 3 * PERIOD + 7);
    start_with_signal(&control, SIGIO);
    touch_pages(PAGES + PERIOD / 4);
    CHECK_EQ(vperfctr_stop(self), 0);
    CHECK_EQ(seen.code, SI_PMC_OVF);
    CHECK_EQ(seen.was_running, 1);
    CHECK_EQ(seen.by_slot[0], 0);
    CHECK_EQ(seen.by_slot[1], PAGES / PERIOD);
    CHECK_EQ(seen.by_slot[2], 3);
    /* The counters stand still until the signal is handled, which ThreadSanitizer puts off. */
    if (!has_thread_sanitizer())
        CHECK_FAULTS(sums_of(self).pmc[1], PAGES + PERIOD / 4);
}

TEST(an_overflow_stops_all_counters_until_iresume)
{
    struct vperfctr_control control = {0};

    self = open_own();
    resumes = false;
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, 0);
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, 10 * PAGES);
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PERIOD);
    start_with_signal(&control, SIGWINCH);
    CHECK_FAILS(vperfctr_iresume(self), EPERM);
    for (int round = 1; round <= 3; round++) {
        touch_pages(PAGES);
        CHECK_EQ(seen.by_slot[2], round);
        CHECK_EQ(vperfctr_is_running(self), 0);
        CHECK_FAULTS(sums_of(self).pmc[0], round * PERIOD);
        CHECK_EQ(vperfctr_iresume(self), 0);
        CHECK_EQ(vperfctr_is_running(self), 1);
    }
}

TEST(the_tsc_runs_on_after_an_overflow)
{
    struct vperfctr_control control = fault_control();

    self = open_own();
    resumes = false;
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PERIOD);
    start_with_signal(&control, SIGIO);
    touch_pages(PAGES);
    struct perfctr_sum_ctrs before = sums_of(self);
    burn_cpu(10 * MILLISECOND);
    CHECK_EQ(before.pmc[1], PERIOD);
    CHECK_AT_LEAST(ticks_to_ns(sums_of(self).tsc - before.tsc), 9 * MILLISECOND);
}

/* Cycles, since the emulator raises the interrupt for instructions several periods late. */
TEST(cycle_overflows_interrupt_the_program)
{
    enum { CYCLES = PASSES / 10 };
    struct vperfctr_control control = {0};

    need_emulated_pmu();
    self = open_own();
    add_counter(&control, 0, ATOM_INSTRUCTIONS, 0);
    add_counter(&control, 1, ATOM_CYCLES, CYCLES);
    start_with_signal(&control, SIGIO);
    busy_loop(PASSES);
    struct perfctr_sum_ctrs sum = sums_of(self);
    long long periods = sum.pmc[1] / CYCLES;
    CHECK_AT_LEAST(periods, 10);
    CHECK_RANGE(seen.by_slot[1], periods * 8 / 10, periods + 1);
    CHECK_AT_LEAST(seen.in_busy_loop, seen.signals - 1);
    CHECK_EQ(seen.was_running, 0);

    /* The a-mode slot misses nothing, and gains only a little at each resumption. */
    sum = sums_of(self);
    run_loop(PASSES);
    CHECK_RANGE(sums_of(self).pmc[0] - sum.pmc[0], 2 * PASSES, 2 * PASSES * 101 / 100);
}

TEST(clock_overflows_interrupt_the_program)
{
    struct vperfctr_control control = {0};

    self = open_extra();
    add_software(&control, PERF_COUNT_SW_TASK_CLOCK, MILLISECOND);
    start_with_signal(&control, SIGURG);
    stay_busy(50 * MILLISECOND);
    /* An overflow inside the stop is signalled after it, when there is nothing to resume. */
    resumes = false;
    CHECK_EQ(vperfctr_stop(self), 0);
    CHECK_RANGE(seen.signals, 5, sums_of(self).pmc[0] / MILLISECOND + 1);
}

TEST(an_extra_perfctr_needs_no_handler_and_keeps_its_progress)
{
    struct vperfctr_control control = {.preserve = ~0U};
    struct sigaction carrier;

    self = open_extra();
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PERIOD);
    start_with_signal(&control, SIGURG);
    for (int round = 0; round < 41; round++) {
        touch_pages(PERIOD / 4);
        CHECK_EQ(vperfctr_stop(self), 0);
        CHECK_EQ(vperfctr_control(self, &control), 0);
    }
    CHECK_EQ(seen.signals, 10);
    CHECK_EQ(seen.code, POLL_HUP);
    CHECK_EQ(sigaction(SIGWINCH, NULL, &carrier), 0);
    CHECK(carrier.sa_handler == SIG_DFL);
    vperfctr_close(self);
    CHECK_EQ(count_event_mappings(), 0);
}

static volatile sig_atomic_t resizes;

static void on_resize(int signal)
{
    resizes += signal == SIGWINCH;
}

TEST(the_program_still_gets_the_carrier_signal)
{
    struct vperfctr_control control = {0};

    self = open_own();
    signal(SIGWINCH, on_resize);
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PERIOD);
    start_with_signal(&control, SIGURG);
    touch_pages(PAGES);
    raise(SIGWINCH);
    CHECK_EQ(seen.by_slot[0], PAGES / PERIOD);
    CHECK_EQ(resizes, 1);
}

static void take_signal(int number)
{
    signal(number, on_resize);
}

static void block(int number)
{
    block_signal(number, true);
}

static struct vperfctr_control start_sampling_faults(void)
{
    struct vperfctr_control control = {0};

    self = open_own();
    add_software(&control, PERF_COUNT_SW_PAGE_FAULTS, PERIOD);
    start_with_signal(&control, SIGIO);
    return control;
}

static void check_full_run(struct vperfctr_control *control)
{
    CHECK_EQ(vperfctr_control(self, control), 0);
    seen.by_slot[0] = resizes = 0;
    touch_pages(PAGES);
    CHECK_EQ(vperfctr_stop(self), 0);
    CHECK_EQ(seen.by_slot[0], PAGES / PERIOD);
    CHECK_EQ(resizes, 0);
}

TEST(a_control_gives_way_to_a_later_handler)
{
    struct vperfctr_control control = start_sampling_faults();
    struct sigaction action;

    take_signal(SIGWINCH);
    check_full_run(&control);
    CHECK_EQ(sigaction(SIGWINCH, NULL, &action), 0);
    CHECK(action.sa_handler == on_resize);
    take_signal(SIGURG);
    check_full_run(&control);
    raise(SIGWINCH);
    CHECK_EQ(resizes, 1);
}

TEST(a_control_gives_way_to_a_later_mask_or_fails)
{
    struct vperfctr_control control = start_sampling_faults();

    block(SIGWINCH);
    check_full_run(&control);
    block(SIGURG);
    CHECK_FAILS(vperfctr_control(self, &control), EBUSY);
    CHECK_EQ(vperfctr_is_running(self), 0);
}

static void check_stop_tells(void (*claim)(int))
{
    struct vperfctr_control control = start_sampling_faults();
    struct perfctr_sum_ctrs sum;

    claim(SIGWINCH);
    touch_pages(PAGES);
    CHECK_FAILS(vperfctr_read_ctrs(self, &sum), EBUSY);
    CHECK_FAILS(vperfctr_stop(self), EBUSY);
    CHECK_FAILS(vperfctr_read_ctrs(self, &sum), EBUSY);
    check_full_run(&control);
}

TEST(a_stop_tells_of_a_handler_that_hid_an_overflow)
{
    check_stop_tells(take_signal);
}

TEST(a_stop_tells_of_a_mask_that_hid_an_overflow)
{
    check_stop_tells(block);
}

static struct vperfctr_control tiny_period;

static void resume(int signal)
{
    (void)signal;
    seen.signals++;
    vperfctr_iresume(self);
}

static void control_again(int signal)
{
    (void)signal;
    seen.signals++;
    vperfctr_control(self, &tiny_period);
}

/* The handler blocks all signals, which must not look like a program that has taken the carrier. */
static void check_progress(void (*handler)(int))
{
    enum { INSTRUCTIONS = 2000, TINY = 50, LEAST_PROGRESS = 20 };
    struct sigaction action = {.sa_handler = handler};

    need_emulated_pmu();
    if (!is_x86_guest() || is_sanitized())
        SKIP("it needs a PMU that interrupts at once, and a library with no instrumentation");
    self = open_own();
    sigfillset(&action.sa_mask);
    CHECK_EQ(sigaction(SIGIO, &action, NULL), 0);
    tiny_period.si_signo = SIGIO;
    add_counter(&tiny_period, 0, ATOM_INSTRUCTIONS, TINY);
    CHECK_EQ(vperfctr_control(self, &tiny_period), 0);
    int before = seen.signals;
    run_loop(INSTRUCTIONS / 2);
    int signals = seen.signals - before;
    CHECK_EQ(vperfctr_stop(self), 0);
    CHECK_RANGE(signals, INSTRUCTIONS / TINY - 1, INSTRUCTIONS / LEAST_PROGRESS);
}

TEST(a_resume_leaves_most_of_a_tiny_period_to_the_program)
{
    check_progress(resume);
}

TEST(a_control_leaves_most_of_a_tiny_period_to_the_program)
{
    check_progress(control_again);
}

static struct vperfctr *_Atomic pair[2];
static atomic_int pair_reads;
static atomic_bool is_over;

static void read_pair(int signal)
{
    (void)signal;
    for (int i = 0; i < LENGTH(pair); i++)
        sums_of(pair[i]);
    pair_reads++;
}

static void restart_again_and_again(void *place)
{
    struct vperfctr *own = open_extra();
    struct vperfctr_control control = fault_control();

    *(struct vperfctr * _Atomic *)place = own;
    while (!is_over) {
        CHECK_EQ(vperfctr_control(own, &control), 0);
        sums_of(own);
        CHECK_EQ(vperfctr_stop(own), 0);
    }
}

TEST(handlers_of_two_threads_read_each_other_s_perfctr)
{
    pthread_t threads[LENGTH(pair)];

    need_events();
    CHECK_EQ(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = read_pair}, NULL), 0);
    for (int i = 0; i < LENGTH(pair); i++)
        threads[i] = start_thread(restart_again_and_again, (void *)&pair[i]);
    while (!pair[0] || !pair[1])
        sleep_times(1);
    for (int round = 1; round <= 50; round++) {
        for (int i = 0; i < LENGTH(pair); i++)
            CHECK_EQ(pthread_kill(threads[i], SIGUSR1), 0);
        while (pair_reads < round * LENGTH(pair))
            sleep_times(1);
    }
    is_over = true;
    for (int i = 0; i < LENGTH(pair); i++)
        join_thread(threads[i]);
}
