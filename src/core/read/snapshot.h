/* Snapshots of any set, by any thread that holds a read reference. Safe in signal handlers. */
#ifndef TALLY_CORE_READ_SNAPSHOT_H
#define TALLY_CORE_READ_SNAPSHOT_H

#include "core/eventset.h"

/* Hardware counters are read as near to the measured code as can be. */
enum snapshot_purpose { TO_END_AN_INTERVAL, TO_BEGIN_AN_INTERVAL };

/*
 * Fills the plan's number of words. If a group cannot be read, its record says so, the others are
 * still good, and its error is returned.
 */
int snapshot_take(struct eventset *set, enum snapshot_purpose purpose, word64 *snapshot);

/* One record, from the component itself. */
int record_read(const struct source *source, struct record *record);

/*
 * Lets a running group that has lost its counts go on, and reads it again. False if it cannot. All
 * earlier records of it then mean nothing: this fails the baseline's, and the caller its own.
 */
bool record_recover(struct eventset *set, const struct source *source, struct record *record);

#endif
