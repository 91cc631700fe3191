/* From an event to its value. None of this takes a lock; provider.h describes it. */
#ifndef TALLY_SDE_LIB_READING_H
#define TALLY_SDE_LIB_READING_H

#include "registry.h"

unsigned event_kind(const struct sde_event *event);

enum sde_outcome event_read(struct sde_event *event, const struct sde_baselines *baselines,
                            long long *value);
void event_rebase(struct sde_event *event, struct sde_baselines *baselines);
void event_write(struct sde_event *event, long long value);

/* Keeps a published event from being withdrawn. Returns its source; WITHDRAWN needs no release. */
enum source event_hold(struct sde_event *event);
void event_release(struct sde_event *event);

#endif
