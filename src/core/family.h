/*
 * Only tasks that are born while a set's events are open inherit them. A change opens the events
 * anew, and so lets go of the children that the set had. Its counts are then marked.
 */
#ifndef TALLY_CORE_FAMILY_H
#define TALLY_CORE_FAMILY_H

#include "core/eventset.h"

/* For an inheriting set that has just been opened: notes which tasks there are already. */
void family_note(struct eventset *set);

/* Whether its target has a thread or a child now that it had not then. */
bool family_has_grown(const struct eventset *set);

void family_forget(struct eventset *set);

#endif
