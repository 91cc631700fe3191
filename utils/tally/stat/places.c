/* The parts of the machine that tally stat can count apart: sockets, cores and cgroups. */
#include "stat.h"

#include "utils/common/heap.h"
#include "utils/tally/output/printable.h"

#include <err.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>

static int topology_number(int cpu, const char *name)
{
    char *path = formatted("/sys/devices/system/cpu/cpu%d/topology/%s", cpu, name);
    char *text = machine_file(path);
    int number = text ? (int)strtol(text, NULL, 10) : -1;

    free(text);
    free(path);
    return number;
}

int socket_of(int cpu)
{
    return topology_number(cpu, "physical_package_id");
}

int core_of(int cpu)
{
    return topology_number(cpu, "core_id");
}

/* A core's id is not its own on a socket with several dies, but its list of threads is. */
int stat_place_of(const struct stat_options *options, int cpu)
{
    if (!options->per_core && !options->per_socket)
        return options->per_cpu ? cpu : WHOLE_TARGET;
    int first =
        topology_number(cpu, options->per_core ? "thread_siblings_list" : "core_siblings_list");
    if (first < 0)
        errx(EXIT_FAILURE, "the kernel does not tell where CPU %d lies", cpu);
    return first;
}

/* In version 1, perf_event has a hierarchy of its own. */
int open_cgroup(const char *name)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    char *root = NULL;

    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
        if (strcmp(mount->mnt_type, "cgroup") == 0
                ? hasmntopt(mount, "perf_event") != NULL
                : !root && strcmp(mount->mnt_type, "cgroup2") == 0) {
            free(root);
            root = formatted("%s", mount->mnt_dir);
        }
    if (mounts)
        endmntent(mounts);
    if (!root)
        errx(EXIT_FAILURE, "no hierarchy of cgroups with perf_event is mounted");
    char *path = strncmp(name, root, strlen(root)) == 0 ? formatted("%s", name)
                                                        : formatted("%s/%s", root, name);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        err(EXIT_FAILURE, "cannot open the cgroup %s", printable(path));
    free(path);
    free(root);
    return fd;
}
