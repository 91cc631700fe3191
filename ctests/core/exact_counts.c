/* A loop of known length on the emulated PMU. Each guest decides which read path these take. */
#include "support/test.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PASSES = 100000, LOOP = 2 * PASSES };

#define CHECK_LOOPS(value, loops, calls)                                                           \
    CHECK_RANGE(value, (loops)*LOOP, (loops)*LOOP + (calls)*STRAY_INSTRUCTIONS)

static int instructions(void)
{
    need_emulated_pmu();
    return new_set(EVENTS("PAPI_TOT_INS"));
}

static void check_counts_exactly(int set)
{
    CHECK_LOOPS(least_count(set, run_loop, PASSES), 1, 1);
    CHECK_EQ(count_added_by_doubling(set, run_loop, PASSES), LOOP);
}

TEST(loop_is_counted_exactly)
{
    check_counts_exactly(instructions());
}

TEST(first_measurement_holds_no_set_up)
{
    long long value;

    count_work(instructions(), run_loop, PASSES, &value);
    CHECK_LOOPS(value, 1, 2);
}

TEST(every_repeat_gives_the_same_count)
{
    int set = instructions();
    long long first, value;

    restart_often(set);
    count_work(set, run_loop, PASSES, &first);
    for (int round = 0; round < 20; round++) {
        count_work(set, run_loop, PASSES, &value);
        /* A reading that meets a reschedule is taken again. */
        CHECK_RANGE(value, first - STRAY_INSTRUCTIONS, first + STRAY_INSTRUCTIONS);
    }
}

TEST(every_counter_counts_the_loop)
{
    long long once[MAX_TEST_EVENTS], twice[MAX_TEST_EVENTS];
    int size = instruction_counters_beside_cycles(), set = instruction_set(size);

    CHECK_OK(PAPI_add_event(set, PAPI_TOT_CYC));
    restart_often(set);
    count_work(set, run_loop, PASSES, once);
    count_work(set, run_loop, 2 * PASSES, twice);
    for (int i = 0; i < size; i++) {
        CHECK_EQ(twice[i] - once[i], LOOP);
        CHECK_LOOPS(once[i], 1, 3);
    }
    CHECK_AT_LEAST(once[size], LOOP);
}

TEST(native_name_counts_the_loop)
{
    need_emulated_pmu();
    init_library();
    if (!PAPI_get_component_info(0)->pmu_names[1])
        SKIP("libpfm4 does not know this CPU");
    bool is_amd = PAPI_get_hardware_info()->vendor == PAPI_VENDOR_AMD;
    check_counts_exactly(new_set(EVENTS(is_amd           ? "RETIRED_INSTRUCTIONS"
                                        : is_x86_guest() ? "INSTRUCTION_RETIRED"
                                                         : "INST_RETIRED")));
    check_counts_exactly(new_set(EVENTS(is_amd           ? "retired_instructions:u"
                                        : is_x86_guest() ? "instruction_retired:u"
                                                         : "inst_retired:u")));
}

TEST(read_reset_accum_and_write_move_the_baseline)
{
    int set = instructions();
    long long read, after_reset, sum = 0, loaded = 10 * LOOP, stopped;

    restart_often(set);
    CHECK_OK(PAPI_start(set));
    run_loop(PASSES);
    CHECK_OK(PAPI_read(set, &read));
    CHECK_OK(PAPI_reset(set));
    run_loop(2 * PASSES);
    CHECK_OK(PAPI_read(set, &after_reset));
    CHECK_OK(PAPI_accum(set, &sum));
    run_loop(PASSES);
    CHECK_OK(PAPI_accum(set, &sum));
    CHECK_OK(PAPI_write(set, &loaded));
    run_loop(PASSES);
    CHECK_OK(PAPI_stop(set, &stopped));
    CHECK_LOOPS(read, 1, 2);
    CHECK_LOOPS(after_reset, 2, 2);
    CHECK_LOOPS(sum, 3, 6);
    CHECK_LOOPS(stopped, 11, 3);
}

TEST(accum_loses_nothing_between_intervals)
{
    enum { ROUNDS = 1000 };
    int set = instructions();
    int witness =
        open_kernel_event(kernel_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS), -1);
    long long sum = 0, before = 0, after = 0;

    CHECK_OK(PAPI_start(set));
    CHECK_EQ(read(witness, &before, sizeof before), sizeof before);
    for (int round = 0; round < ROUNDS; round++)
        CHECK_OK(PAPI_accum(set, &sum));
    CHECK_EQ(read(witness, &after, sizeof after), sizeof after);
    /* The two readings begin and end less than one call apart. */
    long long slack = ROUNDS / 2 + (is_hybrid() ? sum / ROUNDS : 0);
    CHECK_RANGE(sum, after - before - slack, after - before + slack);
}

static void loop_around_sleeps(long long passes)
{
    for (int i = 0; i < 10; i++) {
        run_loop(passes / 10);
        usleep(1000);
    }
}

TEST(context_switches_lose_nothing)
{
    CHECK_EQ(count_added_by_doubling(instructions(), loop_around_sleeps, PASSES), LOOP);
}

TEST(hardware_and_software_events_share_a_set)
{
    long long values[5];

    need_emulated_pmu();
    int set = new_set(EVENTS(FAULTS, "PAPI_TOT_INS", SWITCHES, "PAPI_TOT_CYC", CPU_TIME));
    for (int round = 0; round < 5; round++) {
        CHECK_OK(PAPI_start(set));
        touch_pages(100);
        sleep_times(5);
        run_loop(10 * PASSES);
        CHECK_OK(PAPI_stop(set, values));
        CHECK_FAULTS(values[0], 100);
        CHECK_RANGE(values[1], 10 * LOOP, 10 * LOOP + 10000);
        CHECK_AT_LEAST(values[2], 5);
        CHECK_AT_LEAST(values[3], 10 * LOOP);
        CHECK_AT_LEAST(values[4], 1);
    }
}

struct onlooker {
    int set;
    long long value;
};

/* Its own counter runs in the same register, and must not be the one that is read. */
static void read_while_counting(void *pointer)
{
    struct onlooker *onlooker = pointer;

    CHECK_OK(PAPI_start(instructions()));
    run_loop(7 * PASSES);
    onlooker->value = read_first(onlooker->set);
}

static void check_onlooker_sees(int set, long long expected)
{
    enum { THREAD_START = 20000 };
    struct onlooker onlooker = {set, 0};

    run_in_thread(read_while_counting, &onlooker);
    CHECK_RANGE(onlooker.value, expected, expected + THREAD_START);
    CHECK_RANGE(read_first(set), onlooker.value, onlooker.value + THREAD_START);
}

TEST(another_thread_reads_the_same_count)
{
    int set = instructions();

    restart_often(set);
    CHECK_OK(PAPI_start(set));
    run_loop(PASSES);
    check_onlooker_sees(set, LOOP);
}

static void check_own_set(void *unused)
{
    (void)unused;
    check_counts_exactly(instructions());
}

static void check_given_set(void *set)
{
    check_counts_exactly(*(int *)set);
}

TEST(threads_count_their_own_loops)
{
    int set = instructions();
    pthread_t threads[3];

    restart_often(set);
    for (int i = 0; i < LENGTH(threads); i++)
        threads[i] = start_thread(i ? check_own_set : check_given_set, &set);
    for (int i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
    check_counts_exactly(set);
}

TEST(user_space_path_makes_no_system_call)
{
    long long sum = 0;

    need_user_reads();
    int set = instructions();
    CHECK_OK(PAPI_start(set));
    deny_system_call(SYS_read, EIO);
    deny_system_call(SYS_ioctl, EIO);
    CHECK_OK(PAPI_reset(set));
    run_loop(PASSES);
    CHECK_LOOPS(read_first(set), 1, 2);
    CHECK_OK(PAPI_accum(set, &sum));
    CHECK_LOOPS(sum, 1, 4);
}

/* The counters are 32 bits wide, so this passes their sign bit and their wrap. */
LONG_TEST(counts_go_past_2_to_the_32)
{
    enum { STEPS = 11, STEP_PASSES = 200000000 };
    int set = instructions();
    long long expected = 0;

    CHECK_OK(PAPI_start(set));
    for (int step = 1; step <= STEPS; step++) {
        run_loop(STEP_PASSES);
        expected += 2LL * STEP_PASSES;
        CHECK_RANGE(read_first(set), expected, expected + step * 3 * STRAY_INSTRUCTIONS);
    }
    CHECK_AT_LEAST(expected, 1LL << 32);
    check_onlooker_sees(set, read_first(set));
}
