/* The meaning of each counting call, shown with page faults, which every backend counts. */
#include "support/test.h"

#include <stddef.h>

enum { PAGES = 200 };

static int running_fault_set(void)
{
    int set = new_set(EVENTS(FAULTS));

    restart_often(set);
    CHECK_OK(PAPI_start(set));
    return set;
}

TEST(page_faults_are_exact)
{
    int set = new_set(EVENTS(FAULTS));

    CHECK_EQ(least_count(set, touch_pages, 1), 1);
    CHECK_EQ(least_count(set, touch_pages, 1000), 1000);
    CHECK_EQ(least_count(set, run_loop, 1000), 0);
    CHECK_EQ(least_count(new_set(EVENTS(MINOR_FAULTS)), touch_pages, 300), 300);
    CHECK_EQ(least_count(new_set(EVENTS(MAJOR_FAULTS)), touch_pages, 300), 0);
}

TEST(start_counts_from_zero)
{
    int set = new_set(EVENTS(FAULTS));
    long long value;

    CHECK_EQ(read_first(set), 0);
    for (int round = 0; round < 6; round++) {
        touch_pages(PAGES);
        count_work(set, touch_pages, PAGES, &value);
        CHECK_FAULTS(value, PAGES);
    }
}

TEST(read_gives_running_totals)
{
    int set = running_fault_set();

    for (int round = 1; round <= 3; round++) {
        touch_pages(PAGES);
        CHECK_FAULTS(read_first(set), round * PAGES);
    }
}

TEST(stopped_set_keeps_the_totals_of_its_stop)
{
    int set = running_fault_set();
    long long stopped;

    touch_pages(PAGES);
    CHECK_OK(PAPI_stop(set, &stopped));
    touch_pages(PAGES);
    CHECK_FAULTS(stopped, PAGES);
    CHECK_EQ(read_first(set), stopped);
    count_work(set, touch_pages, 2 * PAGES, NULL);
    CHECK_FAULTS(read_first(set), 2 * PAGES);
}

TEST(start_and_stop_must_alternate)
{
    int set = new_set(EVENTS(FAULTS));

    CHECK_ERROR(PAPI_stop(set, NULL), PAPI_ENOTRUN);
    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    CHECK_ERROR(PAPI_start(set), PAPI_EISRUN);
    CHECK_FAULTS(read_first(set), PAGES);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_ERROR(PAPI_stop(set, NULL), PAPI_ENOTRUN);
}

TEST(thread_runs_one_set_at_a_time)
{
    int first = running_fault_set(), second = new_set(EVENTS(CPU_TIME));

    CHECK_ERROR(PAPI_start(second), PAPI_EISRUN);
    CHECK_EQ(state_of(second), PAPI_STOPPED);
    CHECK_OK(PAPI_stop(first, NULL));
    CHECK_OK(PAPI_start(second));
    CHECK_ERROR(PAPI_start(first), PAPI_EISRUN);
}

TEST(reset_zeroes_a_running_or_stopped_set)
{
    int set = running_fault_set();

    touch_pages(3 * PAGES);
    CHECK_OK(PAPI_reset(set));
    touch_pages(PAGES);
    CHECK_FAULTS(read_first(set), PAGES);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_OK(PAPI_reset(set));
    CHECK_EQ(read_first(set), 0);
}

TEST(accum_adds_and_resets)
{
    int set = running_fault_set();
    long long sum = 5000;

    for (int round = 1; round <= 3; round++) {
        touch_pages(PAGES);
        CHECK_OK(PAPI_accum(set, &sum));
        CHECK_FAULTS(sum, 5000 + round * PAGES);
    }
    CHECK_FAULTS(read_first(set), 0);
}

TEST(accum_takes_a_stopped_total_once)
{
    int set = new_set(EVENTS(FAULTS));
    long long stopped, sum = 1;

    count_work(set, touch_pages, PAGES, &stopped);
    CHECK_OK(PAPI_accum(set, &sum));
    CHECK_OK(PAPI_accum(set, &sum));
    CHECK_EQ(sum, stopped + 1);
}

TEST(write_loads_a_running_or_stopped_set)
{
    int set = running_fault_set();
    long long loaded = 1LL << 40, value;

    touch_pages(3 * PAGES);
    CHECK_OK(PAPI_write(set, &loaded));
    touch_pages(PAGES);
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_FAULTS(value, loaded + PAGES);
    loaded = -5;
    CHECK_OK(PAPI_write(set, &loaded));
    CHECK_EQ(read_first(set), -5);
    count_work(set, touch_pages, PAGES, &value);
    CHECK_FAULTS(value, PAGES);
}

TEST(read_ts_stamps_the_reading)
{
    int set = running_fault_set();
    long long value, stamp;

    touch_pages(PAGES);
    long long before = PAPI_get_real_cyc();
    CHECK_OK(PAPI_read_ts(set, &value, &stamp));
    CHECK_RANGE(stamp, before, PAPI_get_real_cyc());
    CHECK_FAULTS(value, PAGES);
}

TEST(os_events_are_exact_in_quality)
{
    int set = new_set(EVENTS(FAULTS, CPU_TIME, SWITCHES));
    long long values[3];
    enum tally_quality qualities[3];
    double coverage[3];

    CHECK_OK(PAPI_start(set));
    touch_pages(PAGES);
    CHECK_OK(tally_read(set, values, NULL, NULL));
    CHECK_OK(tally_read(set, values, qualities, NULL));
    CHECK_OK(tally_read(set, values, NULL, coverage));
    CHECK_FAULTS(values[0], PAGES);
    for (int i = 0; i < LENGTH(values); i++) {
        CHECK_EQ(qualities[i], TALLY_EXACT);
        CHECK(coverage[i] == 1);
    }
}

TEST(cpu_time_is_counted_and_sleep_is_not)
{
    int set = new_set(EVENTS(CPU_TIME));
    long long burnt;

    count_work(set, burn_cpu, 5 * MILLISECOND, &burnt);
    CHECK_AT_LEAST(burnt, 4 * MILLISECOND);
    /* Each sleep lasts 200 microseconds. Were they counted, this would be all of the wall time. */
    long long start = PAPI_get_real_nsec(), asleep;
    count_work(set, sleep_times, 50, &asleep);
    CHECK_RANGE(asleep, 1, PAPI_get_real_nsec() - start - MILLISECOND);
}

TEST(context_switches_are_counted)
{
    CHECK_RANGE(least_count(new_set(EVENTS(SWITCHES)), sleep_times, 20), 20, 60);
}

TEST(context_switches_are_counted_for_an_unprivileged_user)
{
    long long values[3];

    become_unprivileged();
    CHECK_RANGE(least_count(new_set(EVENTS(SWITCHES)), sleep_times, 20), 20, 60);
    count_work(new_set(EVENTS(FAULTS, SWITCHES, CPU_TIME)), sleep_times, 20, values);
    CHECK_AT_LEAST(values[1], 20);
    CHECK_AT_LEAST(values[2], 1);
}
