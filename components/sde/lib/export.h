/* Hands the totals to a tally stat that started this process; provider.h has the protocol. */
#ifndef TALLY_SDE_LIB_EXPORT_H
#define TALLY_SDE_LIB_EXPORT_H

#include "registry.h"

/* Before an event is withdrawn, with the lock held. The rest go at exit. */
void export_event(struct sde_event *event);

#endif
