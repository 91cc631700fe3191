/* The energy, load and state of NVIDIA's GPUs. It only reads. A group is one event. */
#include "library.h"
#include "server.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tally_component.h>

#define PREFIX "nvml:::"

struct gpu_event {
    int gpu, query;
    char name[PAPI_2MAX_STR_LEN];
};

struct gpu_group {
    struct tally_counters base;
    const struct gpu_event *event;
    bool is_served; /* not in a forked child, whose other events must still open */
    _Atomic uint64_t last;
    atomic_bool has_fallen;
};

static void spell(struct gpu_event *event)
{
    const char *query = nvml_queries[event->query].name;

    if (event->gpu == ALL_GPUS)
        snprintf(event->name, sizeof event->name, PREFIX "%s", query);
    else
        snprintf(event->name, sizeof event->name, PREFIX "%s:device_%d:%s",
                 nvml_gpu_name(event->gpu), event->gpu, query);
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
    const char *device = event->gpu == ALL_GPUS
                             ? NULL
                             : event->name + strlen(PREFIX) + strlen(nvml_gpu_name(event->gpu)) + 1;

    return is_same(typed, event->name) ||
           (device && is_same(tally_host->text_after(typed, PREFIX), device));
}

static int resolve(struct tally_native_event *event)
{
    int status = nvml_check();

    if (status != PAPI_OK)
        return status;
    struct gpu_event *own = event->encoding = malloc(sizeof *own);
    if (!own)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    *own = (struct gpu_event){ALL_GPUS, -1, ""};
    do {
        if (!next_event(own))
            return TALLY_FAILF(PAPI_ENOEVNT,
                               "there is no event \"%s\"; the form is " PREFIX
                               "device_0:power, and the last GPU is %d",
                               event->name, nvml_gpu_count() - 1);
    } while (!is_called(own, event->name));
    int code = nvml_ask(own->gpu, own->query, &(uint64_t){0});
    if (code != NVML_OK)
        return TALLY_FAILF(PAPI_ENOEVNT, "NVML does not give %s: %s", own->name,
                           nvml_explain(code));
    event->name = own->name;
    event->description = nvml_queries[own->query].description;
    event->units = own->gpu == ALL_GPUS ? "1e-3 Joules" : nvml_queries[own->query].units;
    event->kind = own->query == ENERGY_QUERY ? 0 : TALLY_VALUE_IS_GAUGE;
    event->location = PAPI_LOCATION_UNCORE;
    return PAPI_OK;
}

static int read_group(struct tally_counters *counters, struct tally_reading *reading)
{
    struct gpu_group *group = (struct gpu_group *)counters;
    const uint64_t last = group->last;
    int status = group->is_served
                     ? nvml_server_ask(group->event->gpu, group->event->query, reading->values)
                     : nvml_check();

    if (status != PAPI_OK || group->event->query != ENERGY_QUERY)
        return status;
    group->last = reading->values[0];
    if (reading->values[0] < last)
        group->has_fallen = true;
    return group->has_fallen
               ? TALLY_FAIL(PAPI_ECLOST,
                            "a GPU's energy meter began anew; it has no value until the next start")
               : PAPI_OK;
}

static void recover(struct tally_counters *counters)
{
    ((struct gpu_group *)counters)->last = 0;
    ((struct gpu_group *)counters)->has_fallen = false;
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
    group->base.is_estimate = group->event->gpu == ALL_GPUS && nvml_lacks_a_meter();
    *counters = &group->base;
    return PAPI_OK;
}

static int describe_device(int id, PAPI_dev_attr_e attribute, void *value)
{
    int major, minor, status = nvml_check();

    if (status != PAPI_OK || id < 0 || id >= nvml_gpu_count())
        return status != PAPI_OK ? status : TALLY_FAILF(PAPI_EINVAL, "there is no GPU %d", id);
    if (attribute == PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME) {
        *(const char **)value = nvml_gpu_name(id);
        return PAPI_OK;
    }
    if ((attribute != PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR &&
         attribute != PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MINOR) ||
        nvml_ask_capability(id, &major, &minor) != NVML_OK)
        return TALLY_FAIL(PAPI_ENOSUPP, "NVML tells only a GPU's name and compute capability");
    *(unsigned *)value =
        (unsigned)(attribute == PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR ? major : minor);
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
