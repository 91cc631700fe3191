#include "perf/sysfs_pmus.h"

#include "base/compiler.h"
#include "base/text.h"
#include "platform/files.h"
#include "platform/shortage.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices"

typedef void device_visitor(int devices, const char *name, void *context);

/* Not by opendir, whose buffer costs as much as opening a counter. */
static void visit_devices(device_visitor *visit, void *context)
{
    int devices = system_open(DEVICES);
    struct dirent64 batch[2];

    if (devices < 0)
        return;
    for (ssize_t size; (size = getdents64(devices, batch, sizeof batch)) > 0;)
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)((const char *)batch + at);
            visit(devices, entry->d_name, context);
            at += entry->d_reclen;
        }
    close(devices);
}

bool pmu_read(const struct pmu *pmu, const char *folder, const char *file, char *text, size_t size)
{
    const char *parts[] = {pmu->name, "/", folder, "/", file};
    char path[sizeof DEVICES + PMU_NAME_SIZE + NAME_MAX + NAME_MAX] = DEVICES "/";

    for (int i = 0; i < LENGTH_OF(parts); i++)
        if (!text_append(path, sizeof path, parts[i]))
            return false;
    if (strchr(file, '/') || !system_file_read(path, text, size))
        return false;
    text_copy(text, size, text_trim(text));
    return true;
}

static bool load_pmu(const char *name, struct pmu *pmu)
{
    char type[16];
    const char *digits = type;

    TEXT_COPY(pmu->name, name);
    if (*name == '.' || !pmu_read(pmu, ".", "type", type, sizeof type))
        return false;
    pmu->type = (unsigned)text_to_count(&digits);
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

struct family_visit {
    const char *family;
    pmu_visitor *visit;
    void *context;
};

static void visit_if_in_family(int devices, const char *name, void *context)
{
    const struct family_visit *wanted = context;
    struct pmu pmu;

    (void)devices;
    if ((!wanted->family || pmu_is_in_family(name, wanted->family)) && load_pmu(name, &pmu))
        wanted->visit(&pmu, wanted->context);
}

void pmus_visit(const char *family, pmu_visitor *visit, void *context)
{
    visit_devices(visit_if_in_family, &(struct family_visit){family, visit, context});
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
    else
        shortage_note(errno);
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
static void keep_if_core(int devices, const char *name, void *context)
{
    char path[NAME_MAX + sizeof "/cpus"];
    struct core_pmus *cores = context;

    if (cores->count == MAX_CORE_TYPES || is_never_core(name))
        return;
    stpcpy(stpcpy(path, name), "/cpus");
    if (text_equal(name, "cpu") || faccessat(devices, path, F_OK, 0) == 0)
        cores->count += load_pmu(name, &cores->each[cores->count]);
}

static NOINLINE void find_cores(struct finding *finding, struct core_pmus *place)
{
    struct core_pmus cores = {0};
    unsigned shortages = shortage_count();
    int saved_errno = errno;

    visit_devices(keep_if_core, &cores);
    if (cores.count > 1)
        qsort(cores.each, (size_t)cores.count, sizeof *cores.each, by_type);
    finding_keep(finding, shortages, place, &cores, sizeof cores);
    errno = saved_errno;
}

const struct core_pmus *core_pmus(void)
{
    static const struct core_pmus none;
    static struct core_pmus cores;
    static struct finding finding;

    if (!finding.is_kept)
        find_cores(&finding, &cores);
    return finding.is_kept ? &cores : &none;
}

int core_pmu_of_type(unsigned type)
{
    for (int i = 0; i < core_pmus()->count; i++)
        if (core_pmus()->each[i].type == type)
            return i;
    return -1;
}

int core_pmu_of_cpu(int cpu)
{
    int found = -1;

    for (int i = 0; i < core_pmus()->count && found < 0; i++) {
        struct number_list cpus = {0};
        pmu_list_cpus(&core_pmus()->each[i], &cpus);
        found = number_list_has(&cpus, cpu) ? i : -1;
        free(cpus.each);
    }
    return found;
}
