/* The machine's layout as hwloc sees it. */
#include "base/error.h"
#include "base/text.h"
#include "platform/layout.h"

#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

static int discover(hwloc_topology_t topology)
{
    /*
     * The x86 component binds the caller to each CPU in turn, and the flag that forbids this came
     * only with hwloc 2.5. The call fails where there is no such component, which is as good.
     */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    /* Left alone, hwloc hides the CPUs outside the caller's cgroup. */
    if (hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
        hwloc_topology_set_icache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL) != 0)
        return -1;
    return hwloc_topology_load(topology);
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

static void describe_caches(hwloc_topology_t topology, struct layout *layout)
{
    for (hwloc_obj_t at = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); at; at = at->parent) {
        if (!hwloc_obj_type_is_cache(at->type))
            continue;
        const struct hwloc_cache_attr_s *cache = &at->attr->cache;
        int type = cache->type == HWLOC_OBJ_CACHE_INSTRUCTION ? PAPI_MH_TYPE_INST
                   : cache->type == HWLOC_OBJ_CACHE_DATA      ? PAPI_MH_TYPE_DATA
                                                              : PAPI_MH_TYPE_UNIFIED;
        layout_add_cache(layout, (int)cache->depth, type, cache->size, (int)cache->linesize,
                         cache->associativity);
    }
}

static int home_of(hwloc_topology_t topology, hwloc_obj_t thread)
{
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));)
        if (hwloc_bitmap_intersects(node->cpuset, thread->cpuset))
            return (int)node->logical_index;
    return 0;
}

static int describe_nodes(hwloc_topology_t topology, struct layout *layout)
{
    int status = PAPI_OK;
    hwloc_obj_t at = NULL;

    if (!(layout->nodes = calloc((size_t)layout->counts.nodes, sizeof *layout->nodes)))
        return FAIL_NO_MEMORY();
    while ((at = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, at)))
        layout->nodes[at->logical_index] =
            (struct numa_node){hwloc_bitmap_weight(at->cpuset), at->attr->numanode.local_memory};
    while (status == PAPI_OK && (at = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, at)))
        if ((status = number_list_append(&layout->cpus, (int)at->os_index)) == PAPI_OK)
            status = number_list_append(&layout->homes, home_of(topology, at));
    return status;
}

static int describe(hwloc_topology_t topology, struct layout *layout)
{
    struct topology_counts *counts = &layout->counts;
    int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);

    counts->threads = count_of(topology, HWLOC_OBJ_PU);
    counts->cores = cores > 0 ? cores : counts->threads;
    counts->sockets = count_of(topology, HWLOC_OBJ_PACKAGE);
    counts->nodes = count_of(topology, HWLOC_OBJ_NUMANODE);
    TEXT_COPY(layout->vendor, cpu_fact(topology, "CPUVendor"));
    TEXT_COPY(layout->model_name, cpu_fact(topology, "CPUModel"));
    layout->family = cpu_number(topology, "CPUFamilyNumber");
    layout->model = cpu_number(topology, "CPUModelNumber");
    layout->stepping = cpu_number(topology, "CPUStepping");
    describe_caches(topology, layout);
    return describe_nodes(topology, layout);
}

int layout_from_hwloc(struct layout *layout)
{
    hwloc_topology_t topology = NULL;
    int status =
        hwloc_topology_init(&topology) == 0 && discover(topology) == 0
            ? describe(topology, layout)
            : FAILF(PAPI_ESYS, "hwloc cannot read the machine's topology: %s", strerror(errno));

    if (topology)
        hwloc_topology_destroy(topology);
    return status;
}
