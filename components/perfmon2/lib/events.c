#include "events.h"

#include "perf/encoding.h"
#include "perf/schedule.h"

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
    case EBADF:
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
        perf_group_init(group, context->target == current_tid() ? 0 : context->target, -1);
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

/*
 * A member of a joint group that counts the same for another set, or -1. Sharing it saves a
 * counter. And the kernel reads a running target's software events one after another, so two of
 * them would not agree on the moment of a switch.
 */
static int find_spare(const struct events *events, const struct perf_event_attr *attr)
{
    for (int member = 0; member < events->group.size; member++) {
        const struct perf_event_attr *other = &events->group.members[member].attr;
        if (events->pmd_of[member] < 0 &&
            memcmp((const char *)other, (const char *)attr, sizeof *attr) == 0)
            return member;
    }
    return -1;
}

/* A PMD of -1 stands for the timer, which comes last. */
static int add_event(struct events *events, struct perf_event_attr attr, int pmd)
{
    struct perf_group *group = &events->group;

    attr = with_clock(attr);
    attr.sample_period = NEVER;
    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_READ;
    attr.wakeup_events = 1;
    int member = find_spare(events, &attr);
    int result = member < 0 ? perf_schedule_add(group, &attr, false) : 0;
    if (result == -EOPNOTSUPP) {
        /* A PMU with no interrupt can still count. */
        attr.sample_period = 0;
        result = perf_schedule_add(group, &attr, false);
    }
    if (result < 0)
        return pfm2_refusal(result);
    member = member < 0 ? group->size - 1 : member;
    events->pmd_of[member] = pmd;
    if (pmd < 0)
        events->timer = member;
    return 0;
}

/* A thread's timer keeps to user mode: that needs no privilege, and interrupts no system call. */
static int add_timer(const struct pfm_context *context, struct events *events)
{
    struct perf_event_attr attr = perf_user_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);

    if (is_system_wide(context))
        attr =
            (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK};
    return add_event(events, attr, -1);
}

static void init_events(struct events *events, const struct perf_group *group)
{
    *events = (struct events){.group = *group, .timer = -1};
    for (int member = 0; member < TALLY_MAX_GROUP_SIZE; member++)
        events->pmd_of[member] = -1;
}

/* Appends to the group, which becomes that of the staged events. */
static int stage_in(const struct pfm_context *context, struct set *set,
                    const struct perf_group *group)
{
    struct events *events = &set->staged_events;
    int result = 0;

    init_events(events, group);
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

int pfm2_stage_events(const struct pfm_context *context, struct set *set)
{
    struct perf_group group;

    init_group(context, &group);
    return stage_in(context, set, &group);
}

bool pfm2_stage_joint_events(const struct pfm_context *context)
{
    struct perf_group group;
    int result = 0;

    init_group(context, &group);
    for (struct set *set = context->sets; set && result == 0; set = set->next) {
        result = stage_in(context, set, &group);
        group = set->staged_events.group;
    }
    if (result < 0)
        perf_group_close(&group, false);
    for (struct set *set = context->sets; set; set = set->next) {
        set->staged_events.group = group;
        set->staged_events.is_joint = result == 0;
        set->staged_events.is_copy = result == 0 && set != context->sets;
    }
    return result == 0;
}

static void close_group(struct events *events)
{
    if (events->is_copy)
        perf_group_init(&events->group, 0, -1);
    perf_group_close(&events->group, false);
    events->timer = -1;
    events->is_connected = events->is_joint = events->is_copy = false;
}

void pfm2_close_events(struct set *set)
{
    for (int i = 0; i < REGISTER_COUNT; i++) {
        set->pmds[i].base = pmd_value(&set->pmds[i], &set->last);
        set->pmds[i].member = -1;
    }
    set->duration_base = set_duration(set, &set->last);
    set->last = (struct tally_reading){0};
    close_group(&set->events);
}

/* A reader that has just checked the leader's number must not find some other file there. */
static void keep_leaders_number(struct perf_group *old, struct perf_group *new)
{
    if (old->size == 0 || new->size == 0 || !perf_fd_is(old->leader, old->members[0].id) ||
        !perf_fd_is(new->leader, new->members[0].id) ||
        dup3(new->leader, old->leader, O_CLOEXEC) < 0)
        return;
    /* The new leader is open twice now, and the old group's end closes its first number. */
    old->members[0] = new->members[0];
    new->members[0].fd = old->leader;
}

static void show_to_readers(struct set *set)
{
    struct perf_group *group = &set->events.group;

    if (group->size == 0)
        return;
    group->leader = group->members[0].fd;
    set->readers_leader = group->members[0];
    set->readers_group = (struct perf_group){
        .leader = group->leader, .size = group->size, .members = &set->readers_leader};
}

void pfm2_adopt_events(struct set *set)
{
    if (!set->events.is_copy && !set->staged_events.is_copy)
        keep_leaders_number(&set->events.group, &set->staged_events.group);
    pfm2_close_events(set);
    set->events = set->staged_events;
    perf_group_init(&set->staged_events.group, 0, -1);
    show_to_readers(set);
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
    close_group(&set->staged_events);
}
