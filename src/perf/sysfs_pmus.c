#include "perf/sysfs_pmus.h"

#include "base/compiler.h"
#include "base/finding.h"
#include "base/text.h"
#include "platform/arch.h"
#include "platform/cpu_identity.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices"

typedef int device_visitor(int devices, const char *name, void *context);

/* Not by opendir, whose buffer costs as much as opening a counter. */
static int visit_devices(device_visitor *visit, void *context)
{
    struct dirent64 batch[2];
    int devices, status = system_open(DEVICES, &devices);

    if (status != PAPI_OK)
        return status < 0 ? status : PAPI_OK;
    for (ssize_t size;
         status == PAPI_OK && (size = syscall(SYS_getdents64, devices, batch, sizeof batch)) > 0;)
        for (ssize_t at = 0; at < size && status == PAPI_OK;) {
            const struct dirent64 *entry = (const void *)((const char *)batch + at);
            status = visit(devices, entry->d_name, context);
            at += entry->d_reclen;
        }
    arch_syscall(SYS_close, devices, 0, 0);
    return status;
}

int pmu_read(const struct pmu *pmu, const char *folder, const char *file, char *text, size_t size)
{
    const char *parts[] = {pmu->name, "/", folder, "/", file};
    char path[sizeof DEVICES + PMU_NAME_SIZE + NAME_MAX + NAME_MAX] = DEVICES "/";

    for (int i = 0; i < LENGTH_OF(parts); i++)
        if (!text_append(path, sizeof path, parts[i]))
            return FILE_ABSENT;
    int status = strchr(file, '/') ? FILE_ABSENT : system_file_load(path, text, size);
    if (status == PAPI_OK)
        text_copy(text, size, text_trim(text));
    return status;
}

static int load_pmu(const char *name, struct pmu *pmu)
{
    char type[16] = "";
    const char *digits = type;

    TEXT_COPY(pmu->name, name);
    int status = *name == '.' ? FILE_ABSENT : pmu_read(pmu, ".", "type", type, sizeof type);
    pmu->type = (unsigned)text_to_count(&digits);
    return status;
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

static int visit_if_in_family(int devices, const char *name, void *context)
{
    const struct family_visit *wanted = context;
    struct pmu pmu;
    char first[2];

    (void)devices;
    if (wanted->family && !pmu_is_in_family(name, wanted->family))
        return PAPI_OK;
    int status = load_pmu(name, &pmu);
    if (status != PAPI_OK)
        return status < 0 ? status : PAPI_OK;
    status = pmu_read(&pmu, ".", "cpumask", first, sizeof first);
    pmu.is_uncore = status == PAPI_OK;
    return status < 0 ? status : wanted->visit(&pmu, wanted->context);
}

int pmus_visit(const char *family, pmu_visitor *visit, void *context)
{
    return visit_devices(visit_if_in_family, &(struct family_visit){family, visit, context});
}

static int keep_first(const struct pmu *pmu, void *context)
{
    struct pmu *first = context;

    if (!*first->name || pmu->type < first->type)
        *first = *pmu;
    return PAPI_OK;
}

int pmu_find(const char *family, struct pmu *pmu)
{
    *pmu->name = '\0';
    int status = pmus_visit(family, keep_first, pmu);
    return status == PAPI_OK && !*pmu->name ? FILE_ABSENT : status;
}

/* Files such as energy-pkg.scale describe an event, and are none themselves. */
static int is_event_file(const struct dirent *entry)
{
    return !strchr(entry->d_name, '.');
}

int pmu_list_events(const struct pmu *pmu, tally_name_visitor *visit, void *context)
{
    char path[PATH_MAX], rooted[PATH_MAX];
    struct dirent **entries;

    snprintf(path, sizeof path, DEVICES "/%s/events", pmu->name);
    system_path(rooted, path);
    int count = scandir(rooted, &entries, is_event_file, versionsort);
    if (count < 0)
        return file_failure(errno);
    for (int i = 0; i < count; i++) {
        visit(entries[i]->d_name, context);
        free(entries[i]);
    }
    free(entries);
    return PAPI_OK;
}

int pmu_list_cpus(const struct pmu *pmu, struct number_list *cpus)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, DEVICES "/%s/%s", pmu->name, pmu->is_uncore ? "cpumask" : "cpus");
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
static int keep_if_core(int devices, const char *name, void *context)
{
    char path[NAME_MAX + sizeof "/cpus"];
    struct core_pmus *cores = context;

    if (cores->count == MAX_CORE_TYPES || is_never_core(name))
        return PAPI_OK;
    stpcpy(stpcpy(path, name), "/cpus");
    if (!text_equal(name, "cpu") && faccessat(devices, path, F_OK, 0) != 0)
        return PAPI_OK;
    int status = load_pmu(name, &cores->each[cores->count]);
    cores->count += status == PAPI_OK;
    return status < 0 ? status : PAPI_OK;
}

/* The kernel keeps the PMU of small cores that are switched off. */
static int drop_those_without_cpus(struct core_pmus *cores)
{
    int kept = 0;

    for (int i = 0; i < cores->count; i++) {
        char cpus[2];
        int status = pmu_read(&cores->each[i], ".", "cpus", cpus, sizeof cpus);
        if (status < 0)
            return status;
        if (status == FILE_ABSENT || *cpus)
            cores->each[kept++] = cores->each[i];
    }
    cores->count = kept;
    return PAPI_OK;
}

/* x86 and POWER register their sole PMU with this name and type, which spares them the search. */
static bool find_sole_core(struct core_pmus *cores)
{
    char link[1];

    if (system_is_recorded() ||
        syscall(SYS_readlinkat, AT_FDCWD, DEVICES "/cpu", link, sizeof link) < 0)
        return false;
    cores->each[cores->count++] = (struct pmu){.name = "cpu", .type = PERF_TYPE_RAW};
    return true;
}

static _Atomic(const void *) known_cores;

static NOINLINE int find_cores(void)
{
    struct core_pmus cores = {0};
    int saved_errno = errno;
    int status = find_sole_core(&cores) ? PAPI_OK : visit_devices(keep_if_core, &cores);

    cores.need_aiming = cores.count > 1;
    if (status == PAPI_OK && cores.need_aiming) {
        qsort(cores.each, (size_t)cores.count, sizeof *cores.each, by_type);
        status = drop_those_without_cpus(&cores);
    }
    if (status == PAPI_OK)
        status = finding_keep(&known_cores, &cores, sizeof cores);
    errno = saved_errno;
    return status;
}

int core_pmus_find(void)
{
    return known_cores ? PAPI_OK : find_cores();
}

const struct core_pmus *core_pmus(void)
{
    static const struct core_pmus none;

    return core_pmus_find() == PAPI_OK ? known_cores : &none;
}

int perf_find_machine(void)
{
    int status = cpu_identity_find();

    return status == PAPI_OK ? core_pmus_find() : status;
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
