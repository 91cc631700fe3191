#include "platform/topology.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

static hwloc_topology_t loaded;

/* NULL, with a cause, if that fails. */
static hwloc_topology_t load(void)
{
    /* Left alone, hwloc hops from CPU to CPU, and hides those outside the caller's cgroup. */
    const unsigned long flags =
        HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING | HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;

    if (loaded)
        return loaded;
    if (hwloc_topology_init(&loaded) != 0 || hwloc_topology_set_flags(loaded, flags) != 0 ||
        hwloc_topology_set_icache_types_filter(loaded, HWLOC_TYPE_FILTER_KEEP_ALL) != 0 ||
        hwloc_topology_load(loaded) != 0) {
        error_note_formatted("hwloc cannot read the machine's topology: %s", strerror(errno));
        topology_release();
    }
    return loaded;
}

void topology_release(void)
{
    if (loaded)
        hwloc_topology_destroy(loaded);
    loaded = NULL;
}

static int count_of(hwloc_topology_t topology, hwloc_obj_type_t type)
{
    int count = hwloc_get_nbobjs_by_type(topology, type);

    return count > 0 ? count : 1;
}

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

int topology_describe(struct topology_counts *counts, PAPI_hw_info_t *info)
{
    hwloc_topology_t topology = load();

    if (!topology)
        return PAPI_ESYS;
    int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    counts->threads = count_of(topology, HWLOC_OBJ_PU);
    counts->cores = cores > 0 ? cores : counts->threads;
    counts->sockets = count_of(topology, HWLOC_OBJ_PACKAGE);
    counts->nodes = count_of(topology, HWLOC_OBJ_NUMANODE);
    TEXT_COPY(info->vendor_string, cpu_fact(topology, "CPUVendor"));
    TEXT_COPY(info->model_string, cpu_fact(topology, "CPUModel"));
    info->cpuid_family = cpu_number(topology, "CPUFamilyNumber");
    info->cpuid_model = cpu_number(topology, "CPUModelNumber");
    info->cpuid_stepping = cpu_number(topology, "CPUStepping");
    describe_caches(topology, &info->mem_hierarchy);
    return PAPI_OK;
}

int topology_describe_node(int id, struct numa_node *node)
{
    hwloc_topology_t topology = load();

    if (!topology)
        return PAPI_ESYS;
    hwloc_obj_t found = hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, (unsigned)id);
    if (!found)
        return FAILF(PAPI_EINVAL, "there is no NUMA node %d", id);
    *node =
        (struct numa_node){hwloc_bitmap_weight(found->cpuset), found->attr->numanode.local_memory};
    return PAPI_OK;
}

int topology_node_of_thread(int thread)
{
    hwloc_topology_t topology = load();

    if (!topology)
        return PAPI_ESYS;
    hwloc_obj_t found = hwloc_get_pu_obj_by_os_index(topology, (unsigned)thread), node = NULL;
    /* Offline CPUs leave gaps in the numbers. */
    if (!found && !(found = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, (unsigned)thread)))
        return FAILF(PAPI_EINVAL, "there is no hardware thread %d", thread);
    while ((node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node)))
        if (hwloc_bitmap_intersects(node->cpuset, found->cpuset))
            return (int)node->logical_index;
    return 0;
}
