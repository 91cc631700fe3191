#include "platform/topology.h"

#include "base/error.h"
#include "base/text.h"
#include "build_config.h"
#include "platform/layout.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static _Atomic(struct layout *) known;

void layout_add_cache(struct layout *layout, int level, int type, unsigned long long size,
                      int line_size, int ways)
{
    if (level < 1 || level > PAPI_MAX_MEM_HIERARCHY_LEVELS)
        return;
    PAPI_mh_cache_info_t *slots = layout->caches.level[level - 1].cache, *slot = slots;
    /* Tools take a level's first cache for the one that holds data. */
    if (type != PAPI_MH_TYPE_INST)
        memmove(slots + 1, slots, (PAPI_MH_MAX_LEVELS - 1) * sizeof *slots);
    else if (slots->type != PAPI_MH_TYPE_EMPTY)
        slot++;
    slot->type = type;
    slot->size = size > INT_MAX ? INT_MAX : (int)size;
    slot->line_size = line_size;
    slot->num_lines = line_size > 0 ? slot->size / line_size : 0;
    slot->associativity = ways < 0 ? slot->num_lines : ways;
    if (level > layout->caches.levels)
        layout->caches.levels = level;
}

/* Of the threads that try at once, the first to finish decides. */
static void fill(int (*source)(struct layout *layout))
{
    struct layout *layout = calloc(1, sizeof *layout), *none = NULL;

    if (!layout) {
        error_note_formatted("out of memory");
        return;
    }
    if (source(layout) == PAPI_OK && atomic_compare_exchange_strong(&known, &none, layout))
        return;
    free(layout->cpus.each);
    free(layout->homes.each);
    free(layout->nodes);
    free(layout);
}

/*
 * hwloc holds a mutex of its own while it waits for the dynamic loader. A second caller may be a
 * constructor, for which the loader waits in turn. So that one goes on without hwloc.
 */
void topology_load(void)
{
    static atomic_flag is_busy = ATOMIC_FLAG_INIT;

    if (!BUILT_WITH_HWLOC || known || atomic_flag_test_and_set(&is_busy))
        return;
    fill(layout_from_hwloc);
    atomic_flag_clear(&is_busy);
}

/* NULL, with a cause, if that fails. */
static const struct layout *find_layout(void)
{
    if (!known)
        fill(layout_from_sysfs);
    return known;
}

int topology_describe(struct topology_counts *counts, PAPI_hw_info_t *info)
{
    const struct layout *layout = find_layout();

    if (!layout)
        return PAPI_ESYS;
    *counts = layout->counts;
    TEXT_COPY(info->vendor_string, layout->vendor);
    TEXT_COPY(info->model_string, layout->model_name);
    info->cpuid_family = layout->family;
    info->cpuid_model = layout->model;
    info->cpuid_stepping = layout->stepping;
    info->mem_hierarchy = layout->caches;
    return PAPI_OK;
}

static int check_nodes(const struct layout *layout)
{
    return !layout ? PAPI_ESYS : layout->nodes ? PAPI_OK : FAIL(PAPI_ENOSUPP, LACKS_HWLOC);
}

int topology_describe_node(int id, struct numa_node *node)
{
    const struct layout *layout = find_layout();
    int status = check_nodes(layout);

    if (status != PAPI_OK)
        return status;
    if (id < 0 || id >= layout->counts.nodes)
        return FAILF(PAPI_EINVAL, "there is no NUMA node %d", id);
    *node = layout->nodes[id];
    return PAPI_OK;
}

int topology_node_of_thread(int thread)
{
    const struct layout *layout = find_layout();
    int status = check_nodes(layout);

    if (status != PAPI_OK)
        return status;
    for (int i = 0; i < layout->cpus.count; i++)
        if (layout->cpus.each[i] == thread)
            return layout->homes.each[i];
    /* Offline CPUs leave gaps in the numbers. */
    if (thread < 0 || thread >= layout->cpus.count)
        return FAILF(PAPI_EINVAL, "there is no hardware thread %d", thread);
    return layout->homes.each[thread];
}
