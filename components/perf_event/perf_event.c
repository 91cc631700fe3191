/* The CPU backend for Linux: hardware and software events through perf_event_open. */
#include "perf_counters.h"

#include "component/kernel_names.h"
#include "perf/diagnosis.h"
#include "perf/group.h"
#include "perf/pmus.h"

static int probe(void)
{
    struct perf_event_attr attr = perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);

    return perf_judge_probe(perf_try_open(&attr, 0, -1), &attr);
}

static void describe(PAPI_component_info_t *info)
{
    kernel_names_describe(perf_counter_count(), info);
    info->available_domains = PAPI_DOM_USER;
    if (perf_may_count_kernel())
        info->available_domains |= PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR;
    info->fast_counter_read = perf_offers_user_reads();
    info->available_granularities = PAPI_GRN_THR | PAPI_GRN_PROC | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU;
    info->hardware_intr = info->kernel_multiplex = 1;
    info->attach = info->cpu = info->inherit = 1;
}

static void list(const char *parent, name_visitor *visit, void *context)
{
    kernel_names_list(perf_has_pmu(), parent, visit, context);
}

const struct component perf_event_component = {
    .name = "perf_event",
    .description = "Hardware and software counters of the Linux kernel",
    .backend_rank = 100,
    .probe = probe,
    .describe = describe,
    .resolve = kernel_names_resolve,
    .list = list,
    .open = perf_counters_open,
};
