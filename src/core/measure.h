/*
 * From counter readings to results, for any set: baselines, scaling, formulas and quality. The
 * caller holds a visit or a claim. Safe in signal handlers.
 */
#ifndef TALLY_CORE_MEASURE_H
#define TALLY_CORE_MEASURE_H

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

/* An event since its baseline, not scaled: its count, and for how long it did and did not count. */
struct level {
    long long count;
    int64_t running, lost;
    unsigned kind;
    enum presence presence;
};

/* For a running set. Differences of levels can be scaled; those of results cannot. */
void measure_levels(struct eventset *set, struct level *levels);

struct result measure_scale(long long count, int64_t running, int64_t lost);

/* Moves every baseline to the present. The groups must be enabled. */
int measure_rebase(struct eventset *set);

int measure_reset(struct eventset *set);
int measure_write(struct eventset *set, const long long *values);

/* For callers that get no qualities: warns of a scaled value, and fails for one not counted, unless
 * the set is multiplexed. */
int measure_judge(const struct eventset *set, const struct result *results);

#endif
