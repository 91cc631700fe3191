/* Decides which of a set's groups counts each native event. Called during a change. */
#ifndef TALLY_CORE_PLACEMENT_H
#define TALLY_CORE_PLACEMENT_H

#include "core/eventset.h"

/* Puts the entry's terms into the open groups, or into new ones. A failure may leave some there. */
int placement_add(struct eventset *set, struct entry *entry);

#endif
