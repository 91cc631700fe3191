#include "support/sampling.h"
#include "support/test.h"

#include <errno.h>
#include <stdlib.h>

enum { PERIOD = 100000, PERIODS = 100 };

#define INSTRUCTIONS_A_SAMPLE (uses_emulation() ? 1200 : is_hybrid() ? 800 : 230)

/* What polling can leave undelivered at the stop: a tick of 10 ms, late by the scheduler's own. */
enum { POLLING_LAG_MS = 30 };

TEST(cycle_overflow_comes_once_a_period)
{
    long long cycles;

    need_emulated_pmu();
    int set = sampled_set(EVENTS("PAPI_TOT_CYC"), PERIOD, 0);
    for (int run = 0; run < 3; run++) {
        samples = (struct samples){0};
        count_work(set, busy_loop, PERIOD * PERIODS / 3 + PERIOD / 5, &cycles);
        CHECK_AT_LEAST(samples.total, PERIODS / 2);
        /* What one run leaves undelivered comes in the next. */
        CHECK_RANGE(samples.total, cycles / PERIOD - late_periods(PERIOD) - 1,
                    cycles / PERIOD + 1 + (run ? late_periods(PERIOD) : 0));
        CHECK_EQ(samples.in_busy_loop, samples.total);
        CHECK_EQ(samples.set, set);
    }
}

TEST(counts_stay_exact_while_sampling)
{
    enum { PASSES = PERIOD * PERIODS / 2 };
    long long values[2];

    need_emulated_pmu();
    count_work(sampled_set(EVENTS("PAPI_TOT_CYC", "PAPI_TOT_INS"), PERIOD, 0), run_loop, PASSES,
               values);
    CHECK_AT_LEAST(samples.total, PERIODS - 1 - late_periods(PERIOD));
    CHECK_RANGE(values[1], 2 * PASSES,
                2 * PASSES + STRAY_INSTRUCTIONS + 2 * samples.total * INSTRUCTIONS_A_SAMPLE);
}

/* The emulator raises this interrupt late, often by several periods. */
TEST(late_interrupts_lose_no_samples)
{
    enum { PASSES = 50000000 };
    long long instructions;

    need_emulated_pmu();
    count_work(sampled_set(EVENTS("PAPI_TOT_INS"), PERIOD, 0), run_loop, PASSES, &instructions);
    CHECK_RANGE(instructions, 2 * PASSES, 2 * PASSES + 2 * samples.total * INSTRUCTIONS_A_SAMPLE);
    CHECK_RANGE(samples.total, instructions / PERIOD * 9 / 10, instructions / PERIOD);
}

static void count_by_place(int set, void *pc, long long vector, void *context)
{
    bool is_in_loop = (char *)pc >= busy_loop_start() && (char *)pc < busy_loop_end();

    if (vector == 1 || !is_in_loop)
        count_sample(set, pc, vector, context);
}

/* The loop takes no faults, so none of their samples may land there, nor any of its own be lost. */
TEST(each_event_is_sampled_where_it_happens)
{
    long long values[2];

    need_emulated_pmu();
    int set = new_set(EVENTS("PAPI_TOT_CYC", FAULTS));
    CHECK_OK(PAPI_overflow(set, PAPI_TOT_CYC, PERIOD, 0, count_by_place));
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 10, 0, NULL));
    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < 50; round++) {
        busy_loop(PERIOD);
        touch_pages(10);
    }
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(samples.by_position[1], values[1] / 10);
    CHECK_RANGE(samples.by_position[0], values[0] / PERIOD - late_periods(PERIOD) - 1,
                values[0] / PERIOD + 1);
}

TEST(a_tiny_threshold_still_lets_the_program_run)
{
    long long cycles;

    need_emulated_pmu();
    count_work(sampled_set(EVENTS("PAPI_TOT_CYC"), 3, 0), run_loop,
               uses_emulation() ? 4000000 : 20000, &cycles);
    CHECK_RANGE(samples.total, cycles / 3 - (is_hybrid() ? 5000 : 1000) - late_periods(3),
                (cycles + 4 * STRAY_INSTRUCTIONS) / 3);
}

static void ignore_sample(int set, void *pc, long long vector, void *context)
{
    (void)set, (void)pc, (void)vector, (void)context;
}

TEST(several_tiny_thresholds_do_too)
{
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];

    need_direct_backend();
    need_emulated_pmu();
    for (int multiplexes = 0; multiplexes <= 1; multiplexes++) {
        int set = instruction_set(2);
        if (multiplexes)
            CHECK_OK(PAPI_set_multiplex(set));
        for (int i = 2; multiplexes && i < 6; i++)
            CHECK_OK(PAPI_add_named_event(set, instruction_spelling(i)));
        for (int i = 0; i < PAPI_num_events(set); i++)
            CHECK_OK(PAPI_overflow(set, code_of(instruction_spelling(i)), 500, 0, ignore_sample));
        count_work(set, run_loop, 100000, values);
        CHECK_OK(tally_read(set, values, qualities, NULL));
        /* The interrupts take most of the instructions and the time, so a scaled count is rough. */
        CHECK_RANGE(values[0], qualities[0] == TALLY_SCALED ? 20000 : 200000, 10000000);
    }
}

TEST(fault_overflow_is_exact)
{
    long long faults;

    need_perf_event();
    count_work(sampled_set(EVENTS(FAULTS), 100, 0), touch_pages, 1020, &faults);
    CHECK_FAULTS(faults, 1020);
    CHECK_EQ(samples.total, 10);
}

static void check_cpu_time_sampling(int flags)
{
    long long ns, begin = PAPI_get_real_nsec();

    count_work(sampled_set(EVENTS(CPU_TIME), MILLISECOND, flags), stay_busy, 200 * MILLISECOND,
               &ns);
    CHECK_RANGE(samples.total, ns / MILLISECOND / 2, most_milliseconds_since(begin));
    CHECK_AT_LEAST(samples.in_busy_loop, samples.total * 3 / 4);
}

TEST(every_backend_samples_cpu_time)
{
    check_cpu_time_sampling(0);
}

TEST(software_overflow_polls)
{
    check_cpu_time_sampling(PAPI_OVERFLOW_FORCE_SW);
}

TEST(polled_instructions_are_all_sampled)
{
    enum { PASSES = 100000000 };
    long long instructions;

    need_emulated_pmu();
    count_work(sampled_set(EVENTS("PAPI_TOT_INS"), MILLISECOND, PAPI_OVERFLOW_FORCE_SW), run_loop,
               PASSES, &instructions);
    CHECK_RANGE(instructions, 2 * PASSES,
                2 * PASSES + STRAY_INSTRUCTIONS + 40 * 2 * INSTRUCTIONS_A_SAMPLE);
    CHECK_RANGE(samples.total, 2 * PASSES / MILLISECOND - POLLING_LAG_MS, 2 * PASSES / MILLISECOND);
}

TEST(estimated_cycles_can_be_sampled)
{
    enum { THRESHOLD = 2000000 };
    long long cycles;

    need_no_pmu();
    count_work(sampled_set(EVENTS("PAPI_TOT_CYC"), THRESHOLD, 0), stay_busy, 200 * MILLISECOND,
               &cycles);
    CHECK_RANGE(samples.total, cycles / THRESHOLD / 2, cycles / THRESHOLD + 1);
}

TEST(two_events_overflow_at_their_own_rates)
{
    long long values[3];

    need_perf_event();
    int set = new_set(EVENTS(CPU_TIME, FAULTS, MINOR_FAULTS));
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, count_sample));
    CHECK_OK(PAPI_overflow(set, code_of(MINOR_FAULTS), 250, 0, NULL));
    count_work(set, touch_pages, 1020, values);
    CHECK_EQ(samples.by_position[0], 0);
    CHECK_EQ(samples.by_position[1], 10);
    CHECK_EQ(samples.by_position[2], 4);
}

TEST(all_counters_can_overflow_at_once)
{
    long long values[MAX_TEST_EVENTS];
    int set = instruction_set(instruction_counters_beside_cycles());

    CHECK_OK(PAPI_add_event(set, PAPI_TOT_CYC));
    for (int i = 0; i < 4; i++)
        CHECK_OK(PAPI_overflow(set, code_of(instruction_spelling(i)), (i + 1) * MILLISECOND, 0,
                               count_sample));
    count_work(set, run_loop, 60 * MILLISECOND, values);
    for (int i = 0; i < 4; i++)
        CHECK_RANGE(samples.by_position[i], (uses_emulation() ? 100 : 110) / (i + 1),
                    120 / (i + 1));
}

static void sample_own_faults(void *pages)
{
    long long faults, count = *(int *)pages;
    int set = sampled_set(EVENTS(FAULTS), 100, 0);

    count_work(set, touch_pages, count + 20, &faults);
    CHECK_EQ(samples.total, count / 100);
    CHECK_EQ(samples.set, set);
}

TEST(each_thread_gets_its_own_samples)
{
    int pages[] = {500, 1000, 1500};
    pthread_t threads[LENGTH(pages)];

    need_perf_event();
    init_library();
    for (int i = 0; i < LENGTH(pages); i++)
        threads[i] = start_thread(sample_own_faults, &pages[i]);
    for (int i = 0; i < LENGTH(pages); i++)
        join_thread(threads[i]);
    CHECK_EQ(samples.total, 0);
}

static void read_in_handler(int set, void *pc, long long vector, void *context)
{
    count_sample(set, pc, vector, context);
    CHECK_RANGE(read_first(set), samples.total * 100 - STRAY_FAULTS,
                samples.total * 100 +
                    (uses_emulation() || has_thread_sanitizer() ? STRAY_FAULTS : 0));
    errno = EDOM;
}

TEST(a_handler_may_read_and_spoil_errno)
{
    need_perf_event();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, read_in_handler));
    CHECK_OK(PAPI_start(set));
    errno = 0;
    touch_pages(520);
    CHECK(errno != EDOM);
    CHECK_EQ(samples.total, 5);
}

static void sample_deeper_by(void *bytes)
{
    volatile char above[*(int *)bytes];
    int set = new_set(EVENTS(FAULTS));

    for (int i = 0; i < LENGTH(above); i++)
        above[i] = 0;
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, read_in_handler));
    CHECK_OK(PAPI_start(set));
    touch_pages(120);
    CHECK_EQ(samples.total, 1);
}

/* At some of these depths, the handler's frames would be the first to touch a page of the stack. */
TEST(the_first_signal_adds_no_fault_wherever_the_stack_ends)
{
    enum { UNTOUCHED = 65536, PAGE = 4096, STEP = 128 };

    need_perf_event();
    for (int bytes = UNTOUCHED; bytes < UNTOUCHED + PAGE; bytes += STEP)
        run_in_fork(sample_deeper_by, &bytes);
}

static void restart_in_handler(int set, void *pc, long long vector, void *context)
{
    count_sample(set, pc, vector, context);
    CHECK_OK(PAPI_stop(set, NULL));
    if (samples.total < 3)
        CHECK_OK(PAPI_start(set));
}

TEST(a_handler_may_stop_and_restart)
{
    need_perf_event();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, restart_in_handler));
    CHECK_OK(PAPI_start(set));
    touch_pages(1000);
    CHECK_EQ(samples.total, 3);
    CHECK_EQ(state_of(set), PAPI_STOPPED | PAPI_OVERFLOWING);
}

TEST(resets_do_not_move_the_samples)
{
    need_perf_event();
    int set = sampled_set(EVENTS(FAULTS), 100, 0);
    CHECK_OK(PAPI_start(set));
    for (int i = 0; i < 17; i++) {
        touch_pages(60);
        CHECK_OK(PAPI_reset(set));
    }
    CHECK_EQ(samples.total, 10);
}

TEST(disarming_and_removing_end_the_samples)
{
    long long values[2];
    int set = sampled_set(EVENTS(FAULTS, CPU_TIME), 10, 0);

    CHECK_EQ(state_of(set), PAPI_STOPPED | PAPI_OVERFLOWING);
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 0, 0, NULL));
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    CHECK_OK(PAPI_overflow(set, code_of(CPU_TIME), MILLISECOND, 0, count_sample));
    CHECK_OK(PAPI_remove_named_event(set, CPU_TIME));
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    count_work(set, touch_pages, 5000, values);
    CHECK_FAULTS(values[0], 5000);
    CHECK_EQ(samples.total, 0);
}

TEST(bad_overflow_requests_change_nothing)
{
    int set = new_set(EVENTS(FAULTS, CPU_TIME)), faults = code_of(FAULTS), position, count = 1;

    CHECK_ERROR(PAPI_overflow(set + 1, faults, 10, 0, count_sample), PAPI_ENOEVST);
    CHECK_ERROR(PAPI_overflow(set, code_of(SWITCHES), 10, 0, count_sample), PAPI_ENOEVNT);
    CHECK_ERROR(PAPI_overflow(set, faults, -1, 0, count_sample), PAPI_EINVAL);
    CHECK_ERROR(PAPI_overflow(set, faults, 10, 0, NULL), PAPI_EINVAL);
    CHECK_ERROR(PAPI_overflow(set, faults, 0, 0, count_sample), PAPI_EINVAL);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    CHECK_OK(PAPI_overflow(set, faults, 1000, 0, count_sample));
    CHECK_ERROR(PAPI_overflow(set, code_of(CPU_TIME), 10, PAPI_OVERFLOW_FORCE_SW, NULL),
                PAPI_ECNFLCT);
    CHECK_ERROR(PAPI_attach(set, 1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_overflow_event_index(set, 0, &position, &count), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_overflow_event_index(set, 1, &position, &(int){0}), PAPI_EINVAL);
    CHECK_OK(PAPI_start(set));
    CHECK_ERROR(PAPI_overflow(set, faults, 0, 0, NULL), PAPI_EISRUN);
}
