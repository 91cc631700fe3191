/* Stands in for ../topology.c under --without-hwloc: the counts from sysfs, and no more. */
#include "platform/topology.h"

#include "base/error.h"
#include "build_config.h"
#include "platform/tasks.h"

#include <stdlib.h>

#define FIRST_CPU "/sys/devices/system/cpu/cpu0/topology/"

static int length_of_list(const char *path, int fallback)
{
    struct number_list list = {0};
    int length = tasks_read_cpu_list(path, &list) == PAPI_OK ? list.count : fallback;

    free(list.each);
    return length;
}

/* How many parts of the first one's size it takes to hold all the threads. */
static int count_parts(int threads, int threads_in_first)
{
    return (threads + threads_in_first - 1) / threads_in_first;
}

int topology_describe(struct topology_counts *counts, PAPI_hw_info_t *info)
{
    int threads = length_of_list("/sys/devices/system/cpu/online", 0);

    (void)info;
    if (!threads)
        return PAPI_ESYS;
    *counts = (struct topology_counts){
        .threads = threads,
        .cores = count_parts(threads, length_of_list(FIRST_CPU "thread_siblings_list", 1)),
        .sockets = count_parts(threads, length_of_list(FIRST_CPU "core_siblings_list", threads)),
        .nodes = length_of_list("/sys/devices/system/node/online", 1),
    };
    return PAPI_OK;
}

int topology_describe_node(int id, struct numa_node *node)
{
    (void)id;
    (void)node;
    return FAIL(PAPI_ENOSUPP, LACKS_HWLOC);
}

int topology_node_of_thread(int thread)
{
    (void)thread;
    return FAIL(PAPI_ENOSUPP, LACKS_HWLOC);
}

void topology_release(void)
{
}
