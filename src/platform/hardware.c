#include "platform/hardware.h"

#include "base/text.h"
#include "platform/arch.h"
#include "platform/files.h"
#include "platform/frequency.h"
#include "platform/topology.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    int code;
    const char *name;
} vendors[] = {
    {PAPI_VENDOR_INTEL, "GenuineIntel"},
    {PAPI_VENDOR_AMD, "AuthenticAMD"},
    {PAPI_VENDOR_IBM, "IBM"},
    {PAPI_VENDOR_ARM_ARM, "ARM_ARM"},
    {PAPI_VENDOR_ARM_BROADCOM, "ARM_BROADCOM"},
    {PAPI_VENDOR_ARM_CAVIUM, "ARM_CAVIUM"},
    {PAPI_VENDOR_ARM_FUJITSU, "ARM_FUJITSU"},
    {PAPI_VENDOR_ARM_HISILICON, "ARM_HISILICON"},
    {PAPI_VENDOR_ARM_APM, "ARM_APM"},
    {PAPI_VENDOR_ARM_QUALCOMM, "ARM_QUALCOMM"},
};

/* hwloc keeps these on the package, or on the machine if it knows no packages. */
static const char *cpu_fact(hwloc_topology_t topology, const char *name)
{
    for (hwloc_obj_t at = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); at; at = at->parent) {
        const char *value = hwloc_obj_get_info_by_name(at, name);
        if (value)
            return value;
    }
    return "";
}

static int cpu_number(hwloc_topology_t topology, const char *name)
{
    return (int)strtol(cpu_fact(topology, name), NULL, 0);
}

/* hwloc 2.9 collects no facts about 64-bit Arm CPUs. */
static int cpuinfo_number(const char *cpuinfo, const char *key)
{
    const char *value = file_field(cpuinfo, key);

    return value ? (int)strtol(value, NULL, 0) : 0;
}

static void describe_arm_model(const char *cpuinfo, int implementer, PAPI_hw_info_t *info)
{
    info->vendor = PAPI_VENDOR_ARM;
    TEXT_COPY(info->vendor_string, "ARM");
    for (int i = 0; i < LENGTH_OF(vendors); i++)
        if (vendors[i].code == implementer && implementer >= PAPI_VENDOR_ARM_ARM) {
            info->vendor = implementer;
            TEXT_COPY(info->vendor_string, vendors[i].name);
        }
    info->cpuid_family = cpuinfo_number(cpuinfo, "CPU architecture");
    info->cpuid_model = cpuinfo_number(cpuinfo, "CPU part");
    info->cpuid_stepping = cpuinfo_number(cpuinfo, "CPU variant");
    info->revision = (float)cpuinfo_number(cpuinfo, "CPU revision");
    if (!*info->model_string)
        snprintf(info->model_string, sizeof info->model_string, "Armv%d part %#x",
                 info->cpuid_family, (unsigned)info->cpuid_model);
}

static void describe_other_model(hwloc_topology_t topology, PAPI_hw_info_t *info)
{
    bool is_power = text_after(info->model_string, "POWER");

    TEXT_COPY(info->vendor_string, is_power ? "IBM" : cpu_fact(topology, "CPUVendor"));
    for (int i = 0; i < LENGTH_OF(vendors); i++)
        if (text_after(info->vendor_string, vendors[i].name))
            info->vendor = vendors[i].code;
    info->cpuid_family = cpu_number(topology, "CPUFamilyNumber");
    info->cpuid_model = cpu_number(topology, "CPUModelNumber");
    info->cpuid_stepping = cpu_number(topology, "CPUStepping");
    info->revision = (float)info->cpuid_stepping;
}

static void describe_model(hwloc_topology_t topology, PAPI_hw_info_t *info)
{
    char cpuinfo[4096] = "";

    system_file_read("/proc/cpuinfo", cpuinfo, sizeof cpuinfo);
    int implementer = cpuinfo_number(cpuinfo, "CPU implementer");

    TEXT_COPY(info->model_string, cpu_fact(topology, "CPUModel"));
    if (file_field(cpuinfo, "CPU implementer"))
        describe_arm_model(cpuinfo, implementer, info);
    else
        describe_other_model(topology, info);
    info->model = info->cpuid_model;
}

static void describe_layout(hwloc_topology_t topology, PAPI_hw_info_t *info)
{
    int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);

    info->totalcpus = topology_count(topology, HWLOC_OBJ_PU);
    info->sockets = topology_count(topology, HWLOC_OBJ_PACKAGE);
    info->nnodes = topology_count(topology, HWLOC_OBJ_NUMANODE);
    if (cores <= 0)
        cores = info->totalcpus;
    info->threads = (info->totalcpus + cores - 1) / cores;
    info->cores = (cores + info->sockets - 1) / info->sockets;
    info->ncpu = (info->totalcpus + info->nnodes - 1) / info->nnodes;
}

static void describe_cache(const struct hwloc_cache_attr_s *cache, PAPI_mh_cache_info_t *info)
{
    info->type = cache->type == HWLOC_OBJ_CACHE_INSTRUCTION ? PAPI_MH_TYPE_INST
                 : cache->type == HWLOC_OBJ_CACHE_DATA      ? PAPI_MH_TYPE_DATA
                                                            : PAPI_MH_TYPE_UNIFIED;
    info->size = cache->size > INT_MAX ? INT_MAX : (int)cache->size;
    info->line_size = (int)cache->linesize;
    info->num_lines = info->line_size ? info->size / info->line_size : 0;
    info->associativity = cache->associativity < 0 ? info->num_lines : cache->associativity;
}

static void add_cache(const struct hwloc_cache_attr_s *cache, PAPI_mh_level_t *level)
{
    PAPI_mh_cache_info_t *slots = level->cache;

    /* Tools take a level's first cache for the one that holds data. */
    if (cache->type != HWLOC_OBJ_CACHE_INSTRUCTION) {
        memmove(slots + 1, slots, sizeof level->cache - sizeof *slots);
        describe_cache(cache, slots);
        return;
    }
    describe_cache(cache, slots[0].type == PAPI_MH_TYPE_EMPTY ? slots : slots + 1);
}

static void describe_caches(hwloc_topology_t topology, PAPI_mh_info_t *info)
{
    for (hwloc_obj_t at = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); at; at = at->parent) {
        int depth = hwloc_obj_type_is_cache(at->type) ? (int)at->attr->cache.depth : 0;
        if (depth < 1 || depth > PAPI_MAX_MEM_HIERARCHY_LEVELS)
            continue;
        add_cache(&at->attr->cache, &info->level[depth - 1]);
        if (depth > info->levels)
            info->levels = depth;
    }
}

static void describe_hypervisor(PAPI_hw_info_t *info)
{
    char *name = info->virtual_vendor_string;
    char board[64];

    if (!arch_hypervisor(name) && system_file_read("/sys/hypervisor/type", board, sizeof board))
        TEXT_COPY(info->virtual_vendor_string, text_trim(board));
    if (!*name && system_file_read("/proc/device-tree/compatible", board, sizeof board) &&
        text_equal(board, "linux,dummy-virt"))
        TEXT_COPY(info->virtual_vendor_string, "QEMU");
    info->virtualized = *name != '\0';
}

PAPI_hw_info_t *hardware_info(void)
{
    static PAPI_hw_info_t info;

    if (info.totalcpus)
        return &info;
    hwloc_topology_t topology = topology_get();
    if (!topology)
        return NULL;
    describe_model(topology, &info);
    describe_layout(topology, &info);
    describe_caches(topology, &info.mem_hierarchy);
    describe_hypervisor(&info);
    info.cpu_max_mhz = frequency_max_mhz();
    info.cpu_min_mhz = frequency_min_mhz();
    info.clock_mhz = frequency_nominal_mhz();
    info.mhz = (float)info.clock_mhz;
    return &info;
}
