/* The cores to measure, and their caches, by sysfs. */
#include "roofline.h"
#include "utils/common/heap.h"

#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d/"

/* How many of the listed CPUs are among the cores. */
static size_t count_among(const struct id_list *cores, char *path)
{
    struct id_list listed = machine_cpu_list(path);
    size_t count = 0;

    for (size_t i = 0; i < listed.count; i++)
        count += id_list_has(cores, listed.each[i]);
    free(listed.each);
    free(path);
    return count;
}

struct id_list allowed_cores(void)
{
    cpu_set_t *allowed = must_have(CPU_ALLOC(HIGHEST_CPU + 1));
    const size_t size = CPU_ALLOC_SIZE(HIGHEST_CPU + 1);
    struct id_list cores = {0};

    if (sched_getaffinity(0, size, allowed) != 0)
        err(EXIT_FAILURE, "cannot tell which CPUs this process may use");
    for (int cpu = 0; cpu <= HIGHEST_CPU; cpu++) {
        if (!CPU_ISSET_S((size_t)cpu, size, allowed) ||
            count_among(&cores, formatted(CPU_FOLDER "topology/thread_siblings_list", cpu)))
            continue;
        char *number = formatted("%d", cpu);
        id_list_parse(&cores, number, 0, HIGHEST_CPU);
        free(number);
    }
    CPU_FREE(allowed);
    return cores;
}

static char *cache_file(int cpu, int index, const char *name)
{
    char *path = formatted(CPU_FOLDER "cache/index%d/%s", cpu, index, name);
    char *text = machine_file(path);

    free(path);
    return text;
}

int find_caches(const struct id_list *cores, struct cache caches[MAX_CACHE_LEVELS])
{
    const int cpu = cores->each[0];
    int count = 0;

    for (int index = 0; index < 2 * MAX_CACHE_LEVELS && count < MAX_CACHE_LEVELS; index++) {
        char *type = cache_file(cpu, index, "type"), *level = cache_file(cpu, index, "level");
        char *kib = cache_file(cpu, index, "size");
        if (type && level && kib && strcmp(type, "Instruction") != 0 && strtol(kib, NULL, 10) > 0) {
            size_t sharers = count_among(
                cores, formatted(CPU_FOLDER "cache/index%d/shared_cpu_list", cpu, index));
            caches[count++] = (struct cache){(int)strtol(level, NULL, 10),
                                             strtoul(kib, NULL, 10) << 10, sharers ? sharers : 1};
        }
        free(kib);
        free(level);
        free(type);
    }
    return count;
}
