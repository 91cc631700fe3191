#ifndef TALLY_PLATFORM_TOPOLOGY_H
#define TALLY_PLATFORM_TOPOLOGY_H

#include <hwloc.h>

/* The machine as hwloc sees it, loaded on first use; NULL, with a cause, if that fails. */
hwloc_topology_t topology_get(void);
void topology_release(void);

/* At least 1. */
int topology_count(hwloc_topology_t topology, hwloc_obj_type_t type);

#endif
