/* How events are put into the kernel's groups. */
#include "support/test.h"

#include <string.h>
#include <unistd.h>

enum { PASSES = 100000, LOOP = 2 * PASSES };

static void check_all_count_loop(int set)
{
    long long values[MAX_TEST_EVENTS];

    count_work(set, run_loop, PASSES, values);
    for (int i = 0; i < PAPI_num_events(set); i++)
        CHECK_RANGE(values[i], LOOP, LOOP + 4 * STRAY_INSTRUCTIONS);
}

/* The kernel serves these two with different PMUs, and a sibling that is enabled late stays at 0.
 */
TEST(clock_and_faults_count_at_once_in_either_order)
{
    long long values[2];

    need_perf_event();
    for (int round = 0; round < 5; round++) {
        count_work(new_set(EVENTS(CPU_TIME, FAULTS)), touch_pages, 100, values);
        CHECK_FAULTS(values[1], 100);
        count_work(new_set(EVENTS(FAULTS, CPU_TIME)), touch_pages, 100, values);
        CHECK_AT_LEAST(values[1], 1000);
    }
}

TEST(reset_reaches_every_member)
{
    long long values[2];

    need_perf_event();
    int set = new_set(EVENTS(FAULTS, MINOR_FAULTS));
    CHECK_OK(PAPI_start(set));
    touch_pages(200);
    CHECK_OK(PAPI_reset(set));
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[0], 0);
    CHECK_FAULTS(values[1], 0);
}

TEST(set_may_outgrow_one_group)
{
    enum { SIZE = 40 };
    char name[PAPI_MAX_STR_LEN] = FAULTS;
    long long values[SIZE];
    int set = empty_set();

    for (int i = 0; i < SIZE; i++) {
        memcpy(name + strlen(name), ":u", 3);
        CHECK_OK(PAPI_add_named_event(set, name));
    }
    count_work(set, touch_pages, 200, values);
    for (int i = 0; i < SIZE; i++)
        CHECK_FAULTS(values[i], 200);
}

TEST(event_beyond_the_last_counter_is_a_conflict)
{
    int size = instruction_counters(), set = instruction_set(size);

    CHECK_ERROR(PAPI_add_named_event(set, instruction_spelling(size)), PAPI_ECNFLCT);
    CHECK_EQ(PAPI_num_events(set), size);
    /* Each kind of core has the events, and two descriptors for its clock. */
    int descriptors = is_hybrid() ? 2 * (size + 2) : size;
    CHECK_RANGE(count_event_descriptors(), descriptors, descriptors + uses_emulation());
    check_all_count_loop(set);
    CHECK_OK(PAPI_remove_named_event(set, instruction_spelling(0)));
    CHECK_OK(PAPI_add_named_event(set, instruction_spelling(size)));
    check_all_count_loop(set);
}

/* On Intel the watchdog has a fixed counter, which could not count instructions anyway. */
TEST(the_watchdog_is_blamed_only_if_it_is_in_the_way)
{
    int size = instruction_counters(), leader = -1, without_watchdog = 0;
    struct perf_event_attr attr = kernel_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);

    /* The kernel holds a group against an idle PMU. */
    attr.disabled = attr.enable_on_exec = 1;
    for (int fd; (fd = open_kernel_event(attr, leader)) >= 0; without_watchdog++) {
        leader = leader < 0 ? fd : leader;
        attr.disabled = attr.enable_on_exec = 0;
    }
    CHECK_ERROR(PAPI_add_named_event(instruction_set(size), instruction_spelling(size)),
                PAPI_ECNFLCT);
    CHECK_CONTAINS(tally_last_error(),
                   without_watchdog > size ? "NMI watchdog" : "no counter left");
}

TEST(group_that_could_never_run_is_a_conflict)
{
    need_emulated_pmu();
    hog_counters(3);
    int set = instruction_set(3);
    CHECK_ERROR(PAPI_add_named_event(set, instruction_spelling(3)), PAPI_ECNFLCT);
    CHECK_CONTAINS(tally_last_error(), "pinned event");
    check_all_count_loop(set);
}

/*
 * Counters that a trial enables wait behind the running set's, and take their place if a tick comes
 * just then. So the trials go on for many ticks.
 */
TEST(building_a_set_does_not_disturb_a_running_one)
{
    long long values[MAX_TEST_EVENTS];
    enum tally_quality qualities[MAX_TEST_EVENTS];
    int size = instruction_counters(), running = instruction_set(size);

    CHECK_OK(PAPI_start(running));
    for (long long end = thread_cpu_ns() + 150 * MILLISECOND; thread_cpu_ns() < end;) {
        int other = instruction_set(size);
        CHECK_OK(PAPI_cleanup_eventset(other));
        CHECK_OK(PAPI_destroy_eventset(&other));
        CHECK_OK(PAPI_query_event(PAPI_TOT_INS));
    }
    /* The pages show a loss only after a switch. */
    sleep_times(1);
    CHECK_OK(tally_read(running, values, qualities, NULL));
    CHECK_EQ(qualities[0], TALLY_EXACT);
}

TEST(real_or_emulated_pmu_counts_the_loop)
{
    need_pmu();
    int set = new_set(EVENTS("PAPI_TOT_INS", "PAPI_TOT_CYC"));
    CHECK_RANGE(least_count(set, run_loop, PASSES), LOOP * 9 / 10, LOOP * 11 / 10);
}

TEST(missing_pmu_is_named)
{
    need_perf_event();
    need_no_pmu();
    CHECK_ERROR(PAPI_add_event(empty_set(), PAPI_TOT_INS), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "no hardware counters");
}

TEST(closed_descriptor_is_an_error_and_no_count)
{
    long long value;
    int fd = -1;

    need_direct_backend();
    int set = new_set(EVENTS(FAULTS));
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(list_event_descriptors(&fd, 1), 1);
    close(fd);
    CHECK_ERROR(PAPI_read(set, &value), PAPI_ESYS);
}
