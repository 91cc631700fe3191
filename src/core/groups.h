/* Opens, closes and toggles a set's groups. Unless said otherwise, these need a change. */
#ifndef TALLY_CORE_GROUPS_H
#define TALLY_CORE_GROUPS_H

#include "core/eventset.h"

/* Whether the groups are ready to be started by the calling thread. */
bool groups_are_open(const struct eventset *set);

/* Makes them so. After a failure the set has no groups. */
int groups_open(struct eventset *set);

/* Finds room for the entry that follows the set's last one, and counts it in. */
int groups_take_entry(struct eventset *set);

/* Reopens the set after a change that failed and was taken back. Returns the status, cause and all.
 */
int groups_restore(struct eventset *set, int status);

void groups_close(struct eventset *set);

/* Closes them in a forked child, without disturbing the parent. */
void groups_abandon(struct eventset *set);

/* These need a claim, and do nothing if the groups are in that state already. */
int groups_enable(struct eventset *set);
void groups_disable(struct eventset *set);

/* Before a start. Needs a claim. */
void groups_recover(struct eventset *set);

/* Gives the counters to the next group, in a set that rotates. Needs a claim. */
void groups_rotate(struct eventset *set);

#endif
