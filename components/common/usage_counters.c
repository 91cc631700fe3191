#include "usage_counters.h"

#include "base/notice.h"
#include "perf/group.h"

#include <stdlib.h>

struct usage_counters {
    struct tally_counters base;
    void *thread;
    bool is_whole_process;
    struct task task;
    struct perf_group guard; /* an event that counts nothing, for its page */
    _Atomic uint64_t last_seen[USAGE_KINDS];
    unsigned accepted, wanted;
    int size;
    uint8_t kinds[TALLY_MAX_GROUP_SIZE];
};

int usage_kind_of(const struct tally_native_event *event)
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

static int join(struct tally_counters *counters, const struct tally_request *request)
{
    struct usage_counters *group = (struct usage_counters *)counters;
    int kind = usage_kind_of(request->event);

    if (kind < 0 || !(group->accepted & 1U << kind) || group->size == TALLY_MAX_GROUP_SIZE)
        return TALLY_COUNTERS_FOREIGN;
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
    return TALLY_COUNTERS_STALE;
}

static int read_usage(struct tally_counters *counters, struct tally_reading *reading)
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

static void close_usage(struct tally_counters *counters, bool in_forked_child)
{
    perf_group_close(&((struct usage_counters *)counters)->guard, in_forked_child);
    free(counters);
}

static const struct tally_counters_ops usage_ops = {
    .size = sizeof usage_ops,
    .join = join,
    .read = read_usage,
    .close = close_usage,
};

static perf_page *guard_page(struct tally_counters *counters, uint32_t *clocks)
{
    struct usage_counters *group = (struct usage_counters *)counters;
    struct perf_event_attr dummy = perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

    *clocks = 0;
    if (!group->guard.size && perf_group_add(&group->guard, &dummy, false) != 0)
        return NULL;
    return perf_group_map_leader(&group->guard, true);
}

static int enable_guard(struct tally_counters *counters)
{
    const struct perf_group *guard = &((struct usage_counters *)counters)->guard;

    return !guard->size || perf_group_enable(guard) == 0
               ? PAPI_OK
               : FAIL(PAPI_ESYS, "the program has closed the descriptor of an event");
}

/* In place of perf_event's context switches. A software event can be opened then, for its page. */
static const struct tally_counters_ops stand_in_ops = {
    .size = sizeof stand_in_ops,
    .join = join,
    .enable = enable_guard,
    .read = read_usage,
    .close = close_usage,
    .guard_page = guard_page,
};

int usage_counters_open(const struct tally_request *request, const struct tally_target *target,
                        unsigned kinds, struct tally_counters **counters)
{
    struct usage_counters *group = malloc(sizeof *group);

    if (!group)
        return FAIL_NO_MEMORY();
    *group = (struct usage_counters){
        .base.ops = kinds == 1U << USAGE_SWITCHES && target->thread ? &stand_in_ops : &usage_ops,
        .thread = target->thread,
        .is_whole_process = target->reach == TALLY_REACH_PROCESS,
        .accepted = kinds};
    perf_group_init(&group->guard, 0, -1);
    task_init(&group->task, target->tid);
    *counters = &group->base;
    return join(*counters, request);
}
