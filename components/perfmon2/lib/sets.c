/* The calls on event sets. */
#include "activity.h"
#include "call.h"
#include "life_cycle.h"

#include <stdlib.h>
#include <time.h>

/* Where the set is in the list, or would be. */
static struct set **link_of(struct pfm_context *context, uint16_t id)
{
    struct set **link = &context->sets;

    while (*link && (*link)->id < id)
        link = &(*link)->next;
    return link;
}

static struct set *add_set(struct pfm_context *context, uint16_t id)
{
    struct set **link = link_of(context, id);
    struct set *set = context->spare_sets ? context->spare_sets : malloc(sizeof *set);

    if (!set)
        return NULL;
    if (set == context->spare_sets)
        context->spare_sets = set->next;
    *set = (struct set){
        .next = *link, .id = id, .events.timer = -1, .readers_group.members = &set->readers_leader};
    for (int i = 0; i < REGISTER_COUNT; i++)
        set->pmds[i] = (struct pmd){.member = -1, .least_period = NEVER};
    atomic_thread_fence(memory_order_release);
    return *link = set;
}

struct set *pfm2_renew_set(struct pfm_context *context, uint16_t id)
{
    struct set *set = find_set(context, id);

    if (!set)
        return add_set(context, id);
    memset(set->pmcs, 0, sizeof set->pmcs);
    context->gap = 0;
    set->runs = set->duration_base = set->slice_start = 0;
    return set;
}

static bool is_valid(const pfarg_setdesc_t *request)
{
    struct timespec resolution;

    if (request->set_flags != PFM_SETFL_TIME_SWITCH)
        return request->set_flags == 0 || request->set_flags == PFM_SETFL_OVFL_SWITCH;
    if (clock_getres(CLOCK_MONOTONIC, &resolution) != 0 || resolution.tv_nsec <= 0)
        resolution.tv_nsec = 1;
    return request->set_timeout != 0 && request->set_timeout % (uint64_t)resolution.tv_nsec == 0;
}

/* The end of a target leaves its events open. */
static int require_unloaded(struct pfm_context *context)
{
    if (context->state != UNLOADED)
        return -EBUSY;
    pfm2_unload(context);
    return 0;
}

static int create_sets(struct pfm_context *context, const struct call *call)
{
    const pfarg_setdesc_t *requests = call->argument;
    int result = require_unloaded(context);

    for (int i = 0; i < call->count && result == 0; i++) {
        if (!is_valid(&requests[i]))
            return -EINVAL;
        struct set *set = pfm2_renew_set(context, requests[i].set_id);
        if (!set)
            return -ENOMEM;
        set->flags = requests[i].set_flags;
        set->timeout = set->flags & PFM_SETFL_TIME_SWITCH ? requests[i].set_timeout : 0;
    }
    return result;
}

os_err_t pfm_create_evtsets(int fd, pfarg_setdesc_t *sets, int count)
{
    return pfm2_call(VECTOR_CALL(fd, sets, count), create_sets);
}

static int delete_sets(struct pfm_context *context, const struct call *call)
{
    const pfarg_setdesc_t *requests = call->argument;
    int result = require_unloaded(context);

    for (int i = 0; i < call->count && result == 0; i++) {
        struct set **link = link_of(context, requests[i].set_id), *set = *link;
        if (!set || set->id != requests[i].set_id)
            return -EINVAL;
        *link = set->next;
        set->next = context->spare_sets;
        context->spare_sets = set;
        context->active = context->sets;
    }
    return result;
}

os_err_t pfm_delete_evtsets(int fd, pfarg_setdesc_t *sets, int count)
{
    return pfm2_call(VECTOR_CALL(fd, sets, count), delete_sets);
}

static void describe(const struct pfm_context *context, const struct set *set,
                     pfarg_setinfo_t *info)
{
    struct tally_reading now = {0};

    if (set != context->counting || perf_group_read(&set->events.group, &now) < 0)
        now = set->last;
    info->set_flags = set->flags;
    info->set_runs = set->runs;
    PFM_SETINFO_GAP(info) = pfm2_gap(context);
    info->set_act_duration = set_duration(set, &now);
    uint64_t spent = set == context->active ? info->set_act_duration - set->slice_start : 0;
    info->set_timeout = spent < set->timeout ? set->timeout - spent : 0;
    pfm2_unpack_vector(set->overflowed, info->set_ovfl_pmds);
    pfm2_unpack_vector(context->registers.pmcs, info->set_avail_pmcs);
    pfm2_unpack_vector(context->registers.pmds, info->set_avail_pmds);
}

static int describe_sets(struct pfm_context *context, const struct call *call)
{
    pfarg_setinfo_t *infos = call->argument;

    for (int i = 0; i < call->count; i++) {
        const struct set *set = find_set(context, infos[i].set_id);
        if (!set)
            return -EINVAL;
        describe(context, set, &infos[i]);
    }
    return 0;
}

os_err_t pfm_getinfo_evtsets(int fd, pfarg_setinfo_t *sets, int count)
{
    return pfm2_call(VECTOR_CALL(fd, sets, count), describe_sets);
}
