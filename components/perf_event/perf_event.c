/* The CPU backend for Linux: hardware and software events through perf_event_open. */
#include "components/common/kernel_names.h"
#include "components/common/perf_counters.h"
#include "hybrid_counters.h"
#include "overflow_counter.h"
#include "perf/diagnosis.h"
#include "perf/group.h"
#include "perf/pmus.h"
#include "sampling/sampler.h"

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

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    return kernel_names_list(perf_has_pmu(), parent, visit, context);
}

static int resolve(struct tally_native_event *event)
{
    int status = kernel_names_resolve_core(event);

    if (status == PAPI_OK && !event->names_cpu)
        hybrid_describe_event(event);
    return status;
}

static int open_group(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    if (request->is_overflow_counter)
        return overflow_counter_open(request, target, counters);
    return (request->event->core_types ? hybrid_counters_open : perf_counters_open)(request, target,
                                                                                    counters);
}

const struct tally_component perf_event_component = {
    TALLY_COMPONENT_HEAD,
    .name = "perf_event",
    .description = "Hardware and software counters of the Linux kernel",
    .backend_rank = 100,
    .may_be_throttled = true,
    .probe = probe,
    .describe = describe,
    .name_pmus = kernel_names_name_pmus,
    .resolve = resolve,
    .list = list,
    .open = open_group,
    .sampling = &perf_sampling,
};
