/* Opens, closes and toggles a set's groups. Unless said otherwise, these need the write lock. */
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

/* Chooses the set's signals anew, and opens it anew only if its counters send one. */
int groups_renew_signals(struct eventset *set);

void groups_close(struct eventset *set);

/* Closes them in a forked child, without disturbing the parent. */
void groups_abandon(struct eventset *set);

/* These need the run lock, and do nothing if the groups are in that state already. */
int groups_enable(struct eventset *set);
void groups_disable(struct eventset *set);

/* Before a start. Needs the run lock. */
void groups_recover(struct eventset *set);

/* Gives the counters to the next group, in a set that rotates. Needs the run lock. */
void groups_rotate(struct eventset *set);

#endif
