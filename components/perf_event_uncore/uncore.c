/* Memory controllers, shared caches and energy: PMUs that count for a package, whoever runs there.
 */
#include "component/kernel_names.h"
#include "component/perf_counters.h"
#include "component/spread.h"
#include "perf/spellings.h"
#include "perf/sysfs_events.h"

#include <stdlib.h>

static void note_uncore(const struct pmu *pmu, void *is_found)
{
    *(bool *)is_found = *(bool *)is_found || pmu_is_uncore(pmu);
}

static int probe(void)
{
    bool is_found = false;

    pmus_visit(NULL, note_uncore, &is_found);
    return is_found ? PAPI_OK
                    : FAIL(PAPI_ENOCNTR, "the kernel lists no uncore or energy PMU; VMs have none");
}

static int resolve(struct native_event *event)
{
    int status = kernel_names_resolve_any(event);

    if (status == PAPI_OK && !*perf_encoding_of(event)->uncore_family)
        return FAILF(PAPI_ENOEVNT, "\"%s\" is no uncore event", event->name);
    event->location = PAPI_LOCATION_UNCORE;
    return status;
}

static void list(const char *parent, name_visitor *visit, void *context)
{
    if (!parent)
        sysfs_events_list(true, visit, context);
}

struct units {
    const struct perf_encoding *encoding;
    struct targets targets;
    int status;
};

/* Any other CPU of a package would count the same unit again. */
static void add_units(const struct pmu *pmu, void *context)
{
    struct units *units = context;
    struct number_list cpus = {0};

    if (units->status == PAPI_OK)
        units->status = units->encoding->has_cpu ? number_list_append(&cpus, units->encoding->cpu)
                                                 : pmu_list_cpus(pmu, &cpus);
    for (int i = 0; i < cpus.count && units->status == PAPI_OK; i++)
        units->status =
            targets_append(&units->targets,
                           (struct target){.tid = -1, .cpu = cpus.each[i], .pmu_type = pmu->type});
    free(cpus.each);
}

static int open_group(const struct request *request, const struct target *target,
                      struct counters **counters)
{
    struct units units = {.encoding = perf_encoding_of(request->event)};

    (void)target;
    pmus_visit(units.encoding->uncore_family, add_units, &units);
    if (units.status == PAPI_OK)
        units.status = units.targets.count ? spread_open(perf_counters_open, request,
                                                         &units.targets, SIDE_BY_SIDE, counters)
                                           : FAIL(PAPI_ENOEVNT, "its PMU is gone");
    free(units.targets.each);
    return units.status;
}

const struct component perf_event_uncore_component = {
    .name = "perf_event_uncore",
    .description = "Uncore and energy counters, summed over all packages",
    .ignores_targets = true,
    .probe = probe,
    .claims = perf_name_is_uncore,
    .resolve = resolve,
    .list = list,
    .open = open_group,
};
