/* The machine's layout from sysfs, for when hwloc is left out or cannot be asked. */
#include "base/error.h"
#include "base/text.h"
#include "build_config.h"
#include "platform/files.h"
#include "platform/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CPU "/sys/devices/system/cpu/cpu0/"
#define NODES "/sys/devices/system/node/"

/* Any part may be absent. A shortage, though, goes to *status and spoils the whole. */
static bool read_part(const char *path, char *text, size_t size, int *status)
{
    int result = system_file_load(path, text, size);

    *status = result < 0 ? result : *status;
    return result == PAPI_OK;
}

static bool read_list(const char *path, struct number_list *list, int *status)
{
    int result = tasks_read_cpu_list(path, list);

    *status = is_shortage(result) ? result : *status;
    return result == PAPI_OK;
}

static int length_of_list(const char *path, int fallback, int *status)
{
    struct number_list list = {0};
    int length = read_list(path, &list, status) ? list.count : fallback;

    free(list.each);
    return length;
}

/* How many parts of the first one's size it takes to hold all the threads. */
static int count_parts(int threads, int threads_in_first)
{
    return (threads + threads_in_first - 1) / threads_in_first;
}

static long cache_number(int index, const char *name, int *status)
{
    char path[PATH_MAX], text[32];

    snprintf(path, sizeof path, FIRST_CPU "cache/index%d/%s", index, name);
    return read_part(path, text, sizeof text, status) ? strtol(text, NULL, 10) : 0;
}

static void describe_caches(struct layout *layout, int *status)
{
    char path[PATH_MAX], type[16];

    for (int i = 0; snprintf(path, sizeof path, FIRST_CPU "cache/index%d/type", i) > 0 &&
                    read_part(path, type, sizeof type, status);
         i++) {
        long level = cache_number(i, "level", status), kibibytes = cache_number(i, "size", status);
        long line_size = cache_number(i, "coherency_line_size", status);
        long ways = cache_number(i, "ways_of_associativity", status);
        layout_add_cache(layout, (int)level,
                         text_after(type, "Data")          ? PAPI_MH_TYPE_DATA
                         : text_after(type, "Instruction") ? PAPI_MH_TYPE_INST
                                                           : PAPI_MH_TYPE_UNIFIED,
                         (unsigned long long)kibibytes * 1024, (int)line_size, (int)ways);
    }
}

static unsigned long long total_memory(const char *path, int *status)
{
    char text[256];
    const char *digits =
        read_part(path, text, sizeof text, status) ? strstr(text, "MemTotal:") : NULL;

    return digits ? strtoull(digits + strlen("MemTotal:"), NULL, 10) * 1024 : 0;
}

static void describe_node(struct layout *layout, int id, int number, int *status)
{
    struct number_list cpus = {0};
    char path[64];

    /* A node may have memory alone. */
    snprintf(path, sizeof path, NODES "node%d/cpulist", number);
    read_list(path, &cpus, status);
    snprintf(path, sizeof path, NODES "node%d/meminfo", number);
    layout->nodes[id] = (struct numa_node){cpus.count, total_memory(path, status)};
    for (int i = 0; i < layout->cpus.count; i++)
        if (number_list_has(&cpus, layout->cpus.each[i]))
            layout->homes.each[i] = id;
    free(cpus.each);
}

/* A kernel without NUMA lists no node, and the whole machine is one. */
static int describe_nodes(struct layout *layout, const struct number_list *numbers)
{
    int status = PAPI_OK;

    if (!(layout->nodes = calloc((size_t)layout->counts.nodes, sizeof *layout->nodes)))
        return FAIL_NO_MEMORY();
    for (int i = 0; i < layout->cpus.count && status == PAPI_OK; i++)
        status = number_list_append(&layout->homes, 0);
    if (!numbers->count)
        *layout->nodes =
            (struct numa_node){layout->cpus.count, total_memory("/proc/meminfo", &status)};
    for (int id = 0; id < numbers->count && status == PAPI_OK; id++)
        describe_node(layout, id, numbers->each[id], &status);
    return status;
}

int layout_from_sysfs(struct layout *layout)
{
    struct number_list nodes = {0};
    int status = tasks_read_cpu_list("/sys/devices/system/cpu/online", &layout->cpus);
    int threads = layout->cpus.count;

    if (status != PAPI_OK)
        return status;
    if (!read_list(NODES "online", &nodes, &status))
        nodes.count = 0;
    int in_core = length_of_list(FIRST_CPU "topology/thread_siblings_list", 1, &status);
    int in_socket = length_of_list(FIRST_CPU "topology/core_siblings_list", threads, &status);
    layout->counts = (struct topology_counts){
        .threads = threads,
        .cores = count_parts(threads, in_core),
        .sockets = count_parts(threads, in_socket),
        .nodes = nodes.count ? nodes.count : 1,
    };
    /* A build without hwloc says everywhere that it lacks these. */
    if (BUILT_WITH_HWLOC)
        describe_caches(layout, &status);
    if (BUILT_WITH_HWLOC && status == PAPI_OK)
        status = describe_nodes(layout, &nodes);
    free(nodes.each);
    return status;
}
