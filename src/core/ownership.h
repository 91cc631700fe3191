/*
 * How event sets come and go with their threads. The caller holds the library's lock.
 *
 * A set's creator is the thread that created it, and its owner the one for which its groups are
 * open. When the owner exits, the set is stopped and closed. When the creator exits, the set stays
 * as an orphan, so that its totals can be read after a join.
 */
#ifndef TALLY_CORE_OWNERSHIP_H
#define TALLY_CORE_OWNERSHIP_H

#include "core/eventset.h"

/* Past this many, the oldest orphan is destroyed. */
enum { MAX_ORPHANS = 4096 };

/* Returns the new set's handle. */
int ownership_create_set(void);

/* These two are called under the write lock. The thread may be NULL. */
void ownership_destroy_set(struct eventset *set);
void ownership_set_owner(struct eventset *set, struct thread *thread);

void ownership_release_thread(struct thread *thread);

/*
 * A set that runs in another thread is stopped and retired: that thread may be in the middle of a
 * read, so it frees the set itself, when it next registers or exits.
 */
void ownership_free_all_sets(void);
void ownership_free_retired_sets(struct thread *thread);

/* In a forked child. */
void ownership_forget_parents_sets(void);

#endif
