#include "platform/clock.h"

#include <papi.h>

long long PAPI_get_real_cyc(void)
{
    return clock_wall_cycles();
}

long long PAPI_get_real_nsec(void)
{
    static atomic_llong boot_time;

    if (UNLIKELY(!LOAD_RELAXED(boot_time))) {
        long long unknown = 0;
        atomic_compare_exchange_strong(&boot_time, &unknown,
                                       clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC));
    }
    return LOAD_RELAXED(boot_time) + clock_ns(CLOCK_MONOTONIC);
}

long long PAPI_get_real_usec(void)
{
    return PAPI_get_real_nsec() / NS_PER_US;
}

long long PAPI_get_virt_cyc(void)
{
    return ns_to_cycles(PAPI_get_virt_nsec());
}

long long PAPI_get_virt_nsec(void)
{
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

long long PAPI_get_virt_usec(void)
{
    return PAPI_get_virt_nsec() / NS_PER_US;
}
