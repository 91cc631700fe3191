/* The CPU backend for Linux: hardware and software events through perf_event_open. */
#include "component/kernel_names.h"
#include "component/perf_counters.h"
#include "component/spread.h"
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

/* On a hybrid CPU, a group counts only while its thread is on one kind of core. */
static int open_group(const struct request *request, const struct target *target,
                      struct counters **counters)
{
    struct target each[MAX_CORE_TYPES];
    struct targets parts = {each, 0};

    if (!perf_is_on_core(&perf_encoding_of(request->event)->attr) || !perf_is_hybrid())
        return perf_counters_open(request, target, counters);
    for (int i = 0; i < core_pmus()->count; i++)
        if (target->cpu < 0 || i == core_pmu_of_cpu(target->cpu)) {
            each[parts.count] = *target;
            each[parts.count++].pmu_type = core_pmus()->each[i].type;
        }
    if (!parts.count)
        return FAILF(PAPI_ENOEVNT, "no PMU serves CPU %d", target->cpu);
    return spread_open(perf_counters_open, request, &parts, TAKING_TURNS, counters);
}

const struct component perf_event_component = {
    .name = "perf_event",
    .description = "Hardware and software counters of the Linux kernel",
    .backend_rank = 100,
    .probe = probe,
    .describe = describe,
    .name_pmus = kernel_names_name_pmus,
    .resolve = kernel_names_resolve,
    .list = list,
    .open = open_group,
};
