/* The calls that PAPI 6 removed. */
#include "api/api.h"
#include "api/hidden_set.h"
#include "api/versioned.h"

#include <string.h>

int PAPI_num_counters(void)
{
    int status = api_library_init();

    return status == PAPI_OK ? PAPI_num_hwctrs() : status;
}

static int refuse_busy(void)
{
    return api_fail(
        FAIL(PAPI_EINVAL, "this thread's counters are in use; call PAPI_stop_counters first"));
}

int PAPI_start_counters(int *codes, int count)
{
    if (!codes || count <= 0)
        return api_fail(FAIL(PAPI_EINVAL, "at least one event code is needed"));
    return hidden_set_purpose() > FOR_REGIONS ? refuse_busy()
                                              : hidden_set_start(FOR_OLD_COUNTERS, codes, count);
}

/* Returns how many events are being counted. */
static int check_room(const long long *values, int count)
{
    if (hidden_set_purpose() != FOR_OLD_COUNTERS)
        return api_fail(FAIL(PAPI_EINVAL, "call PAPI_start_counters first"));
    int needed = PAPI_num_events(this_thread->hidden.handle);
    return values && count >= needed
               ? needed
               : api_fail(FAIL(PAPI_EINVAL, "values must have room for each event"));
}

int PAPI_accum_counters(long long *values, int count)
{
    int needed = check_room(values, count);

    return needed < 0 ? needed : PAPI_accum(this_thread->hidden.handle, values);
}

int PAPI_read_counters(long long *values, int count)
{
    int needed = check_room(values, count);

    if (needed < 0)
        return needed;
    memset(values, 0, (size_t)needed * sizeof *values);
    return PAPI_accum(this_thread->hidden.handle, values);
}

int PAPI_stop_counters(long long *values, int count)
{
    if (hidden_set_purpose() <= FOR_REGIONS)
        return api_fail(FAIL(PAPI_ENOTRUN, "this thread's counters are not running"));
    if (hidden_set_purpose() != FOR_OLD_COUNTERS || !values)
        return hidden_set_end(NULL);
    int needed = check_room(values, count);
    return needed < 0 ? needed : hidden_set_end(values);
}

static int running_rate(enum hidden_purpose purpose, int code, float *real_seconds,
                        float *cpu_seconds, long long *count, float *rate)
{
    struct lap lap = {0};

    if (!real_seconds || !cpu_seconds || !count || !rate)
        return api_fail(FAIL(PAPI_EINVAL, "a pointer for a result is NULL"));
    if (hidden_set_purpose() > FOR_REGIONS && hidden_set_purpose() != purpose)
        return refuse_busy();
    int status = hidden_set_purpose() == purpose ? hidden_set_lap(&lap)
                                                 : hidden_set_start(purpose, &code, 1);
    if (status != PAPI_OK)
        return status;
    const struct hidden_set *hidden = &this_thread->hidden;
    *real_seconds = lap_seconds(hidden->last_real_ns - hidden->first_real_ns);
    *cpu_seconds = lap_seconds(hidden->last_cpu_ns - hidden->first_cpu_ns);
    *count = hidden->total;
    *rate = lap_rate(&lap);
    return PAPI_OK;
}

int PAPI_flops(float *real_seconds, float *cpu_seconds, long long *operations, float *mflops)
{
    return running_rate(FOR_OLD_FLOPS, PAPI_FP_OPS, real_seconds, cpu_seconds, operations, mflops);
}

int PAPI_flips(float *real_seconds, float *cpu_seconds, long long *instructions, float *mflips)
{
    return running_rate(FOR_OLD_FLIPS, PAPI_FP_INS, real_seconds, cpu_seconds, instructions,
                        mflips);
}
