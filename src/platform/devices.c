#include "platform/devices.h"

#include "base/error.h"
#include "platform/hardware.h"
#include "platform/topology.h"

#include <stdbool.h>
#include <stddef.h>

static const struct device_class {
    const char *name, *status;
} classes[PAPI_DEV_TYPE_ID__MAX_NUM] = {
    [PAPI_DEV_TYPE_ID__CPU] = {NULL, "Device Initialized"},
    [PAPI_DEV_TYPE_ID__CUDA] = {"NVIDIA", "This build lacks the component nvml"},
    [PAPI_DEV_TYPE_ID__ROCM] = {"AMD/ATI", "Tally does not look for these GPUs"},
};

int devices_next_class(int mask, void **handle)
{
    static THREAD_LOCAL int next;

    if (mask == PAPI_DEV_TYPE_ENUM__FIRST) {
        next = 0;
        *handle = (void *)&classes[0];
        return PAPI_OK;
    }
    for (; next < LENGTH_OF(classes); next++)
        if (mask & 1 << next) {
            *handle = (void *)&classes[next++];
            return PAPI_OK;
        }
    next = 0;
    *handle = NULL;
    return FAIL(PAPI_EINVAL, "there is no further class of device");
}

bool devices_are_nvidias(const void *handle)
{
    return handle == &classes[PAPI_DEV_TYPE_ID__CUDA];
}

static int class_id(const void *handle)
{
    for (int id = 0; id < LENGTH_OF(classes); id++)
        if (handle == &classes[id])
            return id;
    return FAIL(PAPI_EINVAL, "the handle does not come from PAPI_enum_dev_type");
}

static int store_number(long long number, void *value)
{
    *(unsigned *)value = (unsigned)number;
    return PAPI_OK;
}

static int store_text(const char *text, void *value)
{
    *(const char **)value = text;
    return PAPI_OK;
}

int devices_class_attribute(const void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
    const PAPI_hw_info_t *hardware = hardware_info();
    int id = class_id(handle);
    bool is_cpu = id == PAPI_DEV_TYPE_ID__CPU;

    if (id < 0 || !hardware)
        return id < 0 ? id : PAPI_ESYS;
    switch (attribute) {
    case PAPI_DEV_TYPE_ATTR__INT_PAPI_ID:
        return store_number(id, value);
    case PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID:
        return store_number(is_cpu ? hardware->vendor : PAPI_VENDOR_UNKNOWN, value);
    case PAPI_DEV_TYPE_ATTR__CHAR_NAME:
        return store_text(is_cpu ? hardware->vendor_string : classes[id].name, value);
    case PAPI_DEV_TYPE_ATTR__INT_COUNT:
        /* All sockets are one device, whose attributes describe the whole machine. */
        return store_number(is_cpu ? 1 : 0, value);
    case PAPI_DEV_TYPE_ATTR__CHAR_STATUS:
        return store_text(classes[id].status, value);
    default:
        return FAIL(PAPI_ENOSUPP, "a class of device has no such attribute");
    }
}

/* The sixteen cache attributes are four properties, each for L1I, L1D, L2 and L3. */
static int cache_property(const PAPI_mh_info_t *hierarchy, int offset)
{
    int which = offset % 4, level = which ? which - 1 : 0;
    int wanted = which == 0 ? PAPI_MH_TYPE_INST : PAPI_MH_TYPE_DATA;

    for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
        const PAPI_mh_cache_info_t *cache = &hierarchy->level[level].cache[i];
        if (cache->type & wanted)
            return (int[]){cache->size, cache->line_size, cache->num_lines,
                           cache->associativity}[offset / 4];
    }
    return 0;
}

static int numa_attribute(int id, PAPI_dev_attr_e attribute, void *value)
{
    enum { MEBIBYTE_SHIFT = 20 };
    struct numa_node node;

    if (attribute == PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY) {
        int home = topology_node_of_thread(id);
        return home < 0 ? home : store_number(home, value);
    }
    int status = topology_describe_node(id, &node);
    if (status != PAPI_OK)
        return status;
    if (attribute == PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA)
        return store_number(node.threads, value);
    return store_number((long long)(node.bytes >> MEBIBYTE_SHIFT), value);
}

int devices_attribute(const void *handle, int id, PAPI_dev_attr_e attribute, void *value)
{
    const PAPI_hw_info_t *hardware = hardware_info();
    int kind = class_id(handle);

    if (kind < 0 || !hardware)
        return kind < 0 ? kind : PAPI_ESYS;
    if (kind != PAPI_DEV_TYPE_ID__CPU)
        return FAIL(PAPI_EINVAL, "this class has no devices");
    if (attribute >= PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE &&
        attribute <= PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA)
        return numa_attribute(id, attribute, value);
    if (id != 0)
        return FAILF(PAPI_EINVAL, "there is no CPU device %d: device 0 covers all sockets", id);
    if (attribute >= PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE &&
        attribute <= PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC)
        return store_number(cache_property(&hardware->mem_hierarchy,
                                           (int)attribute - PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE),
                            value);
    switch (attribute) {
    case PAPI_DEV_ATTR__CPU_CHAR_NAME:
        return store_text(hardware->model_string, value);
    case PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT:
        return store_number(hardware->sockets, value);
    case PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT:
        return store_number(hardware->nnodes, value);
    case PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT:
        return store_number(hardware->cores, value);
    case PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT:
        return store_number(hardware->totalcpus, value);
    case PAPI_DEV_ATTR__CPU_UINT_FAMILY:
        return store_number(hardware->cpuid_family, value);
    case PAPI_DEV_ATTR__CPU_UINT_MODEL:
        return store_number(hardware->cpuid_model, value);
    case PAPI_DEV_ATTR__CPU_UINT_STEPPING:
        return store_number(hardware->cpuid_stepping, value);
    default:
        return FAIL(PAPI_ENOSUPP, "a CPU has no such attribute");
    }
}
