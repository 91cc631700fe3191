#include "core/placement.h"

#include "core/overflow/counters.h"
#include "core/overflow/overflow.h"
#include "core/registry/summed_group.h"
#include "core/scope.h"

#include <stdlib.h>

static int make_room_for_member(struct group *group)
{
    const struct native **members =
        realloc(group->members, (size_t)(group->size + 1) * sizeof(const struct native *));

    if (!members)
        return FAIL_NO_MEMORY();
    group->members = members;
    return PAPI_OK;
}

static struct place append_member(struct eventset *set, int index, const struct native *native)
{
    struct group *group = &set->groups[index];

    group->members[group->size] = native;
    for (int later = index + 1; later < set->group_count; later++)
        set->groups[later].first++;
    set->member_count++;
    return (struct place){(uint16_t)index, (uint16_t)group->size++};
}

/* One native event on one kind of core, which is to be placed. */
struct wish {
    const struct native *native;
    struct tally_request request;
    int core_type;
    bool is_copy;
    int bundle; /* 0 if it may take its turns apart from all else */
};

static int open_group(struct eventset *set, const struct wish *wish)
{
    int component = wish->native->component;
    struct group *groups = realloc(set->groups, (size_t)(set->group_count + 1) * sizeof *groups);

    if (!groups)
        return FAIL_NO_MEMORY();
    set->groups = groups;
    bool opens_once = component_at(component)->ignores_targets ||
                      (wish->native->event.names_cpu && set->targets.each->tid < 0);
    struct targets targets = {set->targets.each, opens_once ? 1 : set->targets.count};
    for (int i = 0; i < targets.count; i++)
        targets.each[i].core_type = wish->core_type;
    struct group group = {.first = set->member_count,
                          .component = component,
                          .core_type = wish->core_type,
                          .bundle = wish->bundle,
                          .is_per_core_type = wish->native->event.core_types != 0};
    int status = scope_check(&set->options, component);
    if (status == PAPI_OK)
        status = make_room_for_member(&group);
    if (status == PAPI_OK)
        status = summed_group_open(component_at(component)->open, &wish->request, &targets,
                                   &group.counters);
    if (status == PAPI_OK)
        groups[set->group_count++] = group;
    else
        free(group.members);
    return status;
}

static bool takes_turns(const struct eventset *set, const struct group *group)
{
    return set->options.multiplexes && group->counters->uses_pmu &&
           !group->counters->is_indivisible;
}

static bool find_member(const struct eventset *set, const struct wish *wish, struct place *place)
{
    for (int i = 0; i < set->group_count; i++) {
        const struct group *group = &set->groups[i];
        if (group->core_type != wish->core_type ||
            (wish->bundle && takes_turns(set, group) && group->bundle != wish->bundle))
            continue;
        for (int member = 0; member < group->size; member++)
            if (group->members[member] == wish->native) {
                *place = (struct place){(uint16_t)i, (uint16_t)member};
                return true;
            }
    }
    return false;
}

/*
 * A bundle has a group to itself. Apart from that, the kernel multiplexes best with one event to a
 * group, and rotation with full groups.
 */
static bool may_join(const struct eventset *set, const struct group *group, const struct wish *wish)
{
    if (group->component != wish->native->component || group->core_type != wish->core_type ||
        group->is_per_core_type != (wish->native->event.core_types != 0) ||
        !group->counters->ops->join || group->size == TALLY_MAX_GROUP_SIZE)
        return false;
    return !takes_turns(set, group) ||
           (group->bundle == wish->bundle && (wish->bundle || set->rotates));
}

static int place_native(struct eventset *set, const struct wish *wish, struct place *place)
{
    int status = TALLY_COUNTERS_FOREIGN, index = 0;

    if (!wish->request.period && !wish->is_copy && find_member(set, wish, place))
        return PAPI_OK;
    for (; index < set->group_count; index++) {
        struct group *group = &set->groups[index];
        if (may_join(set, group, wish) && (status = make_room_for_member(group)) == PAPI_OK)
            status = group->counters->ops->join(group->counters, &wish->request);
        if (status == PAPI_ECNFLCT && wish->bundle && takes_turns(set, group))
            return FAIL(status, "events that must take their turns together, such as the terms of "
                                "a formula, need more counters than are free; the NMI watchdog "
                                "holds one unless kernel.nmi_watchdog is 0");
        if (status == PAPI_ECNFLCT && set->options.multiplexes)
            status = TALLY_COUNTERS_FOREIGN;
        if (status != TALLY_COUNTERS_FOREIGN)
            break;
    }
    if (status == TALLY_COUNTERS_FOREIGN)
        status = open_group(set, wish);
    if (status != PAPI_OK)
        return status;
    *place = append_member(set, index, wish->native);
    struct group *group = &set->groups[index];
    group->may_be_throttled |= wish->request.period && group->counters->ops->count_throttles;
    return PAPI_OK;
}

static int place_entry(struct eventset *set, struct entry *entry, bool is_copy)
{
    const struct definition *definition = &entry->definition;
    /* The terms of a formula must count at the same times. */
    struct wish wish = {.is_copy = is_copy,
                        .bundle = entry->bundle                ? entry->bundle
                                  : definition->term_count > 1 ? definition->code
                                                               : 0};
    int status = PAPI_OK;

    for (int term = 0; term < definition->term_count; term++) {
        wish.native = definition->terms[term];
        wish.request = (struct tally_request){
            REQUEST_HEAD, .event = &wish.native->event,
            .period = overflow_counters_serve(set, entry) ? 0 : overflow_period(set, entry),
            .signal = set->interrupt_signal};
        for (wish.core_type = 0; wish.core_type < MAX_CORE_TYPES; wish.core_type++)
            if (status == PAPI_OK && native_has_core_type(wish.native, wish.core_type))
                status = place_native(set, &wish, &entry->places[term][wish.core_type]);
    }
    return status;
}

int placement_add(struct eventset *set, struct entry *entry)
{
    return place_entry(set, entry, false);
}

int placement_add_copy(struct eventset *set, struct entry *entry)
{
    return place_entry(set, entry, true);
}
