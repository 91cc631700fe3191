/* The record behind topology.h, and the two sources that fill it. */
#ifndef TALLY_PLATFORM_LAYOUT_H
#define TALLY_PLATFORM_LAYOUT_H

#include "platform/tasks.h"
#include "platform/topology.h"

/* Begins as zeros. */
struct layout {
    struct topology_counts counts;
    char vendor[PAPI_MAX_STR_LEN], model_name[PAPI_MAX_STR_LEN];
    int family, model, stepping;
    PAPI_mh_info_t caches;
    struct number_list cpus, homes; /* each thread's number, and the id of its node */
    struct numa_node *nodes;        /* NULL if they are unknown */
};

/* The type is a PAPI_MH_TYPE_, and -1 ways mean a fully associative cache. */
void layout_add_cache(struct layout *layout, int level, int type, unsigned long long size,
                      int line_size, int ways);

int layout_from_hwloc(struct layout *layout);
int layout_from_sysfs(struct layout *layout);

#endif
