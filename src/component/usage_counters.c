#include "component/usage_counters.h"

#include <stdlib.h>

struct usage_counters {
    struct counters base;
    void *thread;
    struct task task;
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

static int join(struct counters *counters, const struct native_event *event)
{
    struct usage_counters *group = (struct usage_counters *)counters;
    int kind = usage_kind_of(event);

    if (kind < 0 || !(group->accepted & 1U << kind) || group->size == MAX_GROUP_SIZE)
        return COUNTERS_FOREIGN;
    group->wanted |= 1U << kind;
    group->kinds[group->size++] = (uint8_t)kind;
    return PAPI_OK;
}

/* The scheduler always counts. */
static int toggle(struct counters *counters)
{
    (void)counters;
    return PAPI_OK;
}

static int read_usage(struct counters *counters, struct reading *reading)
{
    const struct usage_counters *group = (struct usage_counters *)counters;
    uint64_t usage[USAGE_KINDS];

    if (group->thread == arch_thread())
        usage_of_caller(group->wanted, usage);
    else if (!usage_of_task(&group->task, group->wanted, usage))
        return FAIL(PAPI_ESYS, "the counted thread's statistics in /proc cannot be read");
    reading->enabled = reading->running = 0;
    for (int i = 0; i < group->size; i++)
        reading->values[i] = usage[group->kinds[i]];
    return PAPI_OK;
}

static void close_usage(struct counters *counters, bool in_forked_child)
{
    (void)in_forked_child;
    free(counters);
}

static const struct counters_ops usage_ops = {
    .join = join,
    .enable = toggle,
    .disable = toggle,
    .read = read_usage,
    .close = close_usage,
};

int usage_counters_open(const struct native_event *event, const struct target *target,
                        unsigned kinds, struct counters **counters)
{
    struct usage_counters *group = malloc(sizeof *group);

    if (!group)
        return FAIL_NO_MEMORY();
    *group = (struct usage_counters){
        .base.ops = &usage_ops, .thread = target->thread, .accepted = kinds};
    task_init(&group->task, target->tid);
    *counters = &group->base;
    return join(*counters, event);
}
