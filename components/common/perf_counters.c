/* Which events share a kernel group, and how each must be opened. */
#include "perf_counters.h"

#include "base/notice.h"
#include "base/text.h"
#include "kernel_names.h"
#include "perf/core_types.h"
#include "perf/diagnosis.h"
#include "perf/precise.h"
#include "perf/schedule.h"
#include "perf/throttles.h"
#include "perf/topdown.h"
#include "platform/tasks.h"
#include "usage_counters.h"

#include <stdlib.h>

struct perf_counters {
    struct tally_counters base;
    struct perf_group group;
    struct tally_target target;
    char uncore_family[PMU_NAME_SIZE];
    struct perf_throttles *throttles; /* of members that both count and interrupt */
    int named_cpu;                    /* by the events' cpu=, or -1 */
    /* For top-down events: how many have joined, and the kernel's member for each. */
    int topdown_count;
    unsigned char topdown_members[];
};

static struct perf_group *group_of(struct tally_counters *counters)
{
    return &((struct perf_counters *)counters)->group;
}

static struct perf_event_attr attr_for(const struct tally_request *request,
                                       const struct tally_target *target)
{
    const struct perf_encoding *encoding = perf_encoding_of(request->event);
    struct perf_event_attr attr = kernel_event_for(request, target);

    /* A real-time signal kills if its queue fills up, or if it is sent during an exec. */
    if (request->signal >= SIGRTMIN && (!request->is_overflow_counter || !attr.exclude_kernel))
        attr.sample_period = 0;
    attr.pinned = request->is_pinned;
    if (perf_is_on_core(&attr))
        core_type_encode(target->core_type, encoding, &attr);
    else if (*encoding->uncore_family)
        attr.type = target->pmu_type;
    return attr;
}

static bool is_thread_on_one_cpu(const struct perf_counters *counters)
{
    return counters->named_cpu >= 0 && counters->target.tid >= 0;
}

static bool wants_user_reads(const struct perf_counters *counters)
{
    return counters->target.thread && counters->named_cpu < 0 && counters->base.uses_pmu &&
           !counters->base.is_indivisible && (!perf_is_hybrid() || ARCH_READS_HYBRID_COUNTERS);
}

/* Software events stay apart, or they would count only while the hardware ones have counters. */
static bool may_follow(const struct perf_event_attr *leader, const struct perf_event_attr *attr)
{
    if (perf_is_software(leader) || perf_is_software(attr))
        return perf_is_software(leader) == perf_is_software(attr);
    return leader->type == attr->type || (perf_is_on_core(leader) && perf_is_on_core(attr));
}

/* Drops what this kernel or PMU cannot do, as long as the counts stay meaningful. */
static int add_event(struct perf_counters *counters, struct perf_event_attr *attr, bool needs_pebs)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    struct perf_group *group = &counters->group;
    bool interrupts = attr->sample_period, user_reads = wants_user_reads(counters) && !interrupts;
    int result = -EINVAL;

    /* Its times cannot tell another CPU from a lost counter, so a loss must be an error. */
    attr->pinned |= !group->size && is_thread_on_one_cpu(counters);
    for (struct perf_event_attr armed = precise_armed(*attr, needs_pebs); armed.precise_ip;
         armed.precise_ip--)
        if (!precise_is_refused(result = perf_schedule_add(group, &armed, user_reads)))
            break;
    attr->precise_ip = 0;
    if (precise_is_refused(result) && !needs_pebs)
        result = perf_schedule_add(group, attr, user_reads);
    if ((result == -EOPNOTSUPP || result == -EINVAL) && interrupts && !needs_pebs) {
        attr->sample_period = 0;
        return add_event(counters, attr, false);
    }
    /* Before Linux 5.13, new threads can be followed only along with new processes. */
    if (result == -EINVAL && attr->inherit_thread &&
        (!group->size || !group->members[0].attr.inherit_thread)) {
        attr->inherit_thread = 0;
        counters->base.is_estimate = true;
        return add_event(counters, attr, needs_pebs);
    }
    if (result == 0 && counters->base.is_estimate)
        notice_once(&warned, "before Linux 5.13, PAPI_GRN_PROC counts new child processes too");
    return result;
}

static bool has_same_levels(const struct perf_event_attr *left, const struct perf_event_attr *right)
{
    return left->exclude_user == right->exclude_user &&
           left->exclude_kernel == right->exclude_kernel &&
           left->exclude_host == right->exclude_host;
}

/* The kernel's group begins with `slots`, whether or not that was asked for. */
static int add_topdown_event(struct perf_counters *counters, struct perf_event_attr attr)
{
    struct perf_group *group = &counters->group;
    int result = 0, member = 0;

    attr.sample_period = attr.precise_ip = 0;
    if (!group->size) {
        struct perf_event_attr slots = attr;
        slots.config = TOPDOWN_SLOTS;
        result = add_event(counters, &slots, false);
    }
    if (result < 0)
        return result;
    if (!has_same_levels(&group->members[0].attr, &attr))
        return FAIL(-ENOSPC, "the top-down events share one counter, so they must count the same "
                             "privilege levels, or be multiplexed");
    while (member < group->size && group->members[member].attr.config != attr.config)
        member++;
    if (member == group->size)
        result = add_event(counters, &attr, false);
    if (result == 0)
        counters->topdown_members[counters->topdown_count++] = (unsigned char)member;
    return result;
}

static int add_member(struct perf_counters *counters, const struct tally_request *request,
                      struct perf_event_attr *attr)
{
    struct perf_group *group = &counters->group;

    if (counters->base.is_indivisible)
        return add_topdown_event(counters, *attr);
    int result = add_event(counters, attr, perf_encoding_of(request->event)->needs_pebs);
    if (result < 0 || !group->members[group->size - 1].attr.sample_period)
        return result;
    if (!request->is_overflow_counter &&
        (result = perf_throttles_watch(&counters->throttles, group->members[group->size - 1].fd)) <
            0)
        perf_group_drop_last(group, false);
    else
        perf_group_signal(group, group->size - 1, counters->target.tid, request->signal);
    return result;
}

static bool has_same_units(const struct perf_counters *counters,
                           const struct perf_encoding *encoding)
{
    return text_equal(counters->uncore_family, encoding->uncore_family) &&
           counters->named_cpu == (encoding->has_cpu ? encoding->cpu : -1);
}

static int join(struct tally_counters *counters, const struct tally_request *request)
{
    const struct tally_target *target = &((struct perf_counters *)counters)->target;
    struct perf_group *group = group_of(counters);
    struct perf_event_attr attr = attr_for(request, target);

    if (group->is_solitary ||
        !has_same_units((struct perf_counters *)counters, perf_encoding_of(request->event)) ||
        !may_follow(&group->members[0].attr, &attr) ||
        perf_is_topdown(&attr) != counters->is_indivisible ||
        !encoding_counts_on(perf_encoding_of(request->event), target->core_type))
        return TALLY_COUNTERS_FOREIGN;
    int result = add_member((struct perf_counters *)counters, request, &attr);
    if (result == 0)
        return PAPI_OK;
    if (result == -ENOSPC && counters->uses_pmu)
        return PAPI_ECNFLCT;
    /* In a group of its own it would open, and then compete with this one. */
    if (counters->uses_pmu && (result == -EMFILE || result == -ENFILE || result == -ENOMEM))
        return perf_explain_refusal(result, &attr, target->cpu >= 0);
    /* Opening it in a group of its own finds a way, or the reason. */
    return TALLY_COUNTERS_FOREIGN;
}

static int checked(int result)
{
    if (LIKELY(result == 0))
        return PAPI_OK;
    if (result == -EBUSY)
        return FAIL(PAPI_ECLOST, "the kernel took the counters away");
    return FAIL(
        PAPI_ESYS,
        "the kernel refused a call on an event's descriptor; the program may have closed it");
}

static int enable(struct tally_counters *counters)
{
    return checked(perf_group_enable(group_of(counters)));
}

static int disable(struct tally_counters *counters)
{
    int result = perf_group_disable(group_of(counters));

    perf_throttles_drain(((struct perf_counters *)counters)->throttles);
    return checked(result);
}

static int read_group(struct tally_counters *counters, struct tally_reading *reading)
{
    int status = checked(perf_group_read(group_of(counters), reading));

    if (UNLIKELY(is_thread_on_one_cpu((struct perf_counters *)counters)) && status == PAPI_OK)
        reading->enabled = reading->running;
    return status;
}

static int read_topdown(struct tally_counters *counters, struct tally_reading *reading)
{
    const struct perf_counters *topdown = (struct perf_counters *)counters;
    struct tally_reading all = {0};
    int status = read_group(counters, &all);

    reading->enabled = all.enabled;
    reading->running = all.running;
    for (int i = 0; i < topdown->topdown_count; i++)
        reading->values[i] = all.values[topdown->topdown_members[i]];
    return status;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    perf_throttles_close(((struct perf_counters *)counters)->throttles, in_forked_child);
    perf_group_close(group_of(counters), in_forked_child);
    free(counters);
}

static perf_page *user_page(struct tally_counters *counters, int member)
{
    return counters->uses_pmu ? group_of(counters)->members[member].page : NULL;
}

/* Page faults and the like change no page. */
static perf_page *guard_page(struct tally_counters *counters, uint32_t *clocks)
{
    const struct perf_counters *own = (struct perf_counters *)counters;
    struct perf_group *group = group_of(counters);
    bool is_steady = own->target.thread && own->named_cpu < 0;

    *clocks = 0;
    for (int i = 0; i < group->size; i++) {
        const struct perf_event_attr *attr = &group->members[i].attr;
        is_steady &= !attr->sample_period && (perf_is_clock(attr) || perf_is_scheduler_event(attr));
        *clocks |= (uint32_t)perf_is_clock(attr) << i;
    }
    return counters->uses_pmu ? NULL : perf_group_map_leader(group, is_steady);
}

static int test_schedule(struct tally_counters *counters)
{
    return !counters->uses_pmu || perf_schedule_test(group_of(counters)) == 0 ? PAPI_OK
                                                                              : PAPI_ECNFLCT;
}

static int resume_period(struct tally_counters *counters, int member, uint64_t done)
{
    (void)done;
    return group_of(counters)->members[member].signals ? PAPI_OK : PAPI_ENOSUPP;
}

static unsigned count_throttles(struct tally_counters *counters)
{
    return perf_throttles_count(((struct perf_counters *)counters)->throttles);
}

static const struct tally_counters_ops perf_ops = {
    .size = sizeof perf_ops,
    .join = join,
    .enable = enable,
    .disable = disable,
    .read = read_group,
    .close = close_group,
    .user_page = user_page,
    .guard_page = guard_page,
    .test_schedule = test_schedule,
    .resume_period = resume_period,
    .count_throttles = count_throttles,
};

static const struct tally_counters_ops topdown_ops = {
    .size = sizeof topdown_ops,
    .join = join,
    .enable = enable,
    .disable = disable,
    .read = read_topdown,
    .close = close_group,
};

struct perf_group *perf_counters_group(struct tally_counters *counters)
{
    return counters->ops == &perf_ops ? group_of(counters) : NULL;
}

static int open_counters(const struct tally_request *request, const struct tally_target *target,
                         struct tally_counters **counters)
{
    struct perf_event_attr attr = attr_for(request, target);
    bool is_topdown = perf_is_topdown(&attr);
    struct perf_counters *opened = malloc(sizeof *opened + (is_topdown ? TALLY_MAX_GROUP_SIZE : 0));

    if (!opened)
        return FAIL_NO_MEMORY();
    opened->base = (struct tally_counters){.ops = is_topdown ? &topdown_ops : &perf_ops,
                                           .uses_pmu = perf_is_on_core(&attr),
                                           .is_indivisible = is_topdown};
    opened->topdown_count = 0;
    opened->throttles = NULL;
    opened->target = *target;
    const struct perf_encoding *encoding = perf_encoding_of(request->event);
    TEXT_COPY(opened->uncore_family, encoding->uncore_family);
    opened->named_cpu = encoding->has_cpu ? encoding->cpu : -1;
    perf_group_init(&opened->group, target->thread ? 0 : target->tid, target->cpu);
    int result = add_member(opened, request, &attr);
    if (result == 0) {
        *counters = &opened->base;
        return PAPI_OK;
    }
    close_group(&opened->base, false);
    if (result == -EACCES && usage_stands_in(request, target))
        return usage_counters_open(request, target, 1U << USAGE_SWITCHES, counters);
    if (encoding->needs_pebs && precise_is_refused(result))
        return precise_explain_lack();
    return perf_explain_refusal(result, &attr, target->cpu >= 0);
}

int perf_counters_open(const struct tally_request *request, const struct tally_target *target,
                       struct tally_counters **counters)
{
    const struct perf_encoding *encoding = perf_encoding_of(request->event);

    if (!request->event->names_cpu)
        return open_counters(request, target, counters);
    struct tally_target narrowed = *target;
    narrowed.cpu = encoding->cpu;
    narrowed.core_type = perf_is_hybrid() ? core_pmu_of_cpu(encoding->cpu) : 0;
    int status = tasks_check_cpu((unsigned)encoding->cpu);
    if (status != PAPI_OK)
        return FAILF(PAPI_EATTR, "%s", error_noted());
    if (perf_is_on_core(&encoding->attr) &&
        (narrowed.core_type < 0 || !encoding_counts_on(encoding, narrowed.core_type)))
        return FAIL(PAPI_ENOEVNT, "that CPU's kind of core has no such event");
    if (perf_is_on_core(&encoding->attr) && target->rotates)
        return FAIL(PAPI_ECNFLCT, "an event with cpu= cannot take part in Tally's rotation");
    return open_counters(request, &narrowed, counters);
}
