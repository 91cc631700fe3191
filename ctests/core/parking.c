/* A set that is restarted often stays counting in the kernel. Callers must not be able to tell. */
#include "support/test.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PASSES = 100000, LOOP = 2 * PASSES, ALL_COUNTERS = 6 };

static int parked_set(int size)
{
    need_emulated_pmu();
    int set = instruction_set(size);
    restart_often(set);
    return set;
}

static void check_counts_loop(int set)
{
    long long values[ALL_COUNTERS];
    enum tally_quality qualities[ALL_COUNTERS];

    count_work(set, run_loop, PASSES, NULL);
    CHECK_OK(tally_read(set, values, qualities, NULL));
    for (int i = 0; i < PAPI_num_events(set); i++) {
        CHECK_EQ(qualities[i], TALLY_EXACT);
        CHECK_RANGE(values[i], LOOP, LOOP + 4 * STRAY_INSTRUCTIONS);
    }
}

/* Asks the kernel, through the library's own descriptors. */
static bool some_event_is_counting(void)
{
    int fds[MAX_TEST_EVENTS], count = list_event_descriptors(fds, LENGTH(fds));

    CHECK_RANGE(count, 0, LENGTH(fds));
    for (int i = 0; i < count; i++) {
        char before[512] = "", after[512] = "";
        CHECK_AT_LEAST(read(fds[i], before, sizeof before), 1);
        burn_cpu(MILLISECOND / 10);
        CHECK_AT_LEAST(read(fds[i], after, sizeof after), 1);
        if (memcmp(before, after, sizeof before) != 0)
            return true;
    }
    return false;
}

TEST(parked_set_looks_stopped)
{
    int set = new_set(EVENTS("PAPI_TOT_CYC"));

    restart_often(set);
    long long stopped = read_first(set);
    burn_cpu(MILLISECOND);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    CHECK_EQ(read_first(set), stopped);
    CHECK_ERROR(PAPI_stop(set, NULL), PAPI_ENOTRUN);
    CHECK_OK(PAPI_reset(set));
    burn_cpu(MILLISECOND);
    CHECK_EQ(read_first(set), 0);
}

TEST(work_between_runs_is_left_out)
{
    int set = parked_set(1);

    run_loop(5 * PASSES);
    check_counts_loop(set);
}

TEST(parked_set_yields_its_counters)
{
    int first = parked_set(ALL_COUNTERS), second = parked_set(ALL_COUNTERS);

    for (int round = 0; round < 5; round++) {
        check_counts_loop(first);
        check_counts_loop(second);
    }
    restart_often(first);
    check_counts_loop(instruction_set(ALL_COUNTERS));
}

TEST(parked_set_may_change)
{
    int set = parked_set(2);

    CHECK_OK(PAPI_add_named_event(set, instruction_spelling(2)));
    check_counts_loop(set);
    restart_often(set);
    CHECK_OK(PAPI_remove_named_event(set, instruction_spelling(0)));
    check_counts_loop(set);
}

static void discard(void *set)
{
    CHECK_OK(PAPI_cleanup_eventset(*(int *)set));
    CHECK_OK(PAPI_destroy_eventset(set));
}

TEST(another_thread_may_discard_a_parked_set)
{
    int set = new_set(EVENTS("PAPI_TOT_CYC")), stale = set;

    restart_often(set);
    run_in_thread(discard, &set);
    CHECK_EQ(count_event_descriptors(), 0);
    CHECK_ERROR(PAPI_start(stale), PAPI_ENOEVST);
    CHECK_EQ(least_count(new_set(EVENTS(FAULTS)), touch_pages, 20), 20);
}

TEST(set_used_once_is_not_parked)
{
    need_perf_event();
    int set = new_set(EVENTS("PAPI_TOT_CYC"));
    CHECK(!some_event_is_counting());
    CHECK_OK(PAPI_start(set));
    CHECK(some_event_is_counting());
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK(!some_event_is_counting());
}

TEST(tally_park_0_turns_it_off)
{
    need_perf_event();
    setenv("TALLY_PARK", "0", 1);
    restart_often(new_set(EVENTS("PAPI_TOT_CYC", FAULTS)));
    CHECK(!some_event_is_counting());
}

TEST(restart_makes_no_system_call)
{
    need_user_reads();
    unsetenv("TALLY_PARK");
    int set = parked_set(2);
    deny_system_call(SYS_read, EIO);
    deny_system_call(SYS_ioctl, EIO);
    check_counts_loop(set);
}
