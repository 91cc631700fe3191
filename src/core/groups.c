#include "core/groups.h"

#include "base/text.h"
#include "core/counting.h"
#include "core/ownership.h"

#include <stdlib.h>

static void append_member(struct eventset *set, int index, const struct native *native,
                          struct place *place)
{
    struct group *group = &set->groups[index];
    struct counters *counters = group->counters;
    perf_page *page =
        counters->ops->user_page ? counters->ops->user_page(counters, group->size) : NULL;

    *place = (struct place){(uint16_t)index, (uint16_t)group->size};
    group->has_pages = page && (group->has_pages || group->size == 0);
    group->pages[group->size] = page;
    group->members[group->size++] = native;
    for (int later = index + 1; later < set->group_count; later++)
        set->groups[later].first++;
    set->member_count++;
}

static int open_group(struct eventset *set, const struct native *native)
{
    struct target target = {
        .tid = set->owner->tid, .thread = set->owner->identity, .domain = set->options.domain};
    struct group *groups = realloc(set->groups, (size_t)(set->group_count + 1) * sizeof *groups);
    struct counters *counters;

    if (!groups)
        return FAIL_NO_MEMORY();
    set->groups = groups;
    int status = component_at(native->component)->open(&native->event, &target, &counters);
    if (status == PAPI_OK)
        groups[set->group_count++] = (struct group){
            .counters = counters, .first = set->member_count, .component = native->component};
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

static int place_term(struct eventset *set, const struct native *native, struct place *place)
{
    int status = COUNTERS_FOREIGN, index = 0;

    if (find_member(set, native, place))
        return PAPI_OK;
    for (; index < set->group_count; index++) {
        struct group *group = &set->groups[index];
        if (group->component == native->component && group->size < MAX_GROUP_SIZE)
            status = group->counters->ops->join(group->counters, &native->event);
        if (status != COUNTERS_FOREIGN)
            break;
    }
    if (status == COUNTERS_FOREIGN)
        status = open_group(set, native);
    if (status == PAPI_OK)
        append_member(set, index, native, place);
    return status;
}

static int place_entry(struct eventset *set, struct entry *entry)
{
    int status = PAPI_OK;

    for (int i = 0; i < entry->definition.term_count && status == PAPI_OK; i++)
        status = place_term(set, entry->definition.terms[i], &entry->places[i]);
    return status;
}

static bool is_direct(const struct eventset *set)
{
    if (set->group_count != 1 || set->member_count != set->entry_count)
        return false;
    for (int i = 0; i < set->entry_count; i++)
        if (definition_is_derived(&set->entries[i].definition) ||
            set->entries[i].places[0].member != i)
            return false;
    return true;
}

bool groups_are_open(const struct eventset *set)
{
    return set->owner && set->owner == this_thread;
}

int groups_open(struct eventset *set)
{
    if (groups_are_open(set))
        return PAPI_OK;
    int status = thread_register();
    if (status != PAPI_OK)
        return status;
    groups_close(set);
    ownership_set_owner(set, this_thread);
    for (int i = 0; i < set->entry_count && status == PAPI_OK; i++)
        status = place_entry(set, &set->entries[i]);
    if (status != PAPI_OK)
        groups_close(set);
    set->is_direct = is_direct(set);
    return status;
}

/* The trial would take the counters from a set that is running. */
static int rehearse(const struct eventset *set, const struct entry *entry)
{
    struct counters *counters = set->groups[entry->places[0].group].counters;

    if (!counters->ops->rehearse || counting_running_set(set->component))
        return PAPI_OK;
    return counters->ops->rehearse(counters);
}

/* A group cannot shed a member, so it is made anew. If that fails, the next start tries again. */
static int undo_placement(struct eventset *set, int status)
{
    char cause[CAUSE_SIZE];

    TEXT_COPY(cause, error_noted());
    groups_close(set);
    groups_open(set);
    return FAILF(status, "%s", cause);
}

int groups_take_entry(struct eventset *set)
{
    struct entry *entry = &set->entries[set->entry_count];
    int status = groups_open(set), members_before = set->member_count;

    if (status == PAPI_OK)
        status = place_entry(set, entry);
    if (status == PAPI_OK)
        status = rehearse(set, entry);
    if (status != PAPI_OK)
        return set->member_count == members_before ? status : undo_placement(set, status);
    set->entry_count++;
    set->is_direct = is_direct(set);
    return PAPI_OK;
}

static void release_groups(struct eventset *set, bool in_forked_child)
{
    for (int i = 0; i < set->group_count; i++)
        set->groups[i].counters->ops->close(set->groups[i].counters, in_forked_child);
    free(set->groups);
    set->groups = NULL;
    set->group_count = set->member_count = 0;
    set->is_enabled = set->is_direct = set->was_started = set->may_park = false;
    ownership_set_owner(set, NULL);
}

void groups_close(struct eventset *set)
{
    release_groups(set, false);
}

void groups_abandon(struct eventset *set)
{
    release_groups(set, true);
}

int groups_enable(struct eventset *set)
{
    int status = PAPI_OK;

    if (set->is_enabled)
        return PAPI_OK;
    set->is_enabled = true;
    for (int i = 0; i < set->group_count && status == PAPI_OK; i++)
        status = set->groups[i].counters->ops->enable(set->groups[i].counters);
    if (status != PAPI_OK)
        groups_disable(set);
    return status;
}

/* A group that refuses has lost its descriptor, and with it its counters. */
void groups_disable(struct eventset *set)
{
    for (int i = 0; set->is_enabled && i < set->group_count; i++)
        set->groups[i].counters->ops->disable(set->groups[i].counters);
    set->is_enabled = false;
}
