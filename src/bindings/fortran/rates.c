/* Rates. */
#include "bindings/fortran/routine.h"
#include "platform/arch.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

/*
 * PAPI 7.0 and 7.1 take the event by value, and later ones by reference. What looks like a code is
 * one, unless there is memory at that address.
 */
static int event_in(const int *argument)
{
    uintptr_t bits = (uintptr_t)argument;
    unsigned char is_resident;

    if (!argument)
        return 0;
    if ((bits != (unsigned)bits && (intptr_t)bits != (int)bits) || !(bits & (unsigned)PAPI_UE_MASK))
        return *argument;
    uintptr_t page = bits & ~(uintptr_t)(getauxval(AT_PAGESZ) - 1);
    return arch_syscall(SYS_mincore, (long)page, 1, (long)&is_resident) == -ENOMEM ? (int)bits
                                                                                   : *argument;
}

ROUTINE(flops_rate, FLOPS_RATE, const int *code, float *real_seconds, float *cpu_seconds,
        long long *operations, float *mflops, int *status)
{
    *status = PAPI_flops_rate(event_in(code), real_seconds, cpu_seconds, operations, mflops);
}

ROUTINE(flips_rate, FLIPS_RATE, const int *code, float *real_seconds, float *cpu_seconds,
        long long *instructions, float *mflips, int *status)
{
    *status = PAPI_flips_rate(event_in(code), real_seconds, cpu_seconds, instructions, mflips);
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
    *status = PAPI_epc(event_in(code), real_seconds, cpu_seconds, reference_cycles, core_cycles,
                       count, epc);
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
