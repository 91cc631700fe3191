#include "programming.h"

#include "activity.h"
#include "call.h"
#include "events.h"
#include "watch.h"

void pfm2_stage_set(struct set *set)
{
    if (!set->is_staged)
        memcpy(set->staged_pmcs, set->pmcs, sizeof set->pmcs);
    set->is_staged = true;
}

static int prepare_period(struct pfm_context *context, struct events *events, int member)
{
    if (events->group.members[member].attr.sample_period == 0)
        return -EINVAL;
    return pfm2_watch_events(context, events);
}

static bool may_overflow(uint64_t value, uint64_t short_reset, uint64_t long_reset)
{
    return period_of(value) != NEVER || period_of(short_reset) != NEVER ||
           period_of(long_reset) != NEVER;
}

static int prepare_periods(struct pfm_context *context, struct set *set)
{
    struct events *events = &set->staged_events;
    int result = events->timer < 0 ? 0 : prepare_period(context, events, events->timer);

    for (int member = 0; result == 0 && member < events->group.size; member++) {
        const struct pmd *pmd =
            events->pmd_of[member] < 0 ? NULL : &set->pmds[events->pmd_of[member]];
        if (pmd && may_overflow(pmd->last_reset, pmd->short_reset, pmd->long_reset))
            result = prepare_period(context, events, member);
    }
    return result;
}

static bool has_staged_set(const struct pfm_context *context)
{
    const struct set *set = context->sets;

    while (set && !set->is_staged)
        set = set->next;
    return set;
}

static bool switches_by_itself(const struct pfm_context *context)
{
    const struct set *set = context->sets;

    while (set && !set->flags)
        set = set->next;
    return set && context->sets->next;
}

static int open_staged(struct pfm_context *context)
{
    bool switches = switches_by_itself(context);
    int result = switches ? pfm2_watch(context) : 0;
    bool is_joint = switches && context->watcher == BY_THREAD;

    for (struct set *set = context->sets; set && is_joint; set = set->next)
        pfm2_stage_set(set);
    is_joint = is_joint && pfm2_stage_joint_events(context);
    for (struct set *set = context->sets; set && result == 0; set = set->next) {
        if (set->is_staged && !is_joint)
            result = pfm2_stage_events(context, set);
        if (set->is_staged && result == 0)
            result = prepare_periods(context, set);
    }
    return result;
}

int pfm2_commit_sets(struct pfm_context *context, bool opens_events)
{
    if (!has_staged_set(context))
        return 0;
    int result = opens_events ? open_staged(context) : 0;
    if (result == 0)
        pfm2_interrupt(context);
    for (struct set *set = context->sets; set; set = set->next) {
        if (set->is_staged && result == 0) {
            memcpy(set->pmcs, set->staged_pmcs, sizeof set->pmcs);
            if (opens_events)
                pfm2_adopt_events(set);
        }
        pfm2_discard_staged_events(set);
        set->is_staged = false;
    }
    return result;
}

static int stage_pmc(const struct pfm_context *context, const pfarg_pmc_t *request)
{
    struct set *set = find_set(context, request->reg_set);
    int index = register_index(request->reg_num, context->registers.pmcs);

    if (!set || index < 0 || request->reg_flags)
        return -EINVAL;
    if (set->is_staged || set->pmcs[index] != request->reg_value) {
        pfm2_stage_set(set);
        set->staged_pmcs[index] = request->reg_value;
    }
    return 0;
}

static int write_pmcs(struct pfm_context *context, const struct call *call)
{
    const pfarg_pmc_t *requests = call->argument;
    int result = 0;

    for (int i = 0; i < call->count && result == 0; i++)
        result = stage_pmc(context, &requests[i]);
    int refusal = pfm2_commit_sets(context, context->state != UNLOADED);
    return refusal < 0 ? refusal : result;
}

os_err_t pfm_write_pmcs(int fd, pfarg_pmc_t *pmcs, int count)
{
    return pfm2_call(VECTOR_CALL(fd, pmcs, count), write_pmcs);
}

static int write_pmd(struct pfm_context *context, const pfarg_pmd_t *request)
{
    struct set *set = find_set(context, request->reg_set);
    uint64_t present = context->registers.pmds, reset_pmds, sampled_pmds;
    int index = register_index(request->reg_num, present);

    if (!set || index < 0 ||
        (request->reg_flags & ~(uint32_t)(PFM_REGFL_OVFL_NOTIFY | PFM_REGFL_RANDOM)) ||
        !pfm2_pack_vector(request->reg_reset_pmds, present, &reset_pmds) ||
        !pfm2_pack_vector(request->reg_smpl_pmds, present, &sampled_pmds))
        return -EINVAL;
    struct pmd *pmd = &set->pmds[index];
    if (set == context->counting)
        pfm2_settle(context);
    if (context->state != UNLOADED && pmd->member >= 0 &&
        may_overflow(request->reg_value, request->reg_short_reset, request->reg_long_reset)) {
        int result = prepare_period(context, &set->events, pmd->member);
        if (result < 0)
            return result;
    }
    set_pmd(set, index, request->reg_value);
    pmd->flags = request->reg_flags;
    pmd->long_reset = request->reg_long_reset;
    pmd->short_reset = request->reg_short_reset;
    pmd->random_mask = request->reg_random_mask;
    pmd->switches_left = pmd->switch_count = request->reg_ovfl_switch_cnt;
    pmd->event_id = request->reg_smpl_eventid;
    pmd->reset_pmds = reset_pmds;
    pmd->sampled_pmds = sampled_pmds;
    set->used |= BIT(index) | reset_pmds | sampled_pmds;
    set->overflowed &= ~BIT(index);
    return 0;
}

static int write_pmds(struct pfm_context *context, const struct call *call)
{
    const pfarg_pmd_t *requests = call->argument;
    int result = 0;

    for (int i = 0; i < call->count && result == 0; i++)
        result = write_pmd(context, &requests[i]);
    return result;
}

os_err_t pfm_write_pmds(int fd, pfarg_pmd_t *pmds, int count)
{
    return pfm2_call(VECTOR_CALL(fd, pmds, count), write_pmds);
}
