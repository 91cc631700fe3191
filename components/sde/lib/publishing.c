#include "publishing.h"

#include "containers.h"
#include "export.h"
#include "reading.h"

#include <sched.h>
#include <unistd.h>

atomic_int sde_clients;

int publish(struct library *library, const char *name, const char *suffix,
            struct publication publication, struct sde_event **event)
{
    struct sde_event *record;
    int status = registry_record(library, name, suffix, &record);

    if (status != SDE_OK)
        return status;
    if (event)
        *event = record;
    publication.kind |= TALLY_VALUE_MAY_FALL;
    /* As in PAPI, the first publication stays, and a producer that starts twice carries on. */
    if (record->source != WITHDRAWN)
        return SDE_OK;
    bool was_group = record->as.source == GROUP, is_group = publication.source == GROUP;
    bool changes_kind = record->as.source != WITHDRAWN &&
                        (record->as.kind != publication.kind || was_group != is_group);
    if (changes_kind && ((sde_clients && is_group) || record->memberships || was_group))
        return sde_fail(SDE_EINVAL, record->name,
                        "it was another kind of event before, on which a group relies");
    record->era += changes_kind;
    record->as = publication;
    record->publisher = getpid();
    record->offset = changes_kind || is_group ? 0 : record->final;
    record->exported = changes_kind ? 0 : record->final;
    /* A client's period goes on, as the total does. */
    if (record->alarm_period)
        record->alarm_at = wrapping_difference(record->alarm_at, record->count);
    record->count = 0;
    record->kind = publication.kind;
    record->source = publication.source;
    return SDE_OK;
}

int publish_handle(struct library *library, const char *name, struct publication publication,
                   void **handle)
{
    struct sde_event *event;

    registry_lock();
    int status = publish(library, name, "", publication, &event);
    if (handle)
        *handle = status == SDE_OK ? event : NULL;
    return registry_unlock(status);
}

/* With nobody to see it, the variable is left alone: its owner may have freed it already. */
static void take_last_reading(struct sde_event *event)
{
    long long value = 0;
    unsigned kind = event_kind(event);
    bool has_total = sde_clients && !(kind & TALLY_VALUE_IS_GAUGE) &&
                     event_read(event, NULL, &value) == SDE_READ;

    event->final = value;
    event->has_final = has_total;
    event->kind = kind;
}

static void withdraw(struct sde_event *event)
{
    if (event->source == WITHDRAWN)
        return;
    take_last_reading(event);
    event->source = WITHDRAWN;
    while (event->readers)
        sched_yield();
    if (event->as.source == RECORDER)
        recorder_discard(event);
    else if (event->as.source == COUNTING_SET)
        counting_set_discard(event);
}

static bool is_part_of(const struct sde_event *event, const struct sde_event *recorder)
{
    return (event->source == RECORDED_COUNT || event->source == QUANTILE) &&
           event->as.pointer == recorder;
}

void withdraw_with_parts(struct sde_event *event)
{
    for (struct sde_event *part = event->library->first; event->source == RECORDER && part;
         part = part->next_in_library)
        if (is_part_of(part, event))
            withdraw_with_parts(part);
    export_event(event);
    withdraw(event);
}

int papi_sde_unregister_counter(papi_handle_t handle, const char *name)
{
    registry_lock();
    struct sde_event *event = registry_published(handle, name);
    if (!event)
        return registry_unlock(sde_fail(SDE_EINVAL, name, "there is no such event to withdraw"));
    withdraw_with_parts(event);
    return registry_unlock(SDE_OK);
}

int papi_sde_shutdown(papi_handle_t handle)
{
    const struct library *library = handle;

    if (!library)
        return sde_fail(SDE_EINVAL, NULL, "the handle is NULL");
    registry_lock();
    /* Groups and quantiles need the others still in place. */
    for (struct sde_event *event = library->first; event; event = event->next_in_library)
        export_event(event);
    for (struct sde_event *event = library->first; event; event = event->next_in_library)
        withdraw(event);
    return registry_unlock(SDE_OK);
}

/* Clients may hold an earlier text, so none is ever freed. */
int papi_sde_describe_counter(papi_handle_t handle, const char *name, const char *text)
{
    registry_lock();
    struct sde_event *event = registry_published(handle, name);
    if (!event || !text)
        return registry_unlock(sde_fail(SDE_EINVAL, name, "there is no such event, or no text"));
    if (event->description && strcmp(event->description, text) == 0)
        return registry_unlock(SDE_OK);
    struct description *copy = malloc(sizeof *copy + strlen(text) + 1);
    if (!copy)
        return registry_unlock(sde_fail(SDE_ENOMEM, name, "out of memory"));
    copy->earlier = event->descriptions;
    event->descriptions = copy;
    event->description = memcpy(copy->text, text, strlen(text) + 1);
    return registry_unlock(SDE_OK);
}

void *papi_sde_get_counter_handle(papi_handle_t handle, const char *name)
{
    struct sde_event *event = registry_published(handle, name);
    enum source source = event ? event->source : WITHDRAWN;

    return source == CREATED || source == RECORDER || source == COUNTING_SET ? event : NULL;
}
