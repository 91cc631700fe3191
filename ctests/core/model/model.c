#include "core/model/model.h"

#include "support/machine.h"

#include <papi.h>
#include <stddef.h>

struct model model;

struct model_set *model_find(int handle)
{
    for (struct model_set *set = model.sets; set < model.sets + MAX_MODEL_SETS; set++)
        if (set->exists && set->handle == handle)
            return set;
    return NULL;
}

int model_may_change(const struct model_set *set)
{
    return !set ? PAPI_ENOEVST : set->is_running ? PAPI_EISRUN : PAPI_OK;
}

int model_may_read(const struct model_set *set)
{
    return !set ? PAPI_ENOEVST : set->component == NO_COMPONENT ? PAPI_ENOCMP : PAPI_OK;
}

int model_state(const struct model_set *set)
{
    return (set->is_running ? PAPI_RUNNING : PAPI_STOPPED) |
           (set->multiplexes ? PAPI_MULTIPLEXING : 0) | (set->is_attached ? PAPI_ATTACHED : 0);
}

int model_destroy(struct model_set *set)
{
    if (model_may_change(set))
        return model_may_change(set);
    set->exists = set->size > 0;
    return set->exists ? PAPI_EINVAL : PAPI_OK;
}

int model_cleanup(struct model_set *set)
{
    if (!model_may_change(set))
        *set = (struct model_set){.exists = true, .handle = set->handle, .component = NO_COMPONENT};
    return model_may_change(set);
}

int model_bind(struct model_set *set, int component)
{
    if (model_may_change(set))
        return model_may_change(set);
    if (set->component != NO_COMPONENT)
        return PAPI_EINVAL;
    set->component = component;
    return PAPI_OK;
}

static int position_of(const struct model_set *set, const struct known_event *event)
{
    int position = set->size - 1;

    while (position >= 0 && set->entries[position].event != event)
        position--;
    return position;
}

int model_unsupported(void)
{
    return lacks_permission() ? PAPI_EPERM : PAPI_ECMP;
}

int model_add(struct model_set *set, const struct known_event *event, int component)
{
    if (model_may_change(set))
        return model_may_change(set);
    if (position_of(set, event) >= 0)
        return PAPI_ECNFLCT;
    if (set->inherits && component == 0 && !model.backend_inherits)
        return model_unsupported();
    model_bind(set, component);
    set->entries[set->size++] = (struct model_entry){.event = event};
    return PAPI_OK;
}

int model_remove(struct model_set *set, const struct known_event *event)
{
    if (model_may_change(set))
        return model_may_change(set);
    int position = position_of(set, event);
    if (position < 0)
        return PAPI_EINVAL;
    for (set->size--; position < set->size; position++)
        set->entries[position] = set->entries[position + 1];
    return PAPI_OK;
}

static int turn(bool *option, bool on)
{
    if (*option == on)
        return PAPI_EINVAL;
    *option = on;
    return PAPI_OK;
}

int model_multiplex(struct model_set *set)
{
    return model_may_change(set) ? model_may_change(set) : turn(&set->multiplexes, true);
}

int model_attach(struct model_set *set, bool attaches)
{
    return model_may_change(set) ? model_may_change(set) : turn(&set->is_attached, attaches);
}

int model_inherit(struct model_set *set, bool inherits)
{
    if (model_may_change(set))
        return model_may_change(set);
    bool needs_backend = set->component <= 0;
    for (int i = 0; i < set->size; i++)
        needs_backend |= !set->entries[i].event->component;
    if (inherits && needs_backend && !model.backend_inherits)
        return model_unsupported();
    set->inherits = inherits;
    return PAPI_OK;
}

struct bounds model_value(const struct model_set *set, int position, const struct call_time *time)
{
    struct bounds total = set->entries[position].total;
    enum source source = set->entries[position].event->source;

    if (!set->is_running)
        return total;
    if (source == LEVEL)
        return (struct bounds){time->before.least[LEVEL], time->before.most[LEVEL]};
    return (struct bounds){total.low + time->before.least[source] - set->since.after.least[source],
                           total.high + time->after.most[source] - set->since.before.most[source]};
}

int model_reset(struct model_set *set, const struct call_time *time)
{
    if (model_may_read(set))
        return model_may_read(set);
    for (int i = 0; i < set->size; i++)
        if (set->entries[i].event->source != LEVEL)
            set->entries[i].total = (struct bounds){0};
    set->since = *time;
    return PAPI_OK;
}

int model_write(struct model_set *set, const struct call_time *time, const long long *values)
{
    for (int i = 0; set && i < set->size; i++)
        set->entries[i].total = (struct bounds){values[i], values[i]};
    if (set)
        set->since = *time;
    return model_may_read(set);
}

/* Of the sets that count their own thread, one of each component may run. */
static bool has_running_rival(const struct model_set *set)
{
    for (const struct model_set *other = model.sets; other < model.sets + MAX_MODEL_SETS; other++)
        if (other->exists && other->is_running && other->component == set->component &&
            !other->is_attached && !set->is_attached)
            return true;
    return false;
}

int model_start(struct model_set *set, const struct call_time *time)
{
    if (model_may_read(set) || set->is_running)
        return model_may_read(set) ? model_may_read(set) : PAPI_EISRUN;
    if (!set->size || has_running_rival(set))
        return set->size ? PAPI_EISRUN : PAPI_EINVAL;
    set->is_running = true;
    return model_reset(set, time);
}

int model_stop(struct model_set *set, const struct call_time *time)
{
    if (model_may_read(set) || !set->is_running)
        return model_may_read(set) ? model_may_read(set) : PAPI_ENOTRUN;
    for (int i = 0; i < set->size; i++)
        set->entries[i].total = model_value(set, i, time);
    set->is_running = false;
    return PAPI_OK;
}
