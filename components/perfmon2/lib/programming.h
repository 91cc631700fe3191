/* Changes the PMCs of a locked context's sets: all of them, or none. */
#ifndef TALLY_PERFMON2_LIB_PROGRAMMING_H
#define TALLY_PERFMON2_LIB_PROGRAMMING_H

#include "context.h"

/* Makes the set part of the next commit, with staged_pmcs as its PMCs. */
void pfm2_stage_set(struct set *set);

int pfm2_commit_sets(struct pfm_context *context, bool opens_events);

#endif
