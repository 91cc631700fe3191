/* The alarm of a created counter, as provider.h describes it. */
#ifndef TALLY_SDE_LIB_COUNTERS_H
#define TALLY_SDE_LIB_COUNTERS_H

#include "registry.h"

bool counter_set_alarm(struct sde_event *event, void *owner, long long period, long long first,
                       void (*ring)(pid_t, int));
void counter_aim_alarm(struct sde_event *event, pid_t tid, int signal);

#endif
