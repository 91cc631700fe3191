/* Events whose names have cpu=. */
#include "support/test.h"

#include <sched.h>
#include <stdio.h>

static int cpus[2];

static void need_two_cpus(void)
{
    cpu_set_t allowed;
    int found = 0;

    need_perf_event();
    need_direct_backend();
    CHECK_OK(sched_getaffinity(0, sizeof allowed, &allowed));
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[found++] = cpu;
    if (found < 2)
        SKIP("it needs two CPUs");
}

static void work_on(int cpu, void (*work)(long long), long long amount)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    CHECK_OK(sched_setaffinity(0, sizeof only, &only));
    work(amount);
}

static void add_on_each(int set, const char *event)
{
    char name[PAPI_MAX_STR_LEN];

    for (int i = 0; i < 2; i++) {
        snprintf(name, sizeof name, "%s:cpu=%d:u", event, cpus[i]);
        CHECK_OK(PAPI_add_named_event(set, name));
    }
}

static void check_split(const char *event, void (*work)(long long), long long amount,
                        long long count, long long strays)
{
    enum tally_quality qualities[2];
    long long values[2];
    int set = empty_set();

    add_on_each(set, event);
    for (int round = 0; round < 3; round++) {
        CHECK_OK(PAPI_start(set));
        work_on(cpus[0], work, amount);
        work_on(cpus[1], work, 3 * amount);
        CHECK_OK(tally_read(set, values, qualities, NULL));
        CHECK_OK(PAPI_stop(set, NULL));
        for (int i = 0; i < 2; i++) {
            CHECK_RANGE(values[i], (1 + 2 * i) * count, (1 + 2 * i) * count + strays);
            CHECK_EQ(qualities[i], TALLY_EXACT);
        }
    }
}

TEST(a_threads_faults_are_split_by_cpu)
{
    need_two_cpus();
    check_split(FAULTS, touch_pages, 300, 300, STRAY_FAULTS);
    CHECK_ERROR(PAPI_add_named_event(empty_set(), FAULTS ":cpu=99999"), PAPI_EATTR);
}

TEST(a_threads_instructions_are_split_by_cpu)
{
    need_two_cpus();
    need_pmu();
    check_split("perf::INSTRUCTIONS", run_loop, 1000000, 2000000, 20000);
}

TEST(a_set_of_all_cpus_counts_the_named_one_once)
{
    long long values[3];

    need_two_cpus();
    int set = empty_set();
    CHECK_OK(
        PAPI_set_opt(PAPI_GRANUL, &(PAPI_option_t){.granularity = {0, set, PAPI_GRN_SYS_CPU}}));
    if (PAPI_add_named_event(set, FAULTS ":u") == PAPI_EPERM)
        SKIP("this user may not count whole CPUs");
    add_on_each(set, FAULTS);
    CHECK_OK(PAPI_start(set));
    work_on(cpus[1], touch_pages, 20000);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[2], 20000, values[0] + 10000);
}
