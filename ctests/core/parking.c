/* A set that is restarted often stays counting in the kernel. Callers must not be able to tell. */
#include "support/sampling.h"
#include "support/test.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PASSES = 100000, LOOP = 2 * PASSES };

static int parked_set(int size)
{
    need_emulated_pmu();
    int set = instruction_set(size);
    restart_often(set);
    return set;
}

static void check_counts_loop(int set)
{
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];

    count_work(set, run_loop, PASSES, NULL);
    CHECK_OK(tally_read(set, values, qualities, NULL));
    for (int i = 0; i < PAPI_num_events(set); i++) {
        CHECK_EQ(qualities[i], TALLY_EXACT);
        CHECK_RANGE(values[i], LOOP, LOOP + 4 * STRAY_INSTRUCTIONS);
    }
}

/* Asks the kernel, through the library's own descriptors. */
static bool some_is_counting(const int *fds, int count)
{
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

static bool some_event_is_counting(void)
{
    int fds[MAX_TEST_EVENTS], count = list_event_descriptors(fds, LENGTH(fds));

    CHECK_RANGE(count, 0, LENGTH(fds));
    return some_is_counting(fds, count);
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
    int size = instruction_counters(), first = parked_set(size), second = parked_set(size);

    for (int round = 0; round < 5; round++) {
        check_counts_loop(first);
        check_counts_loop(second);
    }
    restart_often(first);
    check_counts_loop(instruction_set(size));
}

static void pin_and_release(void)
{
    struct hog hog = hog_counters(0);

    release_counters(&hog);
}

static void query_and_list(void)
{
    int code = PAPI_PRESET_MASK;

    CHECK_OK(PAPI_query_event(PAPI_TOT_CYC));
    CHECK_AT_LEAST(PAPI_num_cmp_hwctrs(0), 1);
    CHECK_OK(PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL));
}

static void build_another_set(void)
{
    instruction_set(3);
}

static void switch_events_off(void)
{
    CHECK_OK(prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0));
}

TEST(the_next_start_mends_whatever_befell_a_parked_set)
{
    void (*const disturbances[])(void) = {query_and_list, build_another_set, switch_events_off,
                                          pin_and_release};

    for (int i = 0; i < LENGTH(disturbances) - uses_emulation(); i++) {
        int set = parked_set(instruction_counters());
        disturbances[i]();
        check_counts_loop(set);
        check_counts_loop(set);
        CHECK_OK(PAPI_cleanup_eventset(set));
    }
}

/* The clock and the faults belong to different PMUs of the kernel. */
TEST(software_events_count_again_after_a_prctl)
{
    long long values[2];

    need_perf_event();
    for (int way = 0; way < 4; way++) {
        int set = way % 2 ? new_set(EVENTS(FAULTS, CPU_TIME)) : new_set(EVENTS(CPU_TIME, FAULTS));
        restart_often(set);
        if (way / 2)
            CHECK_OK(PAPI_start(set));
        switch_events_off();
        if (way / 2)
            PAPI_stop(set, values);
        CHECK_OK(PAPI_start(set));
        touch_pages(100);
        CHECK_OK(PAPI_stop(set, values));
        CHECK_FAULTS(values[1 - way % 2], 100);
        CHECK_AT_LEAST(values[way % 2], 1);
    }
}

TEST(nothing_is_parked_while_a_sampler_is_open)
{
    struct tally_sampler_options options = {.size = sizeof options, .format = ignore_records};
    struct tally_sampler *sampler;

    need_direct_backend();
    unsetenv("TALLY_PARK");
    int set = new_set(EVENTS(CPU_TIME)), sampled = new_set(EVENTS("perf::MAJOR-FAULTS"));
    restart_often(set);
    int fds[2];
    CHECK_EQ(list_event_descriptors(fds, LENGTH(fds)), 2);
    CHECK(some_is_counting(fds, LENGTH(fds)));
    CHECK_OK(tally_sampler_open(sampled, &options, &sampler));
    CHECK(!some_is_counting(fds, LENGTH(fds)));
    restart_often(set);
    CHECK(!some_is_counting(fds, LENGTH(fds)));
    CHECK_OK(tally_sampler_close(sampler));
    restart_often(set);
    CHECK(some_is_counting(fds, LENGTH(fds)));
}

TEST(a_set_that_had_to_share_the_counters_gives_them_up)
{
    need_direct_backend();
    int set = parked_set(2);
    CHECK_OK(PAPI_start(set));
    pin_and_release();
    sleep_times(1);
    CHECK_OK(PAPI_stop(set, NULL));
    restart_often(set);
    CHECK(!some_event_is_counting());
}

TEST(a_parked_set_whose_descriptors_were_closed_yields_too)
{
    int size = instruction_counters(), fds[MAX_TEST_EVENTS];

    parked_set(size);
    for (int count = list_event_descriptors(fds, LENGTH(fds)); count > 0; count--)
        close(fds[count - 1]);
    check_counts_loop(instruction_set(size));
}

TEST(software_sets_take_turns_and_at_most_two_stay_parked)
{
    int sets[4], fds[LENGTH(sets)], counting = 0;

    need_direct_backend();
    for (int i = 0; i < LENGTH(sets); i++)
        sets[i] = new_set(EVENTS(CPU_TIME));
    for (int round = 0; round < 20; round++) {
        int count = round < 10 ? 2 : LENGTH(sets), set = sets[round % count];
        CHECK_OK(PAPI_start(set));
        CHECK_ERROR(PAPI_start(sets[(round + 1) % count]), PAPI_EISRUN);
        burn_cpu(MILLISECOND);
        CHECK_OK(PAPI_stop(set, NULL));
        CHECK_AT_LEAST(read_first(set), MILLISECOND / 2);
        if (round == 7)
            switch_events_off();
    }
    CHECK_EQ(list_event_descriptors(fds, LENGTH(fds)), LENGTH(fds));
    for (int i = 0; i < LENGTH(fds); i++)
        counting += some_is_counting(&fds[i], 1);
    CHECK_RANGE(counting, 0, 2);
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
