/* Counts stay true, and samples complete, whatever a sampled program does. */
#include "support/sampling.h"
#include "support/test.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static enum tally_quality quality_of(int set, long long *first)
{
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];

    CHECK_OK(tally_read(set, values, qualities, NULL));
    *first = values[0];
    return qualities[0];
}

TEST(the_period_carries_across_short_runs)
{
    long long faults, total = 0;

    need_perf_event();
    int set = sampled_set(EVENTS(FAULTS), 100, 0);
    for (int run = 0; run < 250; run++, total += faults) {
        count_work(set, touch_pages, 80, &faults);
        touch_pages(1 + run % 7);
    }
    CHECK_AT_LEAST(total, 20000);
    CHECK_RANGE(samples.total, total / 100, (total + STRAY_FAULTS) / 100);
}

TEST(the_period_of_a_hardware_event_carries_too)
{
    long long cycles, total = 0;

    need_emulated_pmu();
    if (late_periods(1000000) && !is_x86_guest())
        SKIP("this interrupt waits for the kernel's tick, which most of these runs miss");
    int set = sampled_set(EVENTS("PAPI_TOT_CYC"), 1000000, 0);
    for (int run = 0; run < 100; run++, total += cycles)
        count_work(set, run_loop, 200000, &cycles);
    CHECK_RANGE(samples.total, total / 1000000 * 3 / 4, total / 1000000 + 2);
}

TEST(runs_shorter_than_a_tick_are_polled)
{
    long long ns, total = 0;
    int set = sampled_set(EVENTS(CPU_TIME), 5 * MILLISECOND, PAPI_OVERFLOW_FORCE_SW);

    for (; total < 300 * MILLISECOND; total += ns)
        count_work(set, stay_busy, MILLISECOND, &ns);
    CHECK_AT_LEAST(samples.total, 30);
}

static sigjmp_buf back;

static void jump_once(int set, void *pc, long long vector, void *context)
{
    count_sample(set, pc, vector, context);
    if (samples.total == 1)
        siglongjmp(back, 1);
}

static int set_left_by_a_jump(int flags, bool multiplexes, bool restores_mask)
{
    /* A later read must be above the handler, and AddressSanitizer makes its frames large. */
    volatile char depth[has_address_sanitizer() ? 16384 : 1];

    depth[0] = 0;
    need_perf_event();
    need_no_thread_sanitizer("ThreadSanitizer runs handlers late, under a mask of its own");
    int set = new_set(EVENTS(FAULTS));
    if (multiplexes)
        CHECK_OK(PAPI_set_multiplex(set));
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, flags, jump_once));
    samples.total = 0;
    CHECK_OK(PAPI_start(set));
    if (!sigsetjmp(back, restores_mask)) {
        touch_pages(110);
        stay_busy(10000LL * MILLISECOND);
    }
    touch_pages(5000);
    CHECK_EQ(depth[0], 0);
    return set;
}

TEST(counting_and_sampling_go_on_after_a_siglongjmp)
{
    for (int way = 0; way < 4; way++) {
        long long faults;
        int set = set_left_by_a_jump(way % 2 ? PAPI_OVERFLOW_FORCE_SW : 0, way / 2, true);
        stay_busy(40 * MILLISECOND);
        CHECK_OK(PAPI_stop(set, NULL));
        CHECK_EQ(quality_of(set, &faults), TALLY_EXACT);
        /* The first period also holds the faults of the start itself. */
        CHECK_FAULTS(faults, 5090);
        CHECK_AT_LEAST(samples.total, 50);
    }
}

static void check_is_estimated(void *set)
{
    CHECK_EQ(quality_of(*(int *)set, &(long long){0}), TALLY_ESTIMATED);
}

static __attribute__((noinline)) void check_from_deeper(int set)
{
    volatile char above[32768];

    above[0] = 0;
    check_is_estimated(&set);
    CHECK_EQ(above[0], 0);
}

TEST(a_callback_that_was_held_back_may_jump_too)
{
    long long faults;

    need_perf_event();
    need_no_thread_sanitizer("ThreadSanitizer runs handlers late, under a mask of its own");
    static int set;
    set = new_set(EVENTS(FAULTS));
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, jump_once));
    CHECK_OK(PAPI_start(set));
    block_signal(SIGRTMIN + 2, true);
    if (!sigsetjmp(back, 1)) {
        touch_pages(110);
        block_signal(SIGRTMIN + 2, false);
        stay_busy(10000LL * MILLISECOND);
    }
    touch_pages(1000);
    CHECK_EQ(quality_of(set, &faults), TALLY_EXACT);
    CHECK_FAULTS(faults, 1110);
}

TEST(a_jump_that_restores_no_mask_is_not_exact)
{
    long long faults;
    sigset_t none;
    int set = set_left_by_a_jump(0, false, false);

    sigemptyset(&none);
    run_in_thread(check_is_estimated, &set);
    check_from_deeper(set);
    CHECK_EQ(quality_of(set, &faults), TALLY_ESTIMATED);
    CHECK_OK(pthread_sigmask(SIG_SETMASK, &none, NULL));
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_EQ(quality_of(set, &faults), TALLY_ESTIMATED);
    count_work(set, touch_pages, 500, NULL);
    CHECK_EQ(quality_of(set, &faults), TALLY_EXACT);
    CHECK_FAULTS(faults, 500);
}

enum { PASSES = 10000000 };

static long exchange_sample_rate(long rate)
{
    FILE *file = fopen("/proc/sys/kernel/perf_event_max_sample_rate", "r+e");
    char old[32];

    if (!file)
        SKIP("it needs root, to lower the kernel's limit on interrupts");
    CHECK(fgets(old, sizeof old, file));
    rewind(file);
    fprintf(file, "%ld\n", rate);
    CHECK_OK(fclose(file));
    return strtol(old, NULL, 10);
}

/* The kernel then lets four interrupts through in a tick. */
static enum tally_quality count_held_back(int set, bool blocks_all, long long *count)
{
    sigset_t held, before;

    (blocks_all ? sigfillset : sigemptyset)(&held);
    sigaddset(&held, SIGRTMIN + 2);
    long sample_rate = exchange_sample_rate(1000);
    int status = PAPI_start(set);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    run_loop(PASSES);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    status |= PAPI_stop(set, NULL);
    exchange_sample_rate(sample_rate);
    CHECK_OK(status);
    return quality_of(set, count);
}

TEST(throttling_takes_nothing_from_the_count)
{
    need_emulated_pmu();
    long long cycles, truth = 2LL * PASSES * emulated_cycles_per_instruction();
    int set = sampled_set(EVENTS("PAPI_TOT_CYC"), 20000, 0);
    for (int blocks_all = 0; blocks_all <= 1; blocks_all++) {
        samples.total = 0;
        CHECK_EQ(count_held_back(set, blocks_all, &cycles), TALLY_EXACT);
        CHECK_RANGE(cycles, truth, truth * 101 / 100);
        CHECK_RANGE(samples.total, truth / 20000 - 1, cycles / 20000 + 1);
    }
}

TEST(with_no_counter_to_spare_a_throttled_count_is_not_exact)
{
    long long count;

    need_direct_backend();
    if (!is_x86_guest())
        SKIP("it needs the emulated x86 PMU, whose interrupts all come on time");
    int set = instruction_set(instruction_counters());
    CHECK_OK(PAPI_overflow(set, code_of(instruction_spelling(0)), 20000, 0, count_sample));
    CHECK_EQ(count_held_back(set, true, &count), TALLY_ESTIMATED);
    count_work(set, run_loop, PASSES / 10, NULL);
    CHECK_EQ(quality_of(set, &count), TALLY_EXACT);
    CHECK_RANGE(count, 2 * PASSES / 10, 2 * PASSES / 10 * (is_hybrid() ? 108 : 103) / 100);
}

static void work_in_handler(int set, void *pc, long long vector, void *context)
{
    count_sample(set, pc, vector, context);
    run_loop(20000);
}

TEST(multiplexed_counts_are_not_biased_by_overflow)
{
    enum { EVENT_COUNT = 11, LONG_PASSES = 60000000, THRESHOLD = 200000 };
    long long values[EVENT_COUNT + 1];

    need_direct_backend();
    need_emulated_pmu();
    for (int flags = 0; flags <= PAPI_MULTIPLEX_FORCE_SW; flags++) {
        int set = new_set(EVENTS("PAPI_TOT_CYC"));
        CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex = {set, 0, flags}}));
        for (int i = 0; i < EVENT_COUNT; i++)
            CHECK_OK(PAPI_add_named_event(set, instruction_spelling(i)));
        CHECK_OK(PAPI_overflow(set, PAPI_TOT_CYC, THRESHOLD, 0, work_in_handler));
        samples.total = 0;
        count_work(set, run_loop, LONG_PASSES, values);
        /* A hybrid CPU's groups take long to read, and some of that is counted at each sample. */
        for (int i = 1; i <= EVENT_COUNT; i++)
            CHECK_RANGE(values[i], 2LL * LONG_PASSES * 98 / 100,
                        2LL * LONG_PASSES * (is_hybrid() ? 110 : 102) / 100);
        long long cycles = 2LL * LONG_PASSES * emulated_cycles_per_instruction();
        CHECK_RANGE(samples.total * THRESHOLD, cycles * 99 / 100, cycles * 103 / 100);
    }
}
