/* A thread that moves between CPUs. */
#include "support/test.h"

#include <sched.h>

enum { MOVES = 6 };

static void loop_while_moving(long long passes)
{
    cpu_set_t allowed, only;

    CHECK_OK(sched_getaffinity(0, sizeof allowed, &allowed));
    if (CPU_COUNT(&allowed) < 2)
        SKIP("there is only one CPU");
    for (int move = 0, cpu = -1; move < MOVES; move++) {
        do
            cpu = (cpu + 1) % CPU_SETSIZE;
        while (!CPU_ISSET(cpu, &allowed));
        CPU_ZERO(&only);
        CPU_SET(cpu, &only);
        CHECK_OK(sched_setaffinity(0, sizeof only, &only));
        run_loop(passes / MOVES);
    }
    CHECK_OK(sched_setaffinity(0, sizeof allowed, &allowed));
}

TEST(migrations_are_counted_in_the_user_domain)
{
    need_perf_event();
    if (!may_count_kernel())
        SKIP("this user may not count kernel mode");
    int set = new_set(EVENTS("perf::CPU-MIGRATIONS"));
    CHECK_AT_LEAST(least_count(set, loop_while_moving, MOVES), MOVES - 1);
}

TEST(instructions_follow_the_thread)
{
    enum { PASSES = MOVES * 500000, LOOP = 2 * PASSES };

    need_pmu();
    int set = new_set(EVENTS("PAPI_TOT_INS"));
    CHECK_RANGE(least_count(set, loop_while_moving, PASSES), LOOP * 9 / 10, LOOP * 11 / 10);
}
