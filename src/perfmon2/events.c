#include "perfmon2/events.h"

#include "perf/encoding.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

int pfm2_refusal(int error)
{
    switch (-error) {
    case 0:
    case ESRCH:
    case EMFILE:
    case ENOMEM:
    case ENOSPC:
    case EBUSY:
        return error;
    case EACCES:
    case EPERM:
    case ENOSYS:
        return -EPERM;
    case ENFILE:
        return -EMFILE;
    case E2BIG:
        return -ENOSPC;
    default:
        return -EINVAL;
    }
}

static void init_group(const struct pfm_context *context, struct perf_group *group)
{
    if (is_system_wide(context))
        perf_group_init(group, -1, context->target);
    else
        perf_group_init(group, context->target == gettid() ? 0 : context->target, -1);
}

/* Events that share a ring must agree on the clock. */
static struct perf_event_attr with_clock(struct perf_event_attr attr)
{
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    return attr;
}

int pfm2_open_anchor(struct pfm_context *context)
{
    struct perf_event_attr attr =
        with_clock(perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY));

    init_group(context, &context->anchor);
    return pfm2_refusal(perf_group_add(&context->anchor, &attr, false));
}

static int add_event(struct events *events, struct perf_event_attr attr, int pmd)
{
    struct perf_group *group = &events->group;

    attr = with_clock(attr);
    attr.sample_period = NEVER;
    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_READ;
    attr.wakeup_events = 1;
    bool has_room = perf_is_software(&attr) || perf_group_has_room(group, &attr);
    int result = has_room ? perf_group_add(group, &attr, false) : -EINVAL;
    if (result == -EOPNOTSUPP) {
        /* A PMU with no interrupt can still count. */
        attr.sample_period = 0;
        result = perf_group_add(group, &attr, false);
    }
    if (result == -EINVAL && group->size > 0 && perf_try_open(&attr, group->tid, group->cpu) == 0)
        return -ENOSPC;
    if (result == 0)
        events->pmd_of[group->size - 1] = pmd;
    return pfm2_refusal(result);
}

/* A thread's timer keeps to user mode: that needs no privilege, and interrupts no system call. */
static int add_timer(const struct pfm_context *context, struct events *events)
{
    struct perf_event_attr attr = perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);

    if (is_system_wide(context))
        attr =
            (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK};
    events->timer = events->group.size;
    return add_event(events, attr, -1);
}

int pfm2_stage_events(const struct pfm_context *context, struct set *set)
{
    struct events *events = &set->staged_events;
    int result = 0;

    *events = (struct events){.timer = -1};
    init_group(context, &events->group);
    for (uint64_t rest = context->registers.pmds; rest && result == 0;) {
        struct perf_event_attr attr;
        int pmd = take_register(&rest);
        result = pfm2_event_of(&context->registers, set->staged_pmcs, pmd, &attr);
        if (result > 0)
            result = add_event(events, attr, pmd);
    }
    if (result == 0 && (set->flags & PFM_SETFL_TIME_SWITCH))
        result = add_timer(context, events);
    return result;
}

void pfm2_close_events(struct set *set)
{
    for (int i = 0; i < REGISTER_COUNT; i++) {
        set->pmds[i].base = pmd_value(&set->pmds[i], &set->last);
        set->pmds[i].member = -1;
    }
    set->duration_base = set_duration(set, &set->last);
    set->last = (struct reading){0};
    perf_group_close(&set->events.group, false);
    set->events.timer = -1;
    set->events.is_connected = false;
}

/* A reader that has just fetched the leader's number must not find some other file there. */
static void keep_leaders_number(struct perf_group *old, struct perf_group *new)
{
    if (old->size == 0 || new->size == 0 || dup3(new->leader, old->leader, O_CLOEXEC) < 0)
        return;
    old->members[0].fd = new->leader;
    new->leader = new->members[0].fd = old->leader;
}

void pfm2_adopt_events(struct set *set)
{
    keep_leaders_number(&set->events.group, &set->staged_events.group);
    pfm2_close_events(set);
    set->events = set->staged_events;
    perf_group_init(&set->staged_events.group, 0, -1);
    for (int member = 0; member < set->events.group.size; member++) {
        int index = set->events.pmd_of[member];
        if (index < 0)
            continue;
        struct pmd *pmd = &set->pmds[index];
        pmd->member = member;
        pmd->kernel_period = NEVER;
        /* One that has just wrapped unnoticed keeps its period, and so overflows late. */
        if (period_of(pmd->base) != NEVER)
            pmd->least_period = period_of(pmd->base);
        set->to_arm |= BIT(index);
    }
    set->must_arm_timer = true;
}

void pfm2_discard_staged_events(struct set *set)
{
    perf_group_close(&set->staged_events.group, false);
}
