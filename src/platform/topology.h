/* How the machine is laid out. It is found out once, and kept. Results are PAPI codes. */
#ifndef TALLY_PLATFORM_TOPOLOGY_H
#define TALLY_PLATFORM_TOPOLOGY_H

#include <papi.h>

/* Of the whole machine; each is at least 1. */
struct topology_counts {
    int threads, cores, sockets, nodes;
};

struct numa_node {
    int threads;
    unsigned long long bytes;
};

/*
 * Asks hwloc, which loads and unloads its plug-ins, so the caller must hold no lock. Without this
 * call, the ones below read sysfs instead.
 */
void topology_load(void);

/* Also stores the caches, and the CPU's vendor, name and numbers, as far as they are known. */
int topology_describe(struct topology_counts *counts, PAPI_hw_info_t *info);

int topology_describe_node(int id, struct numa_node *node);

/* Returns the node's id. */
int topology_node_of_thread(int thread);

#endif
