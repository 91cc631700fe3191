#include "kernel_names.h"

#include "base/text.h"
#include "build_config.h"
#include "perf/libpfm.h"
#include "perf/spellings.h"
#include "perf/sysfs_pmus.h"
#include "platform/task_usage.h"

int kernel_names_resolve_any(struct tally_native_event *event)
{
    struct perf_encoding encoding;
    int status = perf_encode_name(event->name, &encoding);

    if (status != PAPI_OK)
        return status;
    if (encoding.has_domain && encoding.attr.exclude_user && encoding.attr.exclude_kernel &&
        encoding.attr.exclude_hv)
        return FAILF(PAPI_EATTR, "\"%s\" leaves no privilege level to count; add :u or :k",
                     event->name);
    return native_event_keep_encoding(event, &encoding);
}

int kernel_names_resolve_core(struct tally_native_event *event)
{
    int status = kernel_names_resolve_any(event);

    if (status == PAPI_OK && *perf_encoding_of(event)->uncore_family)
        return FAILF(EVENT_OF_ANOTHER, "\"%s\" needs the component perf_event_uncore", event->name);
    event->names_cpu = status == PAPI_OK && perf_encoding_of(event)->has_cpu;
    return status;
}

int kernel_names_resolve(struct tally_native_event *event)
{
    int status = kernel_names_resolve_core(event);

    return event->names_cpu ? FAIL(PAPI_EATTR, "cpu= needs the backend perf_event") : status;
}

int kernel_names_list(bool has_pmu, const char *parent, tally_name_visitor *visit, void *context)
{
    int status = parent ? PAPI_OK : perf_list_names(has_pmu, visit, context);

    if (has_pmu)
        libpfm_list(parent, visit, context);
    return status;
}

void kernel_names_describe(int hardware_counters, PAPI_component_info_t *info)
{
    /* Programs give up on zero counters, though the software events would serve them. */
    info->num_cntrs = hardware_counters ? hardware_counters : USAGE_KINDS;
    info->cntr_umasks = 1;
    info->partially_disabled = !BUILT_WITH_LIBPFM;
    TEXT_COPY(info->partially_disabled_reason, BUILT_WITH_LIBPFM ? "" : LACKS_LIBPFM);
}

void kernel_names_name_pmus(PAPI_component_info_t *info)
{
    info->pmu_names[0] = (char *)"perf";
    if (core_pmus()->count)
        libpfm_pmu_names(info->pmu_names + 1, PAPI_PMU_MAX - 2);
}

/*
 * The way back from an interrupt is counted too, and with too short a period would earn the next
 * one. Samples then come in batches. On a hybrid CPU that way leads past each kind of core's group.
 */
static uint64_t practical_period(const struct perf_event_attr *attr, uint64_t period)
{
    enum { IN_USER_MODE = 1000, ON_HYBRID = 10000, WITH_KERNEL = 50000 };
    bool is_clock = perf_is_clock(attr);

    if (!period || (perf_is_software(attr) && !is_clock))
        return period;
    uint64_t least = is_clock || !attr->exclude_kernel ? WITH_KERNEL
                     : perf_is_hybrid()                ? ON_HYBRID
                                                       : IN_USER_MODE;
    return (least + period - 1) / period * period;
}

struct perf_event_attr kernel_event_for(const struct tally_request *request,
                                        const struct tally_target *target)
{
    const struct perf_encoding *encoding = perf_encoding_of(request->event);
    struct perf_event_attr attr = encoding->attr;

    /* PMUs outside the core cannot tell levels apart, and refuse to leave any out. */
    if (!perf_is_software(&attr) && !perf_is_on_core(&attr))
        attr.exclude_user = attr.exclude_kernel = attr.exclude_hv = attr.exclude_guest = 0;
    else if (perf_is_scheduler_event(&attr) ||
             (attr.type == PERF_TYPE_TRACEPOINT && !encoding->has_domain))
        perf_attr_set_domain(&attr, PAPI_DOM_USER | PAPI_DOM_KERNEL);
    else if (!encoding->has_domain)
        perf_attr_set_domain(&attr, target->domain);
    attr.inherit = target->reach != TALLY_REACH_THREAD;
    attr.inherit_thread = target->reach == TALLY_REACH_NEW_THREADS;
    attr.sample_period = practical_period(&attr, request->period);
    return attr;
}
