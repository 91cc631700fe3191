/* Recorders and counting sets, as the rest of libsde needs them. */
#ifndef TALLY_SDE_LIB_CONTAINERS_H
#define TALLY_SDE_LIB_CONTAINERS_H

#include "registry.h"

/* Each gives what sde_lib.h describes, or NULL. The event is held; it may be a quantile. */
void *recorder_copy_out(struct sde_event *event);
cset_list_object_t *counting_set_copy_out(struct sde_event *event);

/* These free the contents of one that is withdrawn. */
void recorder_discard(struct sde_event *event);
void counting_set_discard(struct sde_event *event);

/* Locks the contents of a handle from that source, or fails. */
static inline int container_lock(struct sde_event *event, enum source source)
{
    if (!event || !contents_lock(event))
        return sde_fail(SDE_EINVAL, NULL, "the handle is NULL, or in use by an interrupted call");
    if (event->source == source)
        return SDE_OK;
    contents_unlock(event);
    return sde_fail(SDE_EINVAL, event->name, "it is withdrawn, or another kind of event");
}

#endif
