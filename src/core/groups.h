/* Places a set's events in the components' groups. All but enable and disable need a change. */
#ifndef TALLY_CORE_GROUPS_H
#define TALLY_CORE_GROUPS_H

#include "core/eventset.h"

/* Whether the groups are ready to be started by the calling thread. */
bool groups_are_open(const struct eventset *set);

/* Makes them so. After a failure the set has no groups. */
int groups_open(struct eventset *set);

/* Finds room for the entry that follows the set's last one, and counts it in. */
int groups_take_entry(struct eventset *set);

void groups_close(struct eventset *set);

/* Closes them in a forked child, without disturbing the parent. */
void groups_abandon(struct eventset *set);

/* These need a claim, and do nothing if the groups are in that state already. */
int groups_enable(struct eventset *set);
void groups_disable(struct eventset *set);

#endif
