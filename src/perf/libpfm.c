#include "perf/libpfm.h"

#include "base/error.h"
#include "base/text.h"
#include "perf/modifiers.h"
#include "perf/vendor_events.h"
#include "platform/files.h"

#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* pfm_perf_encode_arg_t. Its header would replace the kernel's definitions with an older copy. */
struct encode_request {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int event, cpu, flags, padding;
};

/* Repeated calls are cheap. It is never terminated, since the program may be using it too. */
static bool started(void)
{
    return pfm_initialize() == PFM_SUCCESS;
}

static int encode(const char *name, int default_levels, struct perf_encoding *encoding, int *event)
{
    struct perf_event_attr *attr = &encoding->attr;
    struct encode_request request = {.attr = attr, .size = sizeof request, .cpu = -1};

    *attr = (struct perf_event_attr){.size = sizeof *attr};
    int result = pfm_get_os_event_encoding(name, default_levels, PFM_OS_PERF_EVENT_EXT, &request);
    *event = request.event;
    /* perf/modifiers.c says why these have no effect. */
    attr->sample_period = attr->freq = attr->pinned = attr->exclusive = 0;
    encoding->has_cpu = result == PFM_SUCCESS && request.cpu >= 0;
    encoding->cpu = encoding->has_cpu ? request.cpu : 0;
    return result;
}

static bool event_info(int event, pfm_event_info_t *info)
{
    *info = (pfm_event_info_t){.size = sizeof *info};
    return event >= 0 && pfm_get_event_info(event, PFM_OS_NONE, info) == PFM_SUCCESS;
}

static bool mask_info(int event, int position, pfm_event_attr_info_t *info)
{
    *info = (pfm_event_attr_info_t){.size = sizeof *info};
    return pfm_get_event_attr_info(event, position, PFM_OS_NONE, info) == PFM_SUCCESS &&
           info->type == PFM_ATTR_UMASK;
}

/* That of the unit mask which ends the name, or else the event's. */
static const char *description_of(const char *name, int event)
{
    const char *last = strrchr(name, ':');
    pfm_event_info_t info;
    pfm_event_attr_info_t mask;

    if (!event_info(event, &info))
        return NULL;
    for (int i = 0; last && i < info.nattrs; i++)
        if (mask_info(event, i, &mask) && text_equal(mask.name, last + 1))
            return mask.desc;
    return info.desc;
}

static pfm_pmu_info_t pmu_of(int event)
{
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    pfm_event_info_t info;

    return event_info(event, &info) && pfm_get_pmu_info(info.pmu, &pmu) == PFM_SUCCESS
               ? pmu
               : (pfm_pmu_info_t){.name = ""};
}

/*
 * Two variables make libpfm4 encode for a CPU that is not there. Such a code would open, and count
 * something else. A forced PMU even passes for present, so only the vendor's list can vouch for it.
 * What libpfm4 detects by itself is the real CPU, and never that of a recorded machine.
 */
static bool is_this_machines(const pfm_pmu_info_t *pmu)
{
    if (pmu->type == PFM_PMU_TYPE_OS_GENERIC || !pmu->is_present)
        return pmu->is_present;
    if (!getenv("LIBPFM_FORCE_PMU"))
        return !system_is_recorded();
    const char *uncore = strstr(pmu->name, "_unc");
    return vendor_pmu_find(pmu->name, uncore ? (size_t)(uncore - pmu->name) : strlen(pmu->name));
}

int libpfm_encode(const char *name, struct perf_encoding *encoding)
{
    struct perf_encoding other;
    int event;

    *encoding = (struct perf_encoding){0};
    int result = started() ? encode(name, PFM_PLM3, encoding, &event) : PFM_ERR_NOTFOUND;
    if (result == PFM_ERR_UMASK && (event = pfm_find_event(name)) >= 0) {
        encoding->needs_mask = true;
    } else if (result == PFM_SUCCESS) {
        /* Levels that the name gives are the ones that do not follow the default. */
        encode(name, PFM_PLM0, &other, &event);
        encoding->has_domain = other.attr.exclude_user == encoding->attr.exclude_user;
        perf_mend_modifiers(name, encoding);
    } else if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL) {
        return FAILF(PAPI_ENOEVNT, NO_SUCH_EVENT, name);
    } else {
        return FAILF(PAPI_EATTR, "bad qualifiers in \"%s\": %s; papi_native_avail lists them", name,
                     pfm_strerror(result));
    }
    pfm_pmu_info_t pmu = pmu_of(event);
    if (!is_this_machines(&pmu))
        return FAILF(PAPI_ENOEVNT,
                     "libpfm4 has \"%s\" only for the PMU %s, which is not this CPU's; unset "
                     "LIBPFM_FORCE_PMU and LIBPFM_ENCODE_INACTIVE",
                     name, pmu.name);
    encoding->description = description_of(name, event);
    encoding->libpfm_pmu = pmu.name;
    return PAPI_OK;
}

static bool core_pmu_info(int pmu, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info((pfm_pmu_t)pmu, info) == PFM_SUCCESS &&
           info->type == PFM_PMU_TYPE_CORE && is_this_machines(info);
}

bool libpfm_is_uncore(const char *pmu)
{
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX && started(); id++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (pfm_get_pmu_info((pfm_pmu_t)id, &info) == PFM_SUCCESS && text_equal(info.name, pmu))
            return info.type == PFM_PMU_TYPE_UNCORE;
    }
    return false;
}

static void list_events(tally_name_visitor *visit, void *context)
{
    char name[PAPI_2MAX_STR_LEN];
    pfm_pmu_info_t pmu;
    pfm_event_info_t info;

    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        if (!core_pmu_info(id, &pmu))
            continue;
        for (int event = pmu.first_event; event_info(event, &info);
             event = pfm_get_event_next(event)) {
            snprintf(name, sizeof name, "%s::%s", pmu.name, info.name);
            visit(pfm_find_event(info.name) == event ? info.name : name, context);
        }
    }
}

static void list_masks(const char *parent, tally_name_visitor *visit, void *context)
{
    char name[PAPI_2MAX_STR_LEN];
    int event = pfm_find_event(parent);
    pfm_event_info_t info;
    pfm_event_attr_info_t mask;

    for (int i = 0; event_info(event, &info) && i < info.nattrs; i++)
        if (mask_info(event, i, &mask)) {
            snprintf(name, sizeof name, "%s:%s", parent, mask.name);
            visit(name, context);
        }
}

void libpfm_list(const char *parent, tally_name_visitor *visit, void *context)
{
    if (!started())
        return;
    /* A vendor's name has its mask already, after a dot. */
    if (!parent)
        list_events(visit, context);
    else if (!strchr(parent, '.'))
        list_masks(parent, visit, context);
}

void libpfm_pmu_names(char **names, int capacity)
{
    pfm_pmu_info_t pmu;

    for (int id = PFM_PMU_NONE, count = 0; id < PFM_PMU_MAX && count < capacity && started(); id++)
        if (core_pmu_info(id, &pmu))
            names[count++] = (char *)pmu.name;
}
