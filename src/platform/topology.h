/*
 * How the machine is laid out. It comes from hwloc, which is loaded on first use, or else from
 * without/topology.c. Results are PAPI codes.
 */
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

/* Also stores the caches, and the CPU's vendor, name and numbers, as far as they are known. */
int topology_describe(struct topology_counts *counts, PAPI_hw_info_t *info);

int topology_describe_node(int id, struct numa_node *node);

/* Returns the node's id. */
int topology_node_of_thread(int thread);

void topology_release(void);

#endif
