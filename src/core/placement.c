#include "core/placement.h"

#include "component/spread.h"
#include "core/sampling.h"
#include "core/scope.h"

#include <stdlib.h>

static struct place append_member(struct eventset *set, int index, const struct native *native)
{
    struct group *group = &set->groups[index];
    struct counters *counters = group->counters;
    perf_page *page =
        counters->ops->user_page ? counters->ops->user_page(counters, group->size) : NULL;

    group->has_pages = page && !set->rotates && (group->has_pages || group->size == 0);
    group->pages[group->size] = page;
    group->members[group->size] = native;
    group->last = group->size;
    for (int later = index + 1; later < set->group_count; later++)
        set->groups[later].first++;
    set->member_count++;
    return (struct place){(uint16_t)index, (uint16_t)group->size++};
}

static int open_group(struct eventset *set, int component, const struct request *request)
{
    struct group *groups = realloc(set->groups, (size_t)(set->group_count + 1) * sizeof *groups);
    struct counters *counters;

    if (!groups)
        return FAIL_NO_MEMORY();
    set->groups = groups;
    struct targets targets = {set->targets.each,
                              component_at(component)->ignores_targets ? 1 : set->targets.count};
    int status = scope_check(&set->options, component);
    if (status == PAPI_OK)
        status =
            spread_open(component_at(component)->open, request, &targets, SIDE_BY_SIDE, &counters);
    if (status == PAPI_OK)
        groups[set->group_count++] = (struct group){
            .counters = counters, .first = set->member_count, .component = component};
    return status;
}

static bool find_member(const struct eventset *set, const struct native *native,
                        struct place *place)
{
    for (int i = 0; i < set->group_count; i++)
        for (int member = 0; member < set->groups[i].size; member++)
            if (set->groups[i].members[member] == native) {
                *place = (struct place){(uint16_t)i, (uint16_t)member};
                return true;
            }
    return false;
}

/*
 * The terms of a formula must count at the same times. Otherwise the kernel multiplexes best with
 * one event to a group, and rotation with full groups, less a counter for the NMI watchdog.
 */
static bool may_join(const struct eventset *set, int index, const struct entry *entry, int term)
{
    const struct group *group = &set->groups[index];

    if (group->component != entry->definition.terms[term]->component ||
        !group->counters->ops->join || group->size == MAX_GROUP_SIZE)
        return false;
    if (!set->options.multiplexes || !group->counters->is_scarce)
        return true;
    if (entry->definition.term_count > 1)
        return term > 0 && index == entry->places[term - 1].group;
    return set->rotates && !group->counters->is_spread &&
           group->size < component_info(group->component)->num_cntrs - 1;
}

static int place_term(struct eventset *set, struct entry *entry, int term)
{
    const struct native *native = entry->definition.terms[term];
    struct request request = {.event = &native->event, .period = sampling_period(set, entry)};
    bool is_formula = entry->definition.term_count > 1;
    int status = COUNTERS_FOREIGN, index = 0;

    if (!request.period && !(is_formula && set->options.multiplexes) &&
        find_member(set, native, &entry->places[term]))
        return PAPI_OK;
    for (; index < set->group_count; index++) {
        struct counters *counters = set->groups[index].counters;
        if (may_join(set, index, entry, term))
            status = counters->ops->join(counters, &request);
        if (status == PAPI_ECNFLCT && set->rotates && !is_formula)
            status = COUNTERS_FOREIGN;
        if (status != COUNTERS_FOREIGN)
            break;
    }
    if (status == COUNTERS_FOREIGN)
        status = open_group(set, native->component, &request);
    if (status == PAPI_OK)
        entry->places[term] = append_member(set, index, native);
    return status;
}

int placement_add(struct eventset *set, struct entry *entry)
{
    int status = PAPI_OK;

    for (int term = 0; term < entry->definition.term_count && status == PAPI_OK; term++)
        status = place_term(set, entry, term);
    return status;
}
