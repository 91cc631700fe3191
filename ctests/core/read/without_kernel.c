/* Counters with pages are read with no system call, whatever the set, and agree with read(2). */
#include "regions/reports.h"
#include "support/trees.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PASSES = 100000 };

static void need_pages(void)
{
    need_emulated_pmu();
    need_direct_backend();
    need_user_reads();
}

/* From here on, a call that needs the kernel fails. */
static void forbid_system_calls(void)
{
    deny_system_call(SYS_read, EIO);
    deny_system_call(SYS_ioctl, EIO);
}

static void define_events(void)
{
    char path[PATH_MAX];

    use_tree(EVENTS("/events=EVENT,THRICE,DERIVED_INFIX,N0+2*N1,PAPI_TOT_INS,instructions:u\n"
                    "EVENT,QUARTER,DERIVED_INFIX,0.25*N0,PAPI_TOT_INS\n"
                    "EVENT,PERCENT,DERIVED_INFIX,N0/N1*100,PAPI_TOT_INS,PAPI_TOT_INS\n"
                    "EVENT,BELOW,DERIVED_INFIX,N0-2*N0,PAPI_TOT_INS\n"
                    "EVENT,MIXED,DERIVED_ADD,PAPI_TOT_INS,perf::TASK-CLOCK\n"
                    "EVENT,HUGE,DERIVED_INFIX,N0*1000000000000000/N1,PAPI_TOT_INS,PAPI_TOT_INS"));
    snprintf(path, sizeof path, "%s/events", getenv("TALLY_FS_ROOT"));
    unsetenv("TALLY_FS_ROOT");
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
}

static void check_derived(const long long *values)
{
    CHECK_RANGE(values[0], 2 * PASSES, 2 * PASSES + 2 * STRAY_INSTRUCTIONS);
    CHECK_RANGE(values[1], 6 * PASSES, 6 * PASSES + 6 * STRAY_INSTRUCTIONS);
    CHECK_EQ(values[2], values[0] / 4);
    CHECK_EQ(values[3], 100);
    CHECK_EQ(values[4], -values[0]);
}

TEST(every_call_on_derived_events_does_without_the_kernel)
{
    long long values[5];

    need_pages();
    define_events();
    int set = new_set(EVENTS("PAPI_TOT_INS", "THRICE", "QUARTER", "PERCENT", "BELOW"));
    restart_often(set);
    CHECK_OK(PAPI_start(set));
    /* A hybrid CPU's groups need one real reading each, after a move. */
    CHECK_OK(PAPI_read(set, values));
    CHECK_OK(PAPI_stop(set, values));
    forbid_system_calls();
    CHECK_OK(PAPI_start(set));
    run_loop(PASSES);
    CHECK_OK(PAPI_read(set, values));
    check_derived(values);
    CHECK_OK(PAPI_reset(set));
    run_loop(PASSES);
    long long sums[5] = {0};
    CHECK_OK(PAPI_accum(set, sums));
    run_loop(PASSES);
    CHECK_OK(PAPI_stop(set, values));
    check_derived(sums);
    check_derived(values);
}

TEST(a_fraction_too_large_for_whole_numbers_is_still_right)
{
    long long value;

    need_pages();
    define_events();
    count_work(new_set(EVENTS("HUGE")), run_loop, PASSES, &value);
    CHECK_RANGE(value, 999999999999999, 1000000000000000);
}

static void lose_time(void)
{
    struct hog hog = hog_counters(0);

    run_loop(10 * PASSES);
    release_counters(&hog);
    /* The kernel gives the counters back when it next schedules the thread. */
    sleep_times(1);
}

TEST(a_set_that_lost_time_is_scaled_without_the_kernel)
{
    enum tally_quality quality;
    long long value;

    need_pages();
    need_one_core_type("a loss on a hybrid CPU takes one real reading");
    int set = new_set(EVENTS("PAPI_TOT_INS"));
    CHECK_OK(PAPI_start(set));
    run_loop(100 * PASSES);
    lose_time();
    forbid_system_calls();
    CHECK_OK(tally_read(set, &value, &quality, NULL));
    CHECK_EQ(quality, TALLY_SCALED);
    CHECK_RANGE(value, 215 * PASSES, 240 * PASSES);
    CHECK_OK(tally_accum(set, &value, NULL, NULL));
    run_loop(PASSES);
    CHECK_OK(tally_read(set, &value, &quality, NULL));
    CHECK_EQ(quality, TALLY_EXACT);
    CHECK_RANGE(value, 2 * PASSES, 2 * PASSES + 5 * STRAY_INSTRUCTIONS);
}

TEST(a_multiplexed_set_is_read_without_the_kernel)
{
    enum { EVENT_COUNT = INSTRUCTION_SPELLINGS, ROUNDS = 600, LAP = 300 };
    enum tally_quality qualities[EVENT_COUNT];
    long long values[EVENT_COUNT], sums[EVENT_COUNT] = {0};

    need_pages();
    move_to_cpu(0);
    int set = empty_set();
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    CHECK_OK(PAPI_set_multiplex(set));
    for (int i = 0; i < EVENT_COUNT; i++)
        CHECK_OK(PAPI_add_named_event(set, instruction_spelling(i)));
    CHECK_OK(PAPI_start(set));
    /* A hybrid CPU's groups need one real reading each. */
    CHECK_OK(tally_read(set, values, NULL, NULL));
    forbid_system_calls();
    for (int round = 1; round <= ROUNDS; round++) {
        run_loop(PASSES);
        if (round % 100 == 0)
            sleep_times(1);
        CHECK_OK(round % LAP ? tally_read(set, values, NULL, NULL)
                             : tally_accum(set, sums, qualities, NULL));
    }
    for (int i = 0; i < EVENT_COUNT; i++)
        CHECK_RANGE(sums[i], 2LL * ROUNDS * PASSES * 97 / 100, 2LL * ROUNDS * PASSES * 108 / 100);
    int scaled = 0;
    for (int i = 0; i < EVENT_COUNT; i++)
        scaled += qualities[i] == TALLY_SCALED;
    CHECK_AT_LEAST(scaled, 2);
}

static long long reads_so_far(void)
{
    long long calls = -1;
    FILE *file = fopen("/proc/thread-self/io", "re");

    CHECK(file && fscanf(file, "rchar: %*d wchar: %*d syscr: %lld", &calls) ==
                      1); /* NOLINT(cert-err34-c) */
    fclose(file);
    return calls;
}

static void enter_regions_after_a_loss(void)
{
    BEGIN("outer");
    BEGIN("lossy");
    run_loop(100 * PASSES);
    lose_time();
    sleep_times(20);
    END("lossy");
    long long before = reads_so_far();
    for (int i = 0; i < 100; i++) {
        BEGIN("later");
        run_loop(PASSES);
        END("later");
    }
    CHECK_RANGE(reads_so_far() - before, 0, 30);
    END("outer");
}

TEST(regions_after_a_loss_are_exact_and_need_no_system_call)
{
    need_pages();
    need_io_accounting();
    json_t *report = report_of("PAPI_TOT_INS", enter_regions_after_a_loss);
    json_t *later = member(path_of(report, 0, "outer/later"), "events.PAPI_TOT_INS");
    json_t *lossy = member(path_of(report, 0, "outer/lossy"), "events.PAPI_TOT_INS");

    CHECK_TEXT(text_at(later, "quality"), "exact");
    CHECK_RANGE(number_at(later, "sum"), 200 * PASSES, 200 * PASSES + 100LL * STRAY_INSTRUCTIONS);
    CHECK_TEXT(text_at(lossy, "quality"), "scaled");
    CHECK_RANGE(number_at(lossy, "sum"), 215 * PASSES, 240 * PASSES);
}

static long long sum_in(json_t *report, const char *event)
{
    return number_at(json_object_get(member(path_of(report, 0, "outer/lossy"), "events"), event),
                     "sum");
}

TEST(regions_scale_each_term_by_its_own_times_and_whatever_its_sign)
{
    need_pages();
    need_io_accounting();
    define_events();
    json_t *report = report_of("PAPI_TOT_INS,BELOW,MIXED," CPU_TIME, enter_regions_after_a_loss);
    long long instructions = sum_in(report, "PAPI_TOT_INS"), time = sum_in(report, CPU_TIME);

    CHECK_RANGE(sum_in(report, "BELOW"), -instructions - 10, -instructions + 10);
    CHECK_RANGE(sum_in(report, "MIXED"), instructions + time - 10, instructions + time + 10);
}

struct referee {
    int set;
    pid_t tid;
    atomic_int round; /* odd while the referee is to read */
    atomic_bool is_over;
    long long values[MAX_TEST_EVENTS];
};

/* It preempts the counted thread at odd moments and moves it about. Its own reads use read(2). */
static void harass(void *argument)
{
    struct referee *referee = argument;
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);

    for (unsigned seed = 1; !referee->is_over;) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(rand_r(&seed) % cpus, &one);
        usleep(20 + rand_r(&seed) % 50);
        sched_setaffinity(referee->tid, sizeof one, &one);
        if (referee->round % 2) {
            CHECK_OK(PAPI_read(referee->set, referee->values));
            referee->round++;
        }
    }
}

/* The first `size` events may only grow. Clocks may be a few microseconds off. */
static void stress(int set, int size, long long slack)
{
    enum { ROUNDS = 150 };
    struct referee referee = {.set = set, .tid = (pid_t)syscall(SYS_gettid)};
    long long last[MAX_TEST_EVENTS] = {0}, now[MAX_TEST_EVENTS], before[MAX_TEST_EVENTS];
    pthread_t thread = start_thread(harass, &referee);

    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_OK(PAPI_read(set, before));
        referee.round++;
        for (bool is_done = false; !is_done;) {
            is_done = referee.round % 2 == 0;
            CHECK_OK(PAPI_read(set, now));
            for (int i = 0; i < size; i++) {
                CHECK_AT_LEAST(now[i], last[i]);
                last[i] = now[i];
            }
        }
        for (int i = 0; i < size; i++)
            CHECK_RANGE(referee.values[i], before[i] - (i ? slack : 0), now[i] + (i ? slack : 0));
    }
    referee.is_over = true;
    join_thread(thread);
    CHECK_OK(PAPI_stop(set, NULL));
}

TEST(own_reads_agree_with_the_kernels_under_preemption_and_migration)
{
    need_pmu();
    need_direct_backend();
    define_events();
    stress(new_set(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC")), 2, 0);
    stress(new_set(EVENTS("THRICE", "QUARTER", "PAPI_TOT_CYC")), 3, 0);
    stress(new_set(EVENTS("PAPI_TOT_INS", CPU_TIME)), 2, 10000);
    stress(new_set(EVENTS("PAPI_TOT_INS", FAULTS)), 2, 0);
}

TEST(own_reads_of_cpu_time_agree_with_the_kernels_under_preemption_and_migration)
{
    need_perf_event();
    need_direct_backend();
    stress(new_set(EVENTS(SWITCHES, CPU_TIME)), 2, 10000);
}

/* The big core has two counters more than the small one, where reading them would fault. */
TEST(a_counter_that_one_kind_of_core_lacks_is_safe_under_migration)
{
    need_pages();
    if (!is_hybrid())
        SKIP("it needs two kinds of core");
    move_to_cpu(0);
    int set = empty_set();
    for (int mask = 0; mask < 8; mask++) {
        char name[64];
        snprintf(name, sizeof name, "cpu_core/event=0xc4,umask=%d/", mask);
        CHECK_OK(PAPI_add_named_event(set, name));
    }
    stress(set, 8, 0);
}

TEST(cpu_time_and_switches_seldom_need_a_system_call)
{
    enum { READS = 20000 };
    long long values[2];

    need_perf_event();
    need_direct_backend();
    need_io_accounting();
    int set = new_set(EVENTS(CPU_TIME, SWITCHES));
    CHECK_OK(PAPI_start(set));
    long long reads = reads_so_far();
    for (int i = 0; i < READS; i++)
        CHECK_OK(PAPI_read(set, values));
    /* Two for each switch, and one in two milliseconds. */
    CHECK_RANGE(reads_so_far() - reads, 0,
                20 + 4 * values[1] + values[0] / MILLISECOND + READS / 100);
    long long switches = values[1], time = values[0];
    sleep_times(10);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_AT_LEAST(values[1], switches + 10);
    CHECK_AT_LEAST(values[0], time + 1);
}

TEST(a_pause_that_was_read_as_cpu_time_is_not_taken_from_the_next_run)
{
    long long value;

    need_perf_event();
    need_direct_backend();
    int set = new_set(EVENTS(CPU_TIME));
    restart_often(set);
    CHECK_OK(PAPI_start(set));
    for (int i = 0; i < 10; i++)
        CHECK_OK(PAPI_read(set, &value));
    CHECK_OK(prctl(PR_TASK_PERF_EVENTS_DISABLE));
    burn_cpu(MILLISECOND);
    CHECK_OK(PAPI_stop(set, &value));
    count_work(set, burn_cpu, MILLISECOND, &value);
    CHECK_AT_LEAST(value, MILLISECOND * 9 / 10);
}

/* They come from getrusage, with a page of their own. */
TEST(each_switch_shows_at_once_for_a_user_who_may_not_count_the_kernel)
{
    long long first, second;

    need_perf_event();
    need_direct_backend();
    become_unprivileged();
    need_events();
    int set = new_set(EVENTS(SWITCHES));
    CHECK_OK(PAPI_start(set));
    for (int round = 1; round <= 10; round++) {
        CHECK_OK(PAPI_read(set, &first));
        sleep_times(1);
        CHECK_OK(PAPI_read(set, &second));
        CHECK_AT_LEAST(second, first + 1);
    }
}
