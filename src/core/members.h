/* Which events a set holds. All but members_find are called under the write lock of a stopped set.
 */
#ifndef TALLY_CORE_MEMBERS_H
#define TALLY_CORE_MEMBERS_H

#include "core/eventset.h"

/* The event's position in the set, or -1. */
int members_find(const struct eventset *set, int code);

int members_bind(struct eventset *set, int component);
int members_add(struct eventset *set, int code);
int members_remove(struct eventset *set, int code);

/* Leaves the set as it was created. */
int members_keep_together(struct eventset *set, const int *codes, int count);
void members_clear(struct eventset *set);

/* Reopens the set with other options, or fails and keeps the old ones. */
int members_change_options(struct eventset *set, struct set_options options);

#endif
