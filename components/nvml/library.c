#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tally_component.h>
#include <unistd.h>

#define FILE_NAME "libnvidia-ml.so.1"

const struct query nvml_queries[] = {
    {"total_energy_consumption", "mJ", "Energy used", "nvmlDeviceGetTotalEnergyConsumption",
     WIDE_NUMBERS, 0},
    {"power", "mW", "Power drawn by the board", "nvmlDeviceGetPowerUsage", ONE_NUMBER, 0},
    {"power_management_limit", "mW", "The limit on that", "nvmlDeviceGetPowerManagementLimit",
     ONE_NUMBER, 0},
    {"temperature", "degC", "The temperature of the die", "nvmlDeviceGetTemperature", CHOSEN_NUMBER,
     0},
    {"gpu_utilization", "%", "The recent time in which a kernel ran",
     "nvmlDeviceGetUtilizationRates", TWO_NUMBERS, 0},
    {"memory_utilization", "%", "The recent time in which memory was in use",
     "nvmlDeviceGetUtilizationRates", TWO_NUMBERS, 1},
    {"total_memory", "bytes", "All of its memory", "nvmlDeviceGetMemoryInfo", WIDE_NUMBERS, 0},
    {"unallocated_memory", "bytes", "Its free memory", "nvmlDeviceGetMemoryInfo", WIDE_NUMBERS, 1},
    {"allocated_memory", "bytes", "Its memory that is allocated or reserved",
     "nvmlDeviceGetMemoryInfo", WIDE_NUMBERS, 2},
    {"graphics_clock", "MHz", "The clock of the graphics units", "nvmlDeviceGetClockInfo",
     CHOSEN_NUMBER, 0},
    {"sm_clock", "MHz", "The clock of the multiprocessors", "nvmlDeviceGetClockInfo", CHOSEN_NUMBER,
     1},
    {"memory_clock", "MHz", "The clock of the memory", "nvmlDeviceGetClockInfo", CHOSEN_NUMBER, 2},
    {"pstate", "", "The performance state; 0 is the fastest, and 32 unknown",
     "nvmlDeviceGetPerformanceState", ONE_NUMBER, 0},
    {"fan_speed", "%", "The speed that the fan is meant to have", "nvmlDeviceGetFanSpeed",
     ONE_NUMBER, 0}};

typedef void any_function(void);

struct library {
    any_function *queries[QUERY_COUNT], *capability, *explain;
    unsigned count;
    struct {
        void *handle;
        int trouble; /* why it has no handle */
        bool has_meter;
        char name[GPU_NAME_SIZE];
    } gpus[MOST_GPUS];
    char failure[PAPI_2MAX_STR_LEN];
    pid_t process;
};

/* It is set once, and never unloaded. */
static _Atomic(const struct library *) loaded;

static int ask_one(const struct library *nvml, int gpu, int query, uint64_t *value);

static any_function *find(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    any_function *function;

    memcpy(&function, &symbol, sizeof function);
    return function;
}

static const char *explain(const struct library *nvml, int code)
{
    return nvml->explain ? ((const char *(*)(int))nvml->explain)(code) : "it failed";
}

const char *nvml_explain(int code)
{
    return explain(loaded, code);
}

/* The functions with no _v2 fail if any one GPU cannot be reached. */
static void find_gpus(struct library *nvml, void *library)
{
    int (*start)(void) = (int (*)(void))find(library, "nvmlInit_v2");
    int (*count)(unsigned *) = (int (*)(unsigned *))find(library, "nvmlDeviceGetCount_v2");
    int (*handle_of)(unsigned, void **) =
        (int (*)(unsigned, void **))find(library, "nvmlDeviceGetHandleByIndex_v2");
    int (*name_of)(void *, char *, unsigned) =
        (int (*)(void *, char *, unsigned))find(library, "nvmlDeviceGetName");

    nvml->explain = find(library, "nvmlErrorString");
    nvml->capability = find(library, "nvmlDeviceGetCudaComputeCapability");
    for (int i = 0; i < QUERY_COUNT; i++)
        nvml->queries[i] = find(library, nvml_queries[i].function);
    int code = start && count && handle_of && name_of ? start() : NVML_UNSUPPORTED;
    if (code != NVML_OK || (code = count(&nvml->count)) != NVML_OK || !nvml->count) {
        snprintf(nvml->failure, sizeof nvml->failure, "NVML finds no GPU%s%s", code ? ": " : "",
                 code ? explain(nvml, code) : "");
        return;
    }
    nvml->count = nvml->count < MOST_GPUS ? nvml->count : MOST_GPUS;
    for (unsigned i = 0; i < nvml->count; i++) {
        nvml->gpus[i].trouble = handle_of(i, &nvml->gpus[i].handle);
        if (nvml->gpus[i].trouble ||
            name_of(nvml->gpus[i].handle, nvml->gpus[i].name, GPU_NAME_SIZE - 1) != NVML_OK)
            snprintf(nvml->gpus[i].name, GPU_NAME_SIZE, "unknown");
        nvml->gpus[i].has_meter = ask_one(nvml, (int)i, ENERGY_QUERY, &(uint64_t){0}) == NVML_OK;
    }
}

/*
 * Threads that meet here each load it, and NVML counts them. If one waited for another, it might do
 * so in a constructor, with the loader's lock. Any thread that NVML starts gets no signals.
 */
void nvml_load(void)
{
    const int saved_errno = errno;
    struct library *nvml = loaded ? NULL : calloc(1, sizeof *nvml);
    const struct library *none = NULL;
    sigset_t all, mask;

    errno = saved_errno;
    if (!nvml)
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    void *library = dlopen(FILE_NAME, RTLD_NOW | RTLD_LOCAL);
    if (library)
        find_gpus(nvml, library);
    else
        snprintf(nvml->failure, sizeof nvml->failure,
                 FILE_NAME " cannot be loaded; it comes with NVIDIA's driver");
    dlerror(); /* the program's next one must not give ours */
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    nvml->process = getpid();
    if (!atomic_compare_exchange_strong(&loaded, &none, nvml))
        free(nvml);
    errno = saved_errno;
}

int nvml_check(void)
{
    const struct library *nvml = loaded;

    if (!nvml)
        return TALLY_FAIL(PAPI_ENOCNTR,
                          FILE_NAME " is not loaded until one of its events is named");
    if (*nvml->failure)
        return TALLY_FAIL(PAPI_ENOCNTR, nvml->failure);
    return nvml->process == getpid()
               ? PAPI_OK
               : TALLY_FAIL(PAPI_ENOSUPP,
                            "NVML promises nothing after a fork, so the child cannot use it");
}

int nvml_gpu_count(void)
{
    const struct library *nvml = loaded;

    return (int)nvml->count;
}

const char *nvml_gpu_name(int gpu)
{
    const struct library *nvml = loaded;

    return nvml->gpus[gpu].name;
}

bool nvml_lacks_a_meter(void)
{
    const struct library *nvml = loaded;

    for (unsigned i = 0; i < nvml->count; i++)
        if (!nvml->gpus[i].has_meter && nvml->gpus[i].trouble != NVML_NO_PERMISSION)
            return true;
    return false;
}

static int ask_one(const struct library *nvml, int gpu, int query, uint64_t *value)
{
    const struct query *asked = &nvml_queries[query];
    any_function *function = nvml->queries[query];
    void *handle = nvml->gpus[gpu].handle;
    unsigned long long wide[3] = {0};
    unsigned narrow[2] = {0};
    int code = nvml->gpus[gpu].trouble ? nvml->gpus[gpu].trouble
               : function              ? NVML_OK
                                       : NVML_UNSUPPORTED;

    if (code != NVML_OK)
        return code;
    if (asked->form == CHOSEN_NUMBER)
        code = ((int (*)(void *, int, unsigned *))function)(handle, asked->which, narrow);
    else
        code = ((int (*)(void *, void *))function)(
            handle, asked->form == WIDE_NUMBERS ? (void *)wide : narrow);
    *value += asked->form == WIDE_NUMBERS ? wide[asked->which]
                                          : narrow[asked->form == TWO_NUMBERS ? asked->which : 0];
    return code;
}

int nvml_ask(int gpu, int query, uint64_t *value)
{
    const struct library *nvml = loaded;
    int code = NVML_UNSUPPORTED;

    *value = 0;
    if (gpu != ALL_GPUS)
        return ask_one(nvml, gpu, query, value);
    for (int i = 0; i < nvml_gpu_count(); i++)
        if (nvml->gpus[i].has_meter && (code = ask_one(nvml, i, query, value)) != NVML_OK)
            break;
    return code;
}

int nvml_ask_capability(int gpu, int *major, int *minor)
{
    const struct library *nvml = loaded;

    return nvml->gpus[gpu].trouble ? nvml->gpus[gpu].trouble
           : nvml->capability      ? ((int (*)(void *, int *, int *))nvml->capability)(
                                    nvml->gpus[gpu].handle, major, minor)
                              : NVML_UNSUPPORTED;
}
