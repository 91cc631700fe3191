/* Decides which of a set's groups counts each native event. Called under the write lock. */
#ifndef TALLY_CORE_PLACEMENT_H
#define TALLY_CORE_PLACEMENT_H

#include "core/eventset.h"

/* Puts the entry's terms into the open groups, or into new ones. A failure may leave some there. */
int placement_add(struct eventset *set, struct entry *entry);

/* Takes a second place for an entry's event, to find out whether there is room. */
int placement_add_copy(struct eventset *set, struct entry *entry);

#endif
