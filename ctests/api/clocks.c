/* Each clock is read between two readings of another, so that no test depends on speed. */
#include "support/test.h"

#include <time.h>

static long long system_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

TEST(clocks_never_go_back_and_need_no_init)
{
    long long (*const clocks[])(void) = {PAPI_get_real_cyc, PAPI_get_real_nsec, PAPI_get_real_usec,
                                         PAPI_get_virt_cyc, PAPI_get_virt_nsec, PAPI_get_virt_usec};

    for (int i = 0; i < LENGTH(clocks); i++) {
        long long previous = clocks[i]();
        burn_cpu(MILLISECOND);
        CHECK_AT_LEAST(clocks[i](), previous + 1);
        for (int k = 0; k < 1000; k++) {
            long long now = clocks[i]();
            CHECK_AT_LEAST(now, previous);
            previous = now;
        }
    }
}

TEST(real_time_counts_from_1970)
{
    enum { MINUTE = 60 };
    long long before = time(NULL), seconds = PAPI_get_real_usec() / 1000000;

    CHECK_RANGE(seconds, before - MINUTE, time(NULL) + MINUTE);
}

TEST(real_time_keeps_pace_with_the_system)
{
    long long outer_start = system_ns(CLOCK_MONOTONIC), start = PAPI_get_real_nsec();
    long long inner_start = system_ns(CLOCK_MONOTONIC);

    sleep_times(20);
    long long inner = system_ns(CLOCK_MONOTONIC) - inner_start;
    long long elapsed = PAPI_get_real_nsec() - start;
    CHECK_RANGE(elapsed, inner * 99 / 100, (system_ns(CLOCK_MONOTONIC) - outer_start) * 101 / 100);
}

TEST(microseconds_agree_with_nanoseconds)
{
    long long before = PAPI_get_real_nsec(), between = PAPI_get_real_usec();

    CHECK_RANGE(between, before / 1000, PAPI_get_real_nsec() / 1000);
    before = PAPI_get_virt_nsec();
    between = PAPI_get_virt_usec();
    CHECK_RANGE(between, before / 1000, PAPI_get_virt_nsec() / 1000);
}

static void check_own_cpu_time(void *unused)
{
    long long before = thread_cpu_ns(), between = PAPI_get_virt_nsec();

    (void)unused;
    CHECK_RANGE(between, before, thread_cpu_ns());
}

TEST(virtual_time_is_the_threads_own)
{
    burn_cpu(2 * MILLISECOND);
    check_own_cpu_time(NULL);
    run_in_thread(check_own_cpu_time, NULL);
}

TEST(virtual_cycles_follow_the_nominal_frequency)
{
    init_library();
    long long mhz = PAPI_get_hardware_info()->clock_mhz;
    long long before = PAPI_get_virt_usec(), cycles = PAPI_get_virt_cyc();
    CHECK_RANGE(cycles, before * mhz, (PAPI_get_virt_usec() + 1) * mhz);
}
