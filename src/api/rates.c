#include "api/api.h"

#include "api/hidden_set.h"
#include "api/versioned.h"

static bool is_counting(enum hidden_purpose purpose, int code)
{
    return hidden_set_purpose() == purpose && this_thread->hidden.code == code;
}

static int next_lap(enum hidden_purpose purpose, const int *codes, int count, float *real_seconds,
                    float *cpu_seconds, struct lap *lap)
{
    *lap = (struct lap){0};
    if (hidden_set_purpose() >= FOR_OLD_COUNTERS)
        return api_fail(
            FAIL(PAPI_EINVAL, "this thread's counters are in use; call PAPI_stop_counters first"));
    int status = is_counting(purpose, codes[0]) ? hidden_set_lap(lap)
                                                : hidden_set_start(purpose, codes, count);
    *real_seconds = lap_seconds(lap->real_ns);
    *cpu_seconds = lap_seconds(lap->cpu_ns);
    return status;
}

static int missing_result(void)
{
    return api_fail(FAIL(PAPI_EINVAL, "a pointer for a result is NULL"));
}

static int millions_a_second(enum hidden_purpose purpose, int code, float *real_seconds,
                             float *cpu_seconds, long long *count, float *rate)
{
    struct lap lap;

    if (!real_seconds || !cpu_seconds || !count || !rate)
        return missing_result();
    int status = next_lap(purpose, &code, 1, real_seconds, cpu_seconds, &lap);
    *count = lap.values[0];
    *rate = lap_rate(&lap);
    return status;
}

int PAPI_flops_rate(int code, float *real_seconds, float *cpu_seconds, long long *operations,
                    float *mflops)
{
    if (code != PAPI_FP_OPS && code != PAPI_SP_OPS && code != PAPI_DP_OPS)
        return api_fail(
            FAIL(PAPI_ENOEVNT, "the event must be PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS"));
    return millions_a_second(FOR_FLOPS_RATE, code, real_seconds, cpu_seconds, operations, mflops);
}

int PAPI_flips_rate(int code, float *real_seconds, float *cpu_seconds, long long *instructions,
                    float *mflips)
{
    if (code != PAPI_FP_INS && code != PAPI_VEC_SP && code != PAPI_VEC_DP)
        return api_fail(
            FAIL(PAPI_ENOEVNT, "the event must be PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP"));
    return millions_a_second(FOR_FLIPS_RATE, code, real_seconds, cpu_seconds, instructions, mflips);
}

int PAPI_ipc(float *real_seconds, float *cpu_seconds, long long *instructions, float *ipc)
{
    static const int codes[] = {PAPI_TOT_INS, PAPI_TOT_CYC};
    struct lap lap;

    if (!real_seconds || !cpu_seconds || !instructions || !ipc)
        return missing_result();
    int status = next_lap(FOR_IPC, codes, LENGTH_OF(codes), real_seconds, cpu_seconds, &lap);
    *instructions = lap.values[0];
    *ipc = lap_ratio(lap.values[0], lap.values[1]);
    return status;
}

static bool has_reference_cycles(void)
{
    int status = api_enter();

    if (status == PAPI_OK)
        status = event_find_countable(PAPI_REF_CYC, NULL);
    library_unlock();
    return status == PAPI_OK;
}

int PAPI_epc(int code, float *real_seconds, float *cpu_seconds, long long *reference_cycles,
             long long *core_cycles, long long *count, float *epc)
{
    int codes[3] = {code ? code : PAPI_TOT_INS}, size = 1, status;
    int core = codes[0] == PAPI_TOT_CYC ? 0 : size++;
    int reference = codes[0] == PAPI_REF_CYC ? 0 : size;
    struct lap lap;

    if (!real_seconds || !cpu_seconds || !reference_cycles || !core_cycles || !count || !epc)
        return missing_result();
    codes[core] = PAPI_TOT_CYC;
    if (!is_counting(FOR_EPC, codes[0])) {
        if ((status = api_library_init()) != PAPI_OK)
            return status;
        if (reference && has_reference_cycles())
            codes[size++] = PAPI_REF_CYC;
    }
    status = next_lap(FOR_EPC, codes, size, real_seconds, cpu_seconds, &lap);
    *count = lap.values[0];
    *core_cycles = lap.values[core];
    *reference_cycles = lap.values[reference];
    *epc = lap_ratio(*count, *core_cycles);
    return status;
}

int PAPI_rate_stop(void)
{
    if (hidden_set_purpose() <= FOR_REGIONS || hidden_set_purpose() == FOR_OLD_COUNTERS)
        return api_fail(FAIL(PAPI_ENOEVNT, "this thread is counting no rate"));
    return hidden_set_end(NULL);
}
