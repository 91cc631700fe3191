#include "component/usage_counters.h"

#include "base/notice.h"

#include <stdlib.h>

struct usage_counters {
    struct counters base;
    void *thread;
    bool is_whole_process;
    struct task task;
    _Atomic uint64_t last_seen[USAGE_KINDS];
    unsigned accepted, wanted;
    int size;
    uint8_t kinds[MAX_GROUP_SIZE];
};

int usage_kind_of(const struct native_event *event)
{
    const struct perf_event_attr *attr = &perf_encoding_of(event)->attr;

    if (attr->type != PERF_TYPE_SOFTWARE)
        return -1;
    switch (attr->config) {
    case PERF_COUNT_SW_CPU_CLOCK:
    case PERF_COUNT_SW_TASK_CLOCK:
        return USAGE_CPU_NS;
    case PERF_COUNT_SW_PAGE_FAULTS:
        return USAGE_FAULTS;
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
        return USAGE_MINOR_FAULTS;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
        return USAGE_MAJOR_FAULTS;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
        return USAGE_SWITCHES;
    default:
        return -1;
    }
}

static int join(struct counters *counters, const struct request *request)
{
    struct usage_counters *group = (struct usage_counters *)counters;
    int kind = usage_kind_of(request->event);

    if (kind < 0 || !(group->accepted & 1U << kind) || group->size == MAX_GROUP_SIZE)
        return COUNTERS_FOREIGN;
    group->wanted |= 1U << kind;
    group->kinds[group->size++] = (uint8_t)kind;
    return PAPI_OK;
}

/* The kernel forgets a thread's statistics when it is reaped. */
static int read_other_task(struct usage_counters *group, uint64_t usage[USAGE_KINDS])
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    bool is_fresh = usage_of_task(&group->task, group->wanted, usage);

    if (!is_fresh && !task_is_gone(&group->task))
        return FAIL(PAPI_ESYS, "the counted thread's statistics in /proc cannot be read");
    for (int kind = 0; kind < USAGE_KINDS; kind++)
        if (is_fresh)
            STORE_RELAXED(group->last_seen[kind], usage[kind]);
        else
            usage[kind] = LOAD_RELAXED(group->last_seen[kind]);
    if (is_fresh)
        return PAPI_OK;
    notice_once(
        &warned,
        "a counted thread is gone with its statistics, so some counts end at the read before that");
    return COUNTERS_STALE;
}

static int read_usage(struct counters *counters, struct reading *reading)
{
    struct usage_counters *group = (struct usage_counters *)counters;
    uint64_t usage[USAGE_KINDS] = {0};
    int status = PAPI_OK;

    if (group->thread == arch_thread() || group->is_whole_process)
        usage_of_caller(group->is_whole_process, group->wanted, usage);
    else if ((status = read_other_task(group, usage)) < 0)
        return status;
    reading->enabled = reading->running = 0;
    for (int i = 0; i < group->size; i++)
        reading->values[i] = usage[group->kinds[i]];
    return status;
}

static void close_usage(struct counters *counters, bool in_forked_child)
{
    (void)in_forked_child;
    free(counters);
}

static const struct counters_ops usage_ops = {
    .join = join,
    .read = read_usage,
    .close = close_usage,
};

int usage_counters_open(const struct request *request, const struct target *target, unsigned kinds,
                        struct counters **counters)
{
    struct usage_counters *group = malloc(sizeof *group);

    if (!group)
        return FAIL_NO_MEMORY();
    *group = (struct usage_counters){.base.ops = &usage_ops,
                                     .thread = target->thread,
                                     .is_whole_process = target->reach == REACH_PROCESS,
                                     .accepted = kinds};
    task_init(&group->task, target->tid);
    *counters = &group->base;
    return join(*counters, request);
}
