#include "activity.h"

#include "messages.h"
#include "overflow.h"
#include "periods.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* Moves the set on to this reading, without what the kernel counted since its last. */
static void skip_to(struct set *set, const struct tally_reading *now)
{
    for (int member = 0; member < set->events.group.size; member++)
        if (set->events.pmd_of[member] >= 0)
            set->pmds[set->events.pmd_of[member]].base -=
                now->values[member] - set->last.values[member];
    set->duration_base -= now->enabled - set->last.enabled;
    set->last = *now;
}

static void mark_lost(struct set *set)
{
    for (int member = 0; member < set->events.group.size; member++)
        if (set->events.pmd_of[member] >= 0)
            set->lost |= BIT(set->events.pmd_of[member]);
}

static void advance_to(struct set *set, const struct tally_reading *now)
{
    if (has_lost_time(set, now))
        mark_lost(set);
    set->last = *now;
}

/* The set's group is disabled, and its records have been handled. */
static int take_reading(struct pfm_context *context, struct set *set)
{
    struct tally_reading now = {0};
    int result = perf_group_read(&set->events.group, &now);

    /* Masked time belongs to no set, but is no gap. */
    if (result == 0 && set->is_frozen)
        context->gap_origin += now.enabled - set->last.enabled;
    if (result < 0)
        mark_lost(set);
    else if (set->is_frozen)
        skip_to(set, &now);
    else
        advance_to(set, &now);
    /* The kernel's periods went on while the PMDs stood still. */
    if (set->is_frozen)
        set->to_arm |= set->used;
    set->is_frozen = false;
    return result == -EBUSY ? 0 : result;
}

static uint64_t anchor_time(const struct pfm_context *context)
{
    struct tally_reading now = {0};

    perf_group_read(&context->anchor, &now);
    return now.enabled;
}

/*
 * The anchor's time less that of all sets: it grows only while none of them counts. The two cannot
 * be read at once, so it tries again if the target ran for long in between.
 */
static uint64_t time_without_set(const struct pfm_context *context)
{
    enum { ATTEMPTS = 4, CLOSE_NS = 100000 };
    uint64_t result = 0, spread = UINT64_MAX;

    for (int attempt = 0; attempt < ATTEMPTS && spread > CLOSE_NS; attempt++) {
        uint64_t before = anchor_time(context), claimed = 0;
        struct tally_reading now = {0};
        for (const struct set *set = context->sets; set; set = set->next) {
            bool is_read =
                set == context->counting && perf_group_read(&set->events.group, &now) == 0;
            claimed += set_duration(set, is_read ? &now : &set->last);
        }
        spread = anchor_time(context) - before;
        result = before + spread / 2 - claimed;
    }
    return result;
}

uint64_t pfm2_gap(const struct pfm_context *context)
{
    int64_t recent =
        context->measures_gap ? (int64_t)(time_without_set(context) - context->gap_origin) : 0;

    return context->gap + (recent > 0 ? (uint64_t)recent : 0);
}

static void begin_gap_measurement(struct pfm_context *context)
{
    if (context->measures_gap || perf_group_enable(&context->anchor) < 0)
        return;
    context->gap_origin = time_without_set(context);
    context->measures_gap = true;
}

static void end_gap_measurement(struct pfm_context *context)
{
    if (!context->measures_gap)
        return;
    context->gap = pfm2_gap(context);
    context->measures_gap = false;
    perf_group_disable(&context->anchor);
}

static int halt(struct pfm_context *context)
{
    struct set *set = context->counting;

    perf_group_disable(&set->events.group);
    pfm2_handle_samples(context);
    int result = take_reading(context, set);
    context->counting = NULL;
    pfm2_switch_if_due(context);
    return result;
}

int pfm2_pause(struct pfm_context *context)
{
    end_gap_measurement(context);
    return context->counting ? halt(context) : 0;
}

void pfm2_interrupt(struct pfm_context *context)
{
    if (!context->counting)
        return;
    if (!is_called_by_target(context))
        begin_gap_measurement(context);
    halt(context);
}

static COLD int stay_stopped(struct pfm_context *context, struct set *set, int error)
{
    pfm2_pause(context);
    context->is_started = false;
    set->lost |= set->used;
    set->to_arm |= set->used;
    set->must_arm_timer = true;
    return error;
}

static bool may_leave_gaps(const struct pfm_context *context)
{
    return context->watcher == BY_THREAD && context->sets->next &&
           !context->active->events.is_joint;
}

static int enable(struct pfm_context *context, struct set *set)
{
    int result = pfm2_arm(set);

    if (result < 0)
        return result;
    context->counting = set;
    result = perf_group_enable(&set->events.group);
    if (may_leave_gaps(context))
        begin_gap_measurement(context);
    else
        end_gap_measurement(context);
    return result;
}

int pfm2_resume(struct pfm_context *context)
{
    struct set *set = context->active;

    if (context->state != LOADED || !context->is_started || set->events.group.size == 0)
        return context->measures_gap ? pfm2_pause(context) : 0;
    if (context->counting && !set->to_arm && !set->must_arm_timer)
        return 0;
    int result = context->counting ? pfm2_steer(set) : enable(context, set);
    return LIKELY(result == 0) ? 0 : stay_stopped(context, set, result);
}

void pfm2_activate(struct pfm_context *context, struct set *set)
{
    struct set *former = context->active;

    if (set->events.is_joint && former && former != set) {
        pfm2_silence(former);
        skip_to(set, &former->last);
    }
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

static struct set *next_set(const struct pfm_context *context)
{
    return context->active->next ? context->active->next : context->sets;
}

void pfm2_switch_if_due(struct pfm_context *context)
{
    if (context->is_switch_due && context->state == LOADED)
        pfm2_activate(context, next_set(context));
}

/*
 * Brings the counting set up to date with no pause, unless an overflow has masked it. The reading
 * comes first, so that no record from before it is left in the ring.
 */
static void look_in_passing(struct pfm_context *context)
{
    struct set *set = context->counting;
    struct tally_reading now = {0};
    int result = perf_group_read(&set->events.group, &now);

    pfm2_handle_samples(context);
    if (result < 0 || set->is_frozen)
        pfm2_pause(context);
    else if (now.enabled > set->last.enabled)
        advance_to(set, &now);
}

/* All that can be done before or after is, so that only one system call lies between the groups. */
static void change_groups(struct pfm_context *context, struct set *next)
{
    struct set *former = context->counting;

    pfm2_activate(context, next);
    int result = pfm2_arm(next);
    perf_group_disable(&former->events.group);
    if (result == 0)
        result = perf_group_enable(&next->events.group);
    context->counting = next;
    context->leaving = former;
    pfm2_handle_samples(context);
    context->leaving = NULL;
    next->is_frozen |= former->is_frozen;
    take_reading(context, former);
    if (result < 0)
        stay_stopped(context, next, result);
    else if (next->is_frozen)
        pfm2_pause(context);
}

/* The counting set is up to date. */
static void hand_over(struct pfm_context *context, struct set *next)
{
    if (next == context->counting || next->events.is_joint) {
        pfm2_activate(context, next);
        context->counting = next;
    } else if (next->events.group.size) {
        change_groups(context, next);
    } else {
        context->is_switch_due = false;
        pfm2_pause(context);
        pfm2_activate(context, next);
    }
}

void pfm2_settle(struct pfm_context *context)
{
    if (context->counting && is_called_by_target(context))
        pfm2_pause(context);
    if (context->counting)
        look_in_passing(context);
    if (context->counting && context->is_switch_due)
        hand_over(context, next_set(context));
}

void pfm2_switch_to(struct pfm_context *context, struct set *set)
{
    pfm2_settle(context);
    if (context->counting)
        hand_over(context, set);
    else
        pfm2_activate(context, set);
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
    if (is_system_wide(context) || is_called_by_target(context))
        return false;
    /* With no ring, an event always looks hung up. */
    struct pollfd anchor = {.fd = context->ring.control ? anchor_fd(context) : -1};
    if (anchor.fd >= 0)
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
        pfm2_handle_samples(context);
        if (context->counting->is_frozen || context->is_switch_due ||
            (context->counting->to_arm && is_called_by_target(context)))
            pfm2_settle(context);
    }
}
