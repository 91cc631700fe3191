/* The calls that change a context's state. */
#include "activity.h"
#include "call.h"
#include "events.h"
#include "life_cycle.h"
#include "messages.h"
#include "overflow.h"
#include "programming.h"
#include "watch.h"

#include <limits.h>
#include <unistd.h>

static int conflict(const struct pfm_context *context, const struct pfm_context *other)
{
    if (other->state == UNLOADED || (other->flags & PFM_FL_SHARED))
        return 0;
    if (is_system_wide(context) != is_system_wide(other))
        return -EBUSY;
    if (context->target != other->target)
        return 0;
    return is_system_wide(context) ? -EBUSY : -EEXIST;
}

/* Only the holder of the load lock ever locks two contexts. */
static int check_exclusions(const struct pfm_context *context)
{
    int result = 0;

    if (context->flags & PFM_FL_SHARED)
        return 0;
    for (struct pfm_context *other = pfm2_contexts; other && result == 0; other = other->next) {
        if (other == context)
            continue;
        pfm2_lock(other);
        if (other->inode && !other->is_inherited) {
            pfm2_catch_up(other);
            pfm2_resume(other);
            result = conflict(context, other);
        }
        pfm2_unlock(other);
    }
    return result;
}

static bool needs_end_message(const struct pfm_context *context)
{
    return !context->is_self && !(context->flags & (PFM_FL_SYSTEM_WIDE | PFM_FL_SHARED));
}

static int open_target(struct pfm_context *context)
{
    int result = pfm2_open_anchor(context);

    if (result == -ESRCH && needs_end_message(context) && kill(context->target, 0) == 0)
        return -EBUSY; /* dead, but not yet reaped */
    if (result < 0)
        return result;
    for (struct set *set = context->sets; set; set = set->next)
        pfm2_stage_set(set);
    result = pfm2_commit_sets(context, true);
    return result == 0 && needs_end_message(context) ? pfm2_watch(context) : result;
}

static int load_context(struct pfm_context *context, const struct call *call)
{
    const pfarg_load_t *load = call->argument;

    if (!load)
        return -EFAULT;
    if (context->state != UNLOADED)
        return -EBUSY;
    struct set *first = find_set(context, load->load_set);
    if (!first || (is_system_wide(context) && load->load_pid > INT_MAX))
        return -EINVAL;
    if (!is_system_wide(context) && (load->load_pid == 0 || load->load_pid > INT_MAX))
        return -ESRCH;
    /* The end of an earlier target leaves its events open. */
    pfm2_unload(context);
    context->target = (int)load->load_pid;
    context->is_self = !is_system_wide(context) && context->target == current_tid();
    int result = check_exclusions(context);
    if (result == 0)
        result = open_target(context);
    if (result < 0) {
        pfm2_unload(context);
        return result;
    }
    pfm2_empty_queue(context, call->fd);
    context->state = LOADED;
    context->has_missed_news = false;
    pfm2_activate(context, first);
    return 0;
}

os_err_t pfm_load_context(int fd, pfarg_load_t *load)
{
    pfm2_release_abandoned();
    pthread_mutex_lock(&pfm2_load_lock);
    int result = pfm2_call(&(struct call){.fd = fd, .argument = load}, load_context);
    pthread_mutex_unlock(&pfm2_load_lock);
    return result;
}

static int unload_context(struct pfm_context *context, const struct call *call)
{
    (void)call;
    pfm2_unload(context);
    return 0;
}

os_err_t pfm_unload_context(int fd)
{
    return pfm2_call(&(struct call){.fd = fd}, unload_context);
}

/* A caller that blocks even SIGTERM may well be a signal handler with a full mask. */
static bool may_be_handler(const struct call *call)
{
    return sigismember(&call->callers_mask, SIGTERM) == 1;
}

static int start_context(struct pfm_context *context, const struct call *call)
{
    const pfarg_start_t *start = call->argument;
    struct set *set = start ? find_set(context, start->start_set) : context->active;

    if (context->state == UNLOADED || !set)
        return -EINVAL;
    int result = context->is_started ? 0 : pfm2_review_carrier(context, !may_be_handler(call));
    if (result < 0)
        return result;
    if (set != context->active)
        pfm2_switch_to(context, set);
    context->is_started = true;
    return 0;
}

os_err_t pfm_start(int fd, pfarg_start_t *start)
{
    return pfm2_call(&(struct call){.fd = fd, .argument = start}, start_context);
}

static int stop_context(struct pfm_context *context, const struct call *call)
{
    (void)call;
    if (context->state == UNLOADED)
        return -EINVAL;
    int result = pfm2_pause(context);
    if (result == 0 && context->has_missed_news)
        result = -EBUSY;
    context->is_started = context->has_missed_news = false;
    return result;
}

os_err_t pfm_stop(int fd)
{
    return pfm2_call(&(struct call){.fd = fd}, stop_context);
}

static int restart_context(struct pfm_context *context, const struct call *call)
{
    const struct pfm_smpl_fmt *format = context->buffer.format;
    uint32_t control = PFM_OVFL_CTRL_RESET;
    int result = 0;

    if (context->state == UNLOADED || context->restarts_owed == 0)
        return -EBUSY;
    pfm2_review_carrier(context, false);
    pfm2_settle(context);
    context->restarts_owed--;
    pfm2_review_queue(context, call->fd);
    if (format && format->fmt_restart) {
        control = 0;
        result = format->fmt_restart(context->state == LOADED, &control, context->buffer.memory);
    }
    if (result < 0)
        return result;
    if (control & PFM_OVFL_CTRL_RESET)
        pfm2_reset_pmds(context, context->active, LONG_RESET);
    if (control & PFM_OVFL_CTRL_MASK)
        pfm2_pause(context);
    context->state = control & PFM_OVFL_CTRL_MASK ? MASKED : LOADED;
    if (!context->counting)
        pfm2_switch_if_due(context);
    return 0;
}

os_err_t pfm_restart(int fd)
{
    return pfm2_call(&(struct call){.fd = fd}, restart_context);
}
