#include "library.h"

#include "../common/waiting.h"

#include <dlfcn.h>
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
    any_function *start, *count_gpus, *handle_of, *name_of, *uuid_of, *capability, *explain;
    any_function *queries[QUERY_COUNT];
    unsigned count;
    struct gpu gpus[MOST_GPUS];
    char failure[PAPI_2MAX_STR_LEN];
    pid_t process;
    atomic_uint is_ready; /* a futex; until then, count and gpus are the starting thread's */
};

/* It is set once, and never unloaded. */
static _Atomic(struct library *) loaded;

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
    return code == NVML_TIMEOUT ? "the driver does not answer" : explain(loaded, code);
}

/* The functions with no _v2 fail if any one GPU cannot be reached. */
static void find_functions(struct library *nvml, void *library)
{
    nvml->start = find(library, "nvmlInit_v2");
    nvml->count_gpus = find(library, "nvmlDeviceGetCount_v2");
    nvml->handle_of = find(library, "nvmlDeviceGetHandleByIndex_v2");
    nvml->name_of = find(library, "nvmlDeviceGetName");
    nvml->uuid_of = find(library, "nvmlDeviceGetUUID");
    nvml->capability = find(library, "nvmlDeviceGetCudaComputeCapability");
    nvml->explain = find(library, "nvmlErrorString");
    for (int i = 0; i < QUERY_COUNT; i++)
        nvml->queries[i] = find(library, nvml_queries[i].function);
}

static bool ask_text(any_function *function, void *handle, char *text, unsigned size)
{
    return function && ((int (*)(void *, char *, unsigned))function)(handle, text, size) == NVML_OK;
}

static void describe_gpu(struct library *nvml, unsigned index)
{
    struct gpu *gpu = &nvml->gpus[index];

    gpu->trouble = ((int (*)(unsigned, void **))nvml->handle_of)(index, &gpu->handle);
    if (gpu->trouble || !ask_text(nvml->name_of, gpu->handle, gpu->name, sizeof gpu->name - 1))
        snprintf(gpu->name, sizeof gpu->name, "unknown");
    if (gpu->trouble)
        return;
    if (!ask_text(nvml->uuid_of, gpu->handle, gpu->uuid, sizeof gpu->uuid - 1))
        *gpu->uuid = '\0';
    if (nvml->capability && ((int (*)(void *, int *, int *))nvml->capability)(
                                gpu->handle, &gpu->major, &gpu->minor) != NVML_OK)
        gpu->major = 0;
    gpu->has_meter = ask_one(nvml, (int)index, ENERGY_QUERY, &(uint64_t){0}) == NVML_OK;
}

static void *find_gpus(void *context)
{
    struct library *nvml = context;
    int code = nvml->start && nvml->count_gpus && nvml->handle_of ? ((int (*)(void))nvml->start)()
                                                                  : NVML_UNSUPPORTED;

    if (code == NVML_OK)
        code = ((int (*)(unsigned *))nvml->count_gpus)(&nvml->count);
    nvml->count = code != NVML_OK ? 0 : nvml->count < MOST_GPUS ? nvml->count : MOST_GPUS;
    if (!nvml->count)
        snprintf(nvml->failure, sizeof nvml->failure, "NVML finds no GPU%s%s", code ? ": " : "",
                 code ? explain(nvml, code) : "");
    for (unsigned i = 0; i < nvml->count; i++)
        describe_gpu(nvml, i);
    nvml->is_ready = true;
    futex_wake(&nvml->is_ready);
    return NULL;
}

static void give_up(struct library *nvml, const char *cause)
{
    snprintf(nvml->failure, sizeof nvml->failure, "%s", cause);
    nvml->is_ready = true;
    futex_wake(&nvml->is_ready);
}

/* Several GPUs that the driver must first wake take a few seconds each. */
static bool wait_until_ready(struct library *nvml)
{
    enum { PATIENCE_SECONDS = 30 };
    static atomic_bool is_late;
    const int64_t deadline = monotonic_ns() + PATIENCE_SECONDS * ONE_SECOND_NS;

    while (!nvml->is_ready && !is_late && nvml->process == getpid())
        if (!futex_wait_until(&nvml->is_ready, false, deadline))
            is_late = true;
    return nvml->is_ready;
}

/* A driver may hang, so a thread makes its calls. The program must start all the same. */
static void start_driver(struct library *nvml, bool is_there)
{
    pthread_t thread;

    if (!is_there)
        give_up(nvml, FILE_NAME " cannot be loaded; it comes with NVIDIA's driver");
    else if (start_own_thread(&thread, find_gpus, nvml) != 0)
        give_up(nvml, "no thread can be started to ask NVML");
    else if (wait_until_ready(nvml))
        pthread_join(thread, NULL);
    else
        pthread_detach(thread);
}

/*
 * Threads that meet here each open the file. If one waited for another to do that, it might do so
 * in a constructor, with the loader's lock.
 */
void nvml_load(void)
{
    const int saved_errno = errno;
    struct library *nvml = loaded ? NULL : calloc(1, sizeof *nvml), *none = NULL;
    void *library = nvml ? dlopen(FILE_NAME, RTLD_NOW | RTLD_LOCAL) : NULL;

    if (library)
        find_functions(nvml, library);
    if (nvml) {
        dlerror(); /* the program's next one must not give ours */
        nvml->process = getpid();
    }
    if (nvml && atomic_compare_exchange_strong(&loaded, &none, nvml)) {
        start_driver(nvml, library);
    } else {
        free(nvml);
        if (loaded)
            wait_until_ready(loaded);
    }
    errno = saved_errno;
}

int nvml_check(void)
{
    const struct library *nvml = loaded;

    if (!nvml)
        return TALLY_FAIL(PAPI_ENOCNTR,
                          FILE_NAME " is not loaded until one of its events is named");
    if (!nvml->is_ready)
        return TALLY_FAIL(PAPI_ECLOST, "NVIDIA's driver does not answer");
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

const struct gpu *nvml_gpu(int index)
{
    const struct library *nvml = loaded;

    return &nvml->gpus[index];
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
    *value = asked->form == WIDE_NUMBERS ? wide[asked->which]
                                         : narrow[asked->form == TWO_NUMBERS ? asked->which : 0];
    return code;
}

int nvml_ask(int gpu, int query, uint64_t *value)
{
    return ask_one(loaded, gpu, query, value);
}
