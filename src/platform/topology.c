#include "platform/topology.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

static hwloc_topology_t loaded;

hwloc_topology_t topology_get(void)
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

int topology_count(hwloc_topology_t topology, hwloc_obj_type_t type)
{
    int count = hwloc_get_nbobjs_by_type(topology, type);

    return count > 0 ? count : 1;
}
