/* How events come and go. */
#ifndef TALLY_SDE_LIB_PUBLISHING_H
#define TALLY_SDE_LIB_PUBLISHING_H

#include "registry.h"

extern HIDDEN atomic_int sde_clients;

/* Needs the lock. A name that is in use keeps its event. `event` may be NULL. */
int publish(struct library *library, const char *name, const char *suffix,
            struct publication publication, struct sde_event **event);

/* The same for a whole call, which takes the lock, and gives the event as a handle if asked. */
int publish_handle(struct library *library, const char *name, struct publication publication,
                   void **handle);

/* Needs the lock. A recorder takes its count and its quantiles along. */
void withdraw_with_parts(struct sde_event *event);

#endif
