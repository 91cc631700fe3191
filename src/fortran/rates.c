/* Rates. The event comes by reference, as it does from PAPI 7.2 on. */
#include "fortran/routine.h"

ROUTINE(flops_rate, FLOPS_RATE, const int *code, float *real_seconds, float *cpu_seconds,
        long long *operations, float *mflops, int *status)
{
    *status = PAPI_flops_rate(*code, real_seconds, cpu_seconds, operations, mflops);
}

ROUTINE(flips_rate, FLIPS_RATE, const int *code, float *real_seconds, float *cpu_seconds,
        long long *instructions, float *mflips, int *status)
{
    *status = PAPI_flips_rate(*code, real_seconds, cpu_seconds, instructions, mflips);
}

ROUTINE(ipc, IPC, float *real_seconds, float *cpu_seconds, long long *instructions, float *ipc,
        int *status)
{
    *status = PAPI_ipc(real_seconds, cpu_seconds, instructions, ipc);
}

ROUTINE(epc, EPC, const int *code, float *real_seconds, float *cpu_seconds,
        long long *reference_cycles, long long *core_cycles, long long *count, float *epc,
        int *status)
{
    *status = PAPI_epc(*code, real_seconds, cpu_seconds, reference_cycles, core_cycles, count, epc);
}

ROUTINE(rate_stop, RATE_STOP, int *status)
{
    *status = PAPI_rate_stop();
}

ROUTINE(flops, FLOPS, float *real_seconds, float *cpu_seconds, long long *operations, float *mflops,
        int *status)
{
    *status = PAPI_flops(real_seconds, cpu_seconds, operations, mflops);
}

ROUTINE(flips, FLIPS, float *real_seconds, float *cpu_seconds, long long *instructions,
        float *mflips, int *status)
{
    *status = PAPI_flips(real_seconds, cpu_seconds, instructions, mflips);
}
