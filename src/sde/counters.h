/* The alarm of a created counter, as provider.h describes it. */
#ifndef TALLY_SDE_COUNTERS_H
#define TALLY_SDE_COUNTERS_H

#include "sde/registry.h"

bool counter_set_alarm(struct sde_event *event, void *owner, long long period, void (*ring)(pid_t));
void counter_aim_alarm(struct sde_event *event, pid_t tid);

#endif
