/* The PMUs that the kernel lists in /sys/bus/event_source/devices. Nothing here opens an event.
 * Results are those of platform/files.h. */
#ifndef TALLY_PERF_SYSFS_PMUS_H
#define TALLY_PERF_SYSFS_PMUS_H

#include "perf/encoding.h"
#include "platform/files.h"
#include "platform/tasks.h"

#include <stddef.h>

struct pmu {
    char name[PMU_NAME_SIZE];
    unsigned type;
    /* It counts for a package or the machine, and so is opened on a CPU, never on a thread. */
    bool is_uncore;
};

/* Any result but PAPI_OK ends the walk, and is the result of that. */
typedef int pmu_visitor(const struct pmu *pmu, void *context);

/* Visits the PMUs of a family, such as uncore_imc_0 and uncore_imc_1 for "imc"; all if it is NULL.
 */
int pmus_visit(const char *family, pmu_visitor *visit, void *context);

bool pmu_is_in_family(const char *name, const char *family);

/* The first PMU of a family. */
int pmu_find(const char *family, struct pmu *pmu);

/* Reads "folder/file" of the PMU, trimmed; the folder may be "." for the PMU's own. */
int pmu_read(const struct pmu *pmu, const char *folder, const char *file, char *text, size_t size);
int pmu_list_events(const struct pmu *pmu, tally_name_visitor *visit, void *context);

/* The CPUs on which to open an uncore PMU, or those of a kind of core. Returns a PAPI code. */
int pmu_list_cpus(const struct pmu *pmu, struct number_list *cpus);

/* One for each kind of core that has CPUs, in order of type. They are found once. */
struct core_pmus {
    int count;
    bool need_aiming; /* the kernel has several, even if all but one have no CPUs */
    struct pmu each[MAX_CORE_TYPES];
};

int core_pmus_find(void);

/* There are none if that fails. */
const struct core_pmus *core_pmus(void);

/* Finds them and the CPU's identity. From then on, neither can be wrong for lack of descriptors. */
int perf_find_machine(void);

/* Each gives a position among them, or -1. */
int core_pmu_of_type(unsigned type);
int core_pmu_of_cpu(int cpu);

static inline bool perf_is_hybrid(void)
{
    return core_pmus()->count > 1;
}

/* Whether the event needs one of the core's counters. */
static inline bool perf_is_on_core(const struct perf_event_attr *attr)
{
    return !perf_is_software(attr) &&
           (attr->type < PERF_TYPE_MAX || core_pmu_of_type(attr->type) >= 0);
}

#endif
