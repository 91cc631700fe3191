/* Events that are the sum, the greatest or the least of others. reading.c evaluates them. */
#include "publishing.h"

/* So that a read, which recurses, needs little stack and time. */
enum { MAX_GROUP_DEPTH = 8 };

static bool is_group(const struct sde_event *event)
{
    return event->as.source == GROUP;
}

/* Past the limit if the sought group is within it, as it would then be within itself. */
static int depth_below(const struct sde_event *event, const struct sde_event *sought)
{
    int deepest = event == sought ? MAX_GROUP_DEPTH : 0;

    for (const struct membership *at = event->members; at; at = at->next)
        if (is_group(at->member)) {
            int depth = depth_below(at->member, sought);
            deepest = depth > deepest ? depth : deepest;
        }
    return deepest + 1;
}

static int depth_above(const struct sde_event *event)
{
    int deepest = 0;

    for (const struct membership *at = event->memberships; at; at = at->next_of_member) {
        int depth = depth_above(at->group);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

static int join(struct sde_event *group, struct sde_event *member)
{
    for (const struct membership *at = member->memberships; at; at = at->next_of_member)
        if (at->group == group)
            return SDE_OK;
    if (is_group(member) && depth_above(group) + depth_below(member, group) > MAX_GROUP_DEPTH)
        return sde_fail(SDE_EINVAL, group->name,
                        "groups nest at most 8 deep, and none within itself");
    struct membership *added = malloc(sizeof *added);
    if (!added)
        return sde_fail(SDE_ENOMEM, group->name, "out of memory");
    *added = (struct membership){
        .group = group, .member = member, .next_of_member = member->memberships};
    member->memberships = added;
    *(group->last_member ? &group->last_member->next : &group->members) = added;
    group->last_member = added;
    return SDE_OK;
}

int papi_sde_add_counter_to_group(papi_handle_t handle, const char *name, const char *group,
                                  uint32_t operation)
{
    struct publication publication = {GROUP, .type = (int)operation,
                                      .kind = operation == PAPI_SDE_SUM ? 0 : TALLY_VALUE_IS_GAUGE};
    struct sde_event *joined;

    if (operation > PAPI_SDE_MIN)
        return sde_fail(SDE_EINVAL, group, "the operation is not PAPI_SDE_SUM, _MAX or _MIN");
    registry_lock();
    struct sde_event *member = registry_published(handle, name);
    if (!member || member->kind & TALLY_VALUE_IS_POINTER)
        return registry_unlock(sde_fail(SDE_EINVAL, name, "there is no such event with a number"));
    int status = publish(handle, group, "", publication, &joined);
    if (status == SDE_OK && (joined->source != GROUP || joined->as.type != publication.type))
        status = sde_fail(SDE_EINVAL, group, "the name stands for something else already");
    return registry_unlock(status == SDE_OK ? join(joined, member) : status);
}
