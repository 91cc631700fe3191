/* The one event set that each thread has for the calls that name none. Errors come published. */
#ifndef TALLY_API_HIDDEN_SET_H
#define TALLY_API_HIDDEN_SET_H

#include "base/soft_real.h"
#include "core/threads.h"
#include "platform/clock.h"

enum hidden_purpose {
    FOR_NOTHING,
    FOR_REGIONS,
    FOR_FLOPS_RATE,
    FOR_FLIPS_RATE,
    FOR_IPC,
    FOR_EPC,
    FOR_OLD_COUNTERS,
    FOR_OLD_FLOPS,
    FOR_OLD_FLIPS,
};

static inline enum hidden_purpose hidden_set_purpose(void)
{
    return this_thread ? (enum hidden_purpose)this_thread->hidden.purpose : FOR_NOTHING;
}

/* Initialises the library if need be, and starts the events in place of whatever ran before. */
int hidden_set_start(enum hidden_purpose purpose, const int *codes, int count);

/* The same with a stopped set, which it takes over even if it fails. */
int hidden_set_adopt(enum hidden_purpose purpose, int handle, int first_code);

/* The values may be NULL. */
int hidden_set_end(long long *values);

/* What happened since the call before. */
struct lap {
    long long values[3];
    long long real_ns, cpu_ns;
};

int hidden_set_lap(struct lap *lap);

static inline float lap_ratio(long long count, long long whole)
{
    return whole > 0 ? single_of_real(real_quotient(real_of_whole(count), real_of_whole(whole)))
                     : 0;
}

static inline float lap_seconds(long long ns)
{
    return lap_ratio(ns, NS_PER_SECOND);
}

/* Millions a second of CPU time, which is thousandths a nanosecond. */
static inline float lap_rate(const struct lap *lap)
{
    return single_of_real(
        real_product(1000, real_of_single(lap_ratio(lap->values[0], lap->cpu_ns))));
}

#endif
