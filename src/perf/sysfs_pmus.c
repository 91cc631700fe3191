#include "perf/sysfs_pmus.h"

#include "base/error.h"
#include "base/text.h"
#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices"

static DIR *open_folder(const char *path)
{
    char rooted[PATH_MAX];

    system_path(rooted, path);
    return opendir(rooted);
}

bool pmu_read(const struct pmu *pmu, const char *folder, const char *file, char *text, size_t size)
{
    char path[PATH_MAX];

    if (strchr(file, '/') ||
        snprintf(path, sizeof path, DEVICES "/%s/%s/%s", pmu->name, folder, file) >= PATH_MAX ||
        !system_file_read(path, text, size))
        return false;
    text_copy(text, size, text_trim(text));
    return true;
}

static bool load_pmu(const char *name, struct pmu *pmu)
{
    char type[16];

    TEXT_COPY(pmu->name, name);
    if (*name == '.' || !pmu_read(pmu, ".", "type", type, sizeof type))
        return false;
    pmu->type = (unsigned)strtoul(type, NULL, 10);
    return true;
}

bool pmu_is_in_family(const char *name, const char *family)
{
    const char *short_name = text_after(name, "uncore_"), *rest = text_after(name, family);

    if (!rest && short_name)
        rest = text_after(short_name, family);
    return rest &&
           (!*rest || (*rest == '_' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]));
}

void pmus_visit(const char *family, pmu_visitor *visit, void *context)
{
    DIR *devices = open_folder(DEVICES);
    struct pmu pmu;

    for (const struct dirent *entry; devices && (entry = readdir(devices));)
        if ((!family || pmu_is_in_family(entry->d_name, family)) && load_pmu(entry->d_name, &pmu))
            visit(&pmu, context);
    if (devices)
        closedir(devices);
}

static void keep_first(const struct pmu *pmu, void *context)
{
    struct pmu *first = context;

    if (!*first->name || pmu->type < first->type)
        *first = *pmu;
}

bool pmu_find(const char *family, struct pmu *pmu)
{
    *pmu->name = '\0';
    pmus_visit(family, keep_first, pmu);
    return *pmu->name;
}

/* Files such as energy-pkg.scale describe an event, and are none themselves. */
static int is_event_file(const struct dirent *entry)
{
    return !strchr(entry->d_name, '.');
}

void pmu_list_events(const struct pmu *pmu, name_visitor *visit, void *context)
{
    char path[PATH_MAX], rooted[PATH_MAX];
    struct dirent **entries;

    snprintf(path, sizeof path, DEVICES "/%s/events", pmu->name);
    system_path(rooted, path);
    int count = scandir(rooted, &entries, is_event_file, versionsort);
    for (int i = 0; i < count; i++) {
        visit(entries[i]->d_name, context);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
}

bool pmu_is_uncore(const struct pmu *pmu)
{
    char first[2];

    return pmu_read(pmu, ".", "cpumask", first, sizeof first);
}

int pmu_list_cpus(const struct pmu *pmu, struct number_list *cpus)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, DEVICES "/%s/%s", pmu->name,
             pmu_is_uncore(pmu) ? "cpumask" : "cpus");
    return tasks_read_cpu_list(path, cpus);
}

static struct core_pmus cores;

static int by_type(const void *left, const void *right)
{
    return (int)((const struct pmu *)left)->type - (int)((const struct pmu *)right)->type;
}

/* Each look into sysfs costs thousands of instructions, on the way to the first reading. */
static bool is_never_core(const char *name)
{
    static const char *const beginnings[] = {".",          "uncore_", "software", "tracepoint",
                                             "breakpoint", "kprobe",  "uprobe",   "msr",
                                             "power",      "cstate_"};

    for (int i = 0; i < LENGTH_OF(beginnings); i++)
        if (text_after(name, beginnings[i]))
            return true;
    return false;
}

/* A PMU that serves one kind of core has a file "cpus". The sole PMU of an x86 or POWER is "cpu".
 */
static void find_cores(void)
{
    int saved_errno = errno;
    DIR *devices = open_folder(DEVICES);
    char path[NAME_MAX + sizeof "/cpus"];

    for (const struct dirent *entry;
         devices && cores.count < MAX_CORE_TYPES && (entry = readdir(devices));) {
        if (is_never_core(entry->d_name))
            continue;
        stpcpy(stpcpy(path, entry->d_name), "/cpus");
        if (text_equal(entry->d_name, "cpu") || faccessat(dirfd(devices), path, F_OK, 0) == 0)
            cores.count += load_pmu(entry->d_name, &cores.each[cores.count]);
    }
    if (devices)
        closedir(devices);
    qsort(cores.each, (size_t)cores.count, sizeof *cores.each, by_type);
    errno = saved_errno;
}

const struct core_pmus *core_pmus(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_cores);
    return &cores;
}

int core_pmu_of_type(unsigned type)
{
    for (int i = 0; i < core_pmus()->count; i++)
        if (cores.each[i].type == type)
            return i;
    return -1;
}
