/* Clocks, and facts about the machine and the process. */
#include "base/error.h"
#include "bindings/fortran/padded.h"
#include "bindings/fortran/routine.h"

ROUTINE(get_real_cyc, GET_REAL_CYC, long long *cycles)
{
    *cycles = PAPI_get_real_cyc();
}

ROUTINE(get_real_nsec, GET_REAL_NSEC, long long *time)
{
    *time = PAPI_get_real_nsec();
}

ROUTINE(get_real_usec, GET_REAL_USEC, long long *time)
{
    *time = PAPI_get_real_usec();
}

ROUTINE(get_virt_cyc, GET_VIRT_CYC, long long *cycles)
{
    *cycles = PAPI_get_virt_cyc();
}

ROUTINE(get_virt_usec, GET_VIRT_USEC, long long *time)
{
    *time = PAPI_get_virt_usec();
}

ROUTINE(get_clockrate, GET_CLOCKRATE, int *mhz)
{
    *mhz = PAPI_get_opt(PAPI_CLOCKRATE, NULL);
}

/* It has no status, so a failure gives zeros and blanks. */
ROUTINE(get_hardware_info, GET_HARDWARE_INFO, int *cpus_per_node, int *nodes, int *cpus,
        int *vendor, char *vendor_name, int *model, char *model_name, float *revision, float *mhz,
        size_t vendor_length, size_t model_length)
{
    const PAPI_hw_info_t *known = PAPI_get_hardware_info();
    PAPI_hw_info_t info = known ? *known : (PAPI_hw_info_t){0};

    *cpus_per_node = info.ncpu;
    *nodes = info.nnodes;
    *cpus = info.totalcpus;
    *vendor = info.vendor;
    padded_assign(vendor_name, vendor_length, info.vendor_string);
    *model = info.model;
    padded_assign(model_name, model_length, info.model_string);
    *revision = info.revision;
    *mhz = (float)info.cpu_max_mhz;
}

ROUTINE(get_exe_info, GET_EXE_INFO, char *path, char *name, long long *text_start,
        long long *text_end, long long *data_start, long long *data_end, long long *bss_start,
        long long *bss_end, int *status, size_t path_length, size_t name_length)
{
    const PAPI_exe_info_t *known = PAPI_get_executable_info();
    PAPI_exe_info_t info = known ? *known : (PAPI_exe_info_t){0};

    padded_assign(path, path_length, info.fullname);
    padded_assign(name, name_length, info.address_info.name);
    *text_start = (intptr_t)info.address_info.text_start;
    *text_end = (intptr_t)info.address_info.text_end;
    *data_start = (intptr_t)info.address_info.data_start;
    *data_end = (intptr_t)info.address_info.data_end;
    *bss_start = (intptr_t)info.address_info.bss_start;
    *bss_end = (intptr_t)info.address_info.bss_end;
    *status = known ? PAPI_OK : error_last_code();
}

_Static_assert(sizeof(PAPI_dmem_info_t) == PAPIF_DMEM_MAXVAL * sizeof(long long),
               "the PAPIF_DMEM_ indices follow the fields");

ROUTINE(get_dmem_info, GET_DMEM_INFO, long long *values, int *status)
{
    PAPI_dmem_info_t info;

    *status = PAPI_get_dmem_info(&info);
    if (*status == PAPI_OK)
        memcpy(values, &info, sizeof info);
}
