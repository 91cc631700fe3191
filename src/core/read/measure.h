/*
 * From snapshots to results, for any set: baselines, scaling, formulas and quality. The
 * caller holds a read reference or the run lock. Safe in signal handlers.
 */
#ifndef TALLY_CORE_READ_MEASURE_H
#define TALLY_CORE_READ_MEASURE_H

#include "core/eventset.h"

enum measure_mode { KEEP_COUNTING, AND_RESET };

/*
 * Stores a result for each event. If a group cannot be read, its events are not counted, the others
 * are still good, and its error is returned.
 */
int measure(struct eventset *set, enum measure_mode mode, struct result *results);

/* Stores the results as the caller's values or, with AND_RESET, adds on those that add up. */
void measure_hand_out(const struct eventset *set, enum measure_mode mode,
                      const struct result *results, long long *values);

enum presence { PRESENT, NOT_THERE_YET, UNREADABLE };

/* An event between two snapshots, not scaled. */
struct raw_count {
    long long count;
    struct share shares[MAX_CORE_TYPES]; /* those past its last kind of core are left alone */
    unsigned kind;
    enum presence presence;
    bool is_estimate; /* for another cause than lost time, as when a counter has saturated */
};

/* Raw counts can be added up and then scaled; results cannot. */
void measure_raw(const struct eventset *set, const word64 *since, const word64 *now,
                 struct raw_count *raw_counts);

/* Moves every baseline to the present. The groups must be enabled. */
int measure_rebase(struct eventset *set);

int measure_reset(struct eventset *set);
int measure_write(struct eventset *set, const long long *values);

/* For callers that get no qualities: warns of a scaled value, and fails for one not counted, unless
 * the set is multiplexed. */
int measure_judge(const struct eventset *set, const struct result *results);

#endif
