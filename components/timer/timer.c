/* The backend of last resort: CPU time, faults and switches, with no perf_event_open at all. */
#include "base/thread_id.h"
#include "components/common/usage_counters.h"
#include "core/registry/component.h"
#include "perf/generic_events.h"

#include <unistd.h>

#define ONLY_OS_EVENTS "the timer backend counts only CPU time, faults and context switches"
#define NEEDS_USER_MODE "the timer backend cannot leave out user mode"

static void describe(PAPI_component_info_t *info)
{
    info->available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL;
    info->available_granularities = PAPI_GRN_THR | PAPI_GRN_PROC;
    info->attach = 1;
    info->num_cntrs = USAGE_KINDS;
    info->pmu_names[0] = (char *)"perf";
}

/* Hardware names resolve too, so that opening them can say what is missing. */
static int resolve(struct tally_native_event *event)
{
    struct perf_encoding encoding;

    if (!generic_event_encode(event->name, &encoding))
        return FAILF(PAPI_ENOEVNT, "there is no event \"%s\": " ONLY_OS_EVENTS, event->name);
    if (encoding.has_domain && encoding.attr.exclude_user)
        return FAIL(PAPI_EATTR, NEEDS_USER_MODE);
    if (encoding.has_cpu || encoding.attr.exclude_host)
        return FAIL(PAPI_EATTR, "the timer backend cannot single out a CPU or a guest");
    return native_event_keep_encoding(event, &encoding);
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    if (!parent)
        generic_event_list(visit, context);
    return PAPI_OK;
}

static int open_group(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    if (usage_kind_of(request->event) < 0)
        return FAIL(PAPI_ENOEVNT, ONLY_OS_EVENTS);
    if (!(target->domain & PAPI_DOM_USER))
        return FAIL(PAPI_EINVAL_DOM, NEEDS_USER_MODE);
    if (target->reach == TALLY_REACH_PROCESS && !is_own_thread(target->tid))
        return FAIL(PAPI_ECMP, "the timer backend can count another process only thread by thread");
    return usage_counters_open(request, target, ALL_USAGE_KINDS, counters);
}

const struct tally_component timer_component = {
    TALLY_COMPONENT_HEAD,
    .name = "timer",
    .description = "CPU time, faults and switches from the scheduler",
    .backend_rank = 10,
    .counts_processes = true,
    .describe = describe,
    .resolve = resolve,
    .list = list,
    .open = open_group,
};
