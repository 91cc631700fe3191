/* Memory controllers, shared caches and energy: PMUs that count for a package, whoever runs there.
 */
#include "components/common/kernel_names.h"
#include "components/common/perf_counters.h"
#include "core/registry/summed_group.h"
#include "perf/spellings.h"
#include "perf/sysfs_events.h"
#include "perf/vendor_events.h"

#include <stdlib.h>

static int note_uncore(const struct pmu *pmu, void *is_found)
{
    *(bool *)is_found |= pmu->is_uncore;
    return PAPI_OK;
}

static int probe(void)
{
    bool is_found = false;
    int status = pmus_visit(NULL, note_uncore, &is_found);

    return is_found || status != PAPI_OK
               ? status
               : FAIL(PAPI_ENOCNTR, "the kernel lists no uncore or energy PMU; VMs have none");
}

static int resolve(struct tally_native_event *event)
{
    int status = kernel_names_resolve_any(event);

    if (status == PAPI_OK && !*perf_encoding_of(event)->uncore_family)
        return FAILF(PAPI_ENOEVNT, "\"%s\" is no uncore event", event->name);
    event->location = PAPI_LOCATION_UNCORE;
    return status;
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    if (parent)
        return PAPI_OK;
    vendor_events_list(true, visit, context);
    return sysfs_events_list(true, visit, context);
}

struct units {
    const struct perf_encoding *encoding;
    struct targets targets;
};

/* Any other CPU of a package would count the same unit again. */
static int add_units(const struct pmu *pmu, void *context)
{
    struct units *units = context;
    struct number_list cpus = {0};
    int status = units->encoding->has_cpu ? number_list_append(&cpus, units->encoding->cpu)
                                          : pmu_list_cpus(pmu, &cpus);

    for (int i = 0; i < cpus.count && status == PAPI_OK; i++)
        status = targets_append(&units->targets,
                                (struct tally_target){TARGET_HEAD, .tid = -1, .cpu = cpus.each[i],
                                                      .pmu_type = pmu->type});
    free(cpus.each);
    return status;
}

static int open_group(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    struct units units = {.encoding = perf_encoding_of(request->event)};

    (void)target;
    int status = pmus_visit(units.encoding->uncore_family, add_units, &units);
    if (status == PAPI_OK)
        status = units.targets.count
                     ? summed_group_open(perf_counters_open, request, &units.targets, counters)
                     : FAIL(PAPI_ENOEVNT, "its PMU is gone");
    free(units.targets.each);
    return status;
}

const struct tally_component perf_event_uncore_component = {
    TALLY_COMPONENT_HEAD,
    .name = "perf_event_uncore",
    .description = "Uncore and energy counters, summed over all packages",
    .ignores_targets = true,
    .probe = probe,
    .claims = perf_name_is_uncore,
    .resolve = resolve,
    .list = list,
    .open = open_group,
};
