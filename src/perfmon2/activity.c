#include "perfmon2/activity.h"

#include "perfmon2/messages.h"
#include "perfmon2/overflow.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

static int take_reading(struct pfm_context *context, struct set *set)
{
    struct reading now = {0};
    int result = perf_group_read(&set->events.group, &now);
    bool is_read = result == 0;
    bool is_lost = !is_read || (!context->is_frozen && has_lost_time(set, &now));

    for (int member = 0; member < set->events.group.size; member++) {
        int index = set->events.pmd_of[member];
        if (index >= 0 && is_lost)
            set->lost |= BIT(index);
        if (index >= 0 && is_read && context->is_frozen)
            set->pmds[index].base -= now.values[member] - set->last.values[member];
    }
    if (is_read && context->is_frozen)
        set->duration_base -= now.enabled - set->last.enabled;
    if (is_read)
        set->last = now;
    /* The kernel's periods went on while the PMDs stood still. */
    if (context->is_frozen)
        set->to_arm |= set->used;
    context->is_frozen = false;
    return result == -EBUSY ? 0 : result;
}

int pfm2_pause(struct pfm_context *context)
{
    struct set *set = context->counting;

    if (!set)
        return 0;
    perf_group_disable(&set->events.group);
    pfm2_handle_samples(context);
    int result = take_reading(context, set);
    context->counting = NULL;
    pfm2_switch_if_due(context);
    return result;
}

/* Some PMUs take no very short period. The last one then stays, and the overflow comes late. */
static int give_period(const struct set *set, int member, uint64_t period)
{
    long result = arch_syscall(SYS_ioctl, set->events.group.members[member].fd,
                               PERF_EVENT_IOC_PERIOD, (long)&period);

    return result == -EINVAL ? 0 : (int)result;
}

/* Only while the group is disabled: a running software event would overflow at once. */
static int arm(struct set *set)
{
    while (set->to_arm) {
        struct pmd *pmd = &set->pmds[take_register(&set->to_arm)];
        uint64_t period = period_of(pmd_value(pmd, &set->last));
        if (!has_period(pmd))
            continue;
        if (period == NEVER)
            period = pmd->least_period;
        /* What is left of a period is shorter than the whole, but ends in an overflow too. */
        if (period < pmd->least_period)
            pmd->least_period = period;
        int result = give_period(set, pmd->member, pmd->kernel_period = period);
        if (result < 0)
            return result;
    }
    bool arms_timer = set->must_arm_timer && set->events.timer >= 0;
    set->must_arm_timer = false;
    return arms_timer
               ? give_period(set, set->events.timer, set->timeout < NEVER ? set->timeout : NEVER)
               : 0;
}

static COLD int stay_stopped(struct pfm_context *context, struct set *set, int error)
{
    context->counting = NULL;
    context->is_started = false;
    set->lost |= set->used;
    set->to_arm |= set->used;
    set->must_arm_timer = true;
    return error;
}

int pfm2_resume(struct pfm_context *context)
{
    struct set *set = context->active;

    if (context->counting || context->state != LOADED || !context->is_started ||
        set->events.group.size == 0)
        return 0;
    int result = arm(set);
    context->counting = set;
    if (LIKELY(result == 0))
        result = perf_group_enable(&set->events.group);
    return LIKELY(result == 0) ? 0 : stay_stopped(context, set, result);
}

void pfm2_activate(struct pfm_context *context, struct set *set)
{
    context->active = set;
    context->is_switch_due = false;
    set->runs++;
    set->slice_start = set_duration(set, &set->last);
    set->must_arm_timer = true;
    for (uint64_t rest = set->used; rest;) {
        struct pmd *pmd = &set->pmds[take_register(&rest)];
        pmd->switches_left = pmd->switch_count;
    }
    pfm2_reset_pmds(context, set, SHORT_RESET);
}

void pfm2_switch_if_due(struct pfm_context *context)
{
    if (context->is_switch_due && context->state == LOADED)
        pfm2_activate(context, context->active->next ? context->active->next : context->sets);
}

void pfm2_detach(struct pfm_context *context)
{
    pfm2_pause(context);
    context->state = UNLOADED;
    context->is_started = context->is_switch_due = false;
    context->restarts_owed = 0;
    context->signalled_tid = 0;
}

static bool has_target_ended(const struct pfm_context *context)
{
    struct pollfd anchor = {.fd = context->anchor.leader};

    if (is_system_wide(context) || (context->is_self && context->target == gettid()))
        return false;
    /* With no ring, an event always looks hung up. */
    if (context->ring.control)
        return poll(&anchor, 1, 0) > 0 && (anchor.revents & POLLHUP);
    return kill(context->target, 0) != 0 && errno == ESRCH;
}

void pfm2_catch_up(struct pfm_context *context)
{
    if (context->state == UNLOADED)
        return;
    if (has_target_ended(context)) {
        pfm2_detach(context);
        if (!context->is_self)
            pfm2_notify(context, &(pfarg_msg_t){.pfm_ovfl_msg.msg_type = PFM_MSG_END});
    } else if (context->counting) {
        /* A target on another CPU runs on meanwhile, so it is paused only if it must be. */
        pfm2_handle_samples(context);
        if (context->is_frozen || context->is_switch_due || context->counting->to_arm)
            pfm2_pause(context);
    }
}
