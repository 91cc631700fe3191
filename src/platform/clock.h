#ifndef TALLY_PLATFORM_CLOCK_H
#define TALLY_PLATFORM_CLOCK_H

#include "platform/arch.h"
#include "platform/frequency.h"

#include <stdint.h>
#include <time.h>

enum { NS_PER_US = 1000, NS_PER_SECOND = 1000000000 };

static inline int64_t timespec_ns(struct timespec time)
{
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return timespec_ns(now);
}

/* value * multiplier / divisor, with no overflow on the way. */
static inline int64_t rescale(int64_t value, int64_t multiplier, int64_t divisor)
{
    return value / divisor * multiplier + value % divisor * multiplier / divisor;
}

/* Wall-clock time from an arbitrary origin, in as few instructions as the CPU allows. */
ALWAYS_INLINE int64_t clock_quick_ns(void)
{
    uint64_t hz = arch_clock_hz();

    return hz ? rescale((int64_t)arch_read_clock(), NS_PER_SECOND, (int64_t)hz)
              : clock_ns(CLOCK_MONOTONIC);
}

static inline int64_t ns_to_cycles(int64_t ns)
{
    return rescale(ns, frequency_nominal_mhz(), NS_PER_US);
}

static inline int64_t clock_wall_cycles(void)
{
    return ARCH_CLOCK_IS_CYCLES ? (int64_t)arch_read_clock()
                                : ns_to_cycles(clock_ns(CLOCK_MONOTONIC));
}

#endif
