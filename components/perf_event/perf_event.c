/* The CPU backend for Linux: hardware and software events through perf_event_open. */
#include "perf_counters.h"

#include "component/usage_counters.h"
#include "perf/diagnosis.h"
#include "perf/generic_events.h"
#include "perf/group.h"
#include "perf/libpfm.h"
#include "perf/pmus.h"

static int probe(void)
{
    struct perf_event_attr attr = perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    int result = perf_try_open(&attr, 0, -1);

    /* A shortage may pass, and is no reason to settle for a poorer backend. */
    if (result == 0 || result == -EMFILE || result == -ENFILE || result == -ENOMEM)
        return PAPI_OK;
    return perf_explain_refusal(result, &attr, false);
}

static void describe(PAPI_component_info_t *info)
{
    int hardware_counters = perf_counter_count();

    info->available_domains = PAPI_DOM_USER;
    if (perf_may_count_kernel())
        info->available_domains |= PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR;
    /* Programs give up on zero counters, though the software events would serve them. */
    info->num_cntrs = hardware_counters ? hardware_counters : USAGE_KINDS;
    info->fast_counter_read = perf_offers_user_reads();
    info->available_granularities = PAPI_GRN_THR | PAPI_GRN_PROC | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU;
    info->cntr_umasks = info->hardware_intr = info->kernel_multiplex = 1;
    info->attach = info->cpu = info->inherit = 1;
    info->pmu_names[0] = (char *)"perf";
    if (hardware_counters)
        libpfm_pmu_names(info->pmu_names + 1, PAPI_PMU_MAX - 2);
}

static int resolve(struct native_event *event)
{
    struct perf_encoding encoding;
    int status = generic_event_encode(event->name, &encoding)
                     ? PAPI_OK
                     : libpfm_encode(event->name, &encoding);

    if (status != PAPI_OK)
        return status;
    if (encoding.has_domain && encoding.attr.exclude_user && encoding.attr.exclude_kernel &&
        encoding.attr.exclude_hv)
        return FAILF(PAPI_EATTR, "\"%s\" leaves no privilege level to count; add :u or :k",
                     event->name);
    return native_event_keep_encoding(event, &encoding);
}

static void list(const char *parent, name_visitor *visit, void *context)
{
    if (!parent)
        generic_event_list(visit, context);
    if (perf_has_pmu())
        libpfm_list(parent, visit, context);
}

const struct component perf_event_component = {
    .name = "perf_event",
    .description = "Hardware and software counters of the Linux kernel",
    .backend_rank = 100,
    .probe = probe,
    .describe = describe,
    .resolve = resolve,
    .list = list,
    .open = perf_counters_open,
};
