/* The energy, load and state of NVIDIA's GPUs. It only reads. A group is one event. */
#include "library.h"
#include "server.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tally_component.h>

#define PREFIX "nvml:::"

enum { ALL_GPUS = -1 };

struct gpu_event {
    int gpu, query;
    char name[PAPI_2MAX_STR_LEN];
    char uuids[];
};

struct gpu_group {
    struct tally_counters base;
    const struct gpu_event *event;
    bool is_served; /* not in a forked child, whose other events must still open */
    _Atomic uint64_t last[MOST_GPUS]; /* their energy */
    atomic_bool has_fallen;
};

static void spell(struct gpu_event *event)
{
    const char *query = nvml_queries[event->query].name;

    if (event->gpu == ALL_GPUS)
        snprintf(event->name, sizeof event->name, PREFIX "%s", query);
    else
        snprintf(event->name, sizeof event->name, PREFIX "%s:device_%d:%s",
                 nvml_gpu(event->gpu)->name, event->gpu, query);
    for (char *at = event->name; (at = strpbrk(at, " ,;/"));)
        *at = '_';
}

/* Only the energy has a sum over all GPUs. */
static bool next_event(struct gpu_event *event)
{
    if (++event->query == QUERY_COUNT || (event->gpu == ALL_GPUS && event->query > ENERGY_QUERY)) {
        event->gpu++;
        event->query = 0;
    }
    if (event->gpu >= nvml_gpu_count())
        return false;
    spell(event);
    return true;
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    for (struct gpu_event event = {ALL_GPUS, -1, ""}; !parent && next_event(&event);)
        visit(event.name, context);
    return PAPI_OK;
}

static bool is_same(const char *typed, const char *name)
{
    const char *rest = tally_host->text_after(typed, name);

    return rest && !*rest;
}

/* The GPU's name may be left out. */
static bool is_called(const struct gpu_event *event, const char *typed)
{
    const char *device = event->gpu == ALL_GPUS ? NULL
                                                : event->name + strlen(PREFIX) +
                                                      strlen(nvml_gpu(event->gpu)->name) + 1;

    return is_same(typed, event->name) ||
           (device && is_same(tally_host->text_after(typed, PREFIX), device));
}

static bool is_read_for(const struct gpu_event *event, int gpu)
{
    return event->gpu == ALL_GPUS ? nvml_gpu(gpu)->has_meter : event->gpu == gpu;
}

/* A GPU that this process may not use is another job's. */
static bool leaves_a_gpu_out(const struct gpu_event *event)
{
    for (int gpu = 0; event->gpu == ALL_GPUS && gpu < nvml_gpu_count(); gpu++)
        if (!nvml_gpu(gpu)->has_meter && nvml_gpu(gpu)->trouble != NVML_NO_PERMISSION)
            return true;
    return false;
}

static int refuse(const char *typed)
{
    const char *number = strstr(typed, "device_");
    const uint64_t gpu =
        number ? tally_host->text_to_count(&(const char *){number + strlen("device_")}) : 0;
    struct gpu_event example = {gpu < (uint64_t)nvml_gpu_count() ? (int)gpu : 0, POWER_QUERY, ""};

    spell(&example);
    return TALLY_FAILF(PAPI_ENOEVNT,
                       "there is no event \"%s\"; the form is %s, where the GPU's name may be left "
                       "out, and the last GPU is %d",
                       typed, example.name, nvml_gpu_count() - 1);
}

/* Asks once for the event, and lists its GPUs. */
static int try_event(struct gpu_event *event)
{
    int status = nvml_server_acquire(), code = NVML_UNSUPPORTED;
    char *end = event->uuids;

    if (status != PAPI_OK)
        return status;
    for (int gpu = 0; gpu < nvml_gpu_count(); gpu++) {
        if (!is_read_for(event, gpu))
            continue;
        if ((code = nvml_server_ask(gpu, event->query, &(uint64_t){0})) != NVML_OK)
            break;
        end = stpcpy(stpcpy(end, end > event->uuids ? " " : ""), nvml_gpu(gpu)->uuid);
    }
    nvml_server_release(false);
    return code == NVML_OK ? PAPI_OK
                           : TALLY_FAILF(PAPI_ENOEVNT, "NVML does not give %s: %s", event->name,
                                         nvml_explain(code));
}

static int resolve(struct tally_native_event *event)
{
    int status = nvml_check();

    if (status != PAPI_OK)
        return status;
    struct gpu_event *own = event->encoding =
        calloc(1, sizeof *own + (size_t)nvml_gpu_count() * UUID_SIZE);
    if (!own)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    *own = (struct gpu_event){ALL_GPUS, -1, ""};
    do {
        if (!next_event(own))
            return refuse(event->name);
    } while (!is_called(own, event->name));
    if ((status = try_event(own)) != PAPI_OK)
        return status;
    event->name = own->name;
    event->description = leaves_a_gpu_out(own) ? "Energy used, without the GPUs that have no meter"
                                               : nvml_queries[own->query].description;
    event->units = own->gpu == ALL_GPUS ? "1e-3 Joules" : nvml_queries[own->query].units;
    event->kind = own->query == ENERGY_QUERY ? 0 : TALLY_VALUE_IS_GAUGE;
    event->location = PAPI_LOCATION_UNCORE;
    event->devices = *own->uuids ? own->uuids : NULL;
    return PAPI_OK;
}

/* Each meter is watched by itself, since the others could hide its fall in a sum. */
static int add_gpu(struct gpu_group *group, int gpu, uint64_t *sum)
{
    const uint64_t last = group->last[gpu];
    uint64_t value = 0;
    const int code = nvml_server_ask(gpu, group->event->query, &value);

    if (code == NVML_TIMEOUT || code == NVML_GPU_IS_LOST)
        return TALLY_FAIL(PAPI_ECLOST, "a GPU is lost, or does not answer");
    if (code != NVML_OK)
        return TALLY_FAIL(PAPI_ESYS, "NVML no longer gives one of a GPU's values");
    group->last[gpu] = value;
    if (group->event->query == ENERGY_QUERY && value < last)
        group->has_fallen = true;
    *sum += value;
    return PAPI_OK;
}

static int read_group(struct tally_counters *counters, struct tally_reading *reading)
{
    struct gpu_group *group = (struct gpu_group *)counters;
    int status = group->is_served ? PAPI_OK : nvml_check();

    reading->values[0] = 0;
    for (int gpu = 0; status == PAPI_OK && gpu < nvml_gpu_count(); gpu++)
        if (is_read_for(group->event, gpu))
            status = add_gpu(group, gpu, reading->values);
    return status == PAPI_OK && group->has_fallen
               ? TALLY_FAIL(PAPI_ECLOST,
                            "a GPU's energy meter began anew; it has no value until the next start")
               : status;
}

static void recover(struct tally_counters *counters)
{
    struct gpu_group *group = (struct gpu_group *)counters;

    for (int gpu = 0; gpu < nvml_gpu_count(); gpu++)
        group->last[gpu] = 0;
    group->has_fallen = false;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    if (((struct gpu_group *)counters)->is_served)
        nvml_server_release(in_forked_child);
    free(counters);
}

static int open_group(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {
        .size = sizeof ops, .read = read_group, .close = close_group, .recover = recover};
    struct gpu_group *group = calloc(1, sizeof *group);

    (void)target;
    if (!group)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    group->is_served = nvml_check() == PAPI_OK;
    int status = group->is_served ? nvml_server_acquire() : PAPI_OK;
    if (status != PAPI_OK) {
        free(group);
        return status;
    }
    group->base.ops = &ops;
    group->event = request->event->encoding;
    group->base.is_estimate = leaves_a_gpu_out(group->event);
    *counters = &group->base;
    return PAPI_OK;
}

static int describe_device(int id, PAPI_dev_attr_e attribute, void *value)
{
    int status = nvml_check();

    if (status != PAPI_OK || id < 0 || id >= nvml_gpu_count())
        return status != PAPI_OK ? status : TALLY_FAILF(PAPI_EINVAL, "there is no GPU %d", id);
    if (attribute == PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME) {
        *(const char **)value = nvml_gpu(id)->name;
        return PAPI_OK;
    }
    if ((attribute != PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR &&
         attribute != PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MINOR) ||
        !nvml_gpu(id)->major)
        return TALLY_FAIL(PAPI_ENOSUPP, "NVML tells only a GPU's name and compute capability");
    *(unsigned *)value =
        (unsigned)(attribute == PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR ? nvml_gpu(id)->major
                                                                        : nvml_gpu(id)->minor);
    return PAPI_OK;
}

const struct tally_component nvml_component = {
    TALLY_COMPONENT_HEAD,
    .name = "nvml",
    .description = "The energy, load and state of NVIDIA's GPUs",
    .ignores_targets = true,
    .starts_thread = true,
    .load = nvml_load,
    .probe = nvml_check,
    .list = list,
    .resolve = resolve,
    .open = open_group,
    .count_devices = nvml_gpu_count,
    .describe_device = describe_device,
};
