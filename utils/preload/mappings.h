/*
 * Tells the recorder where the program's code lies. New code is found when a sample lands in it:
 * wrapping dlopen would change where that looks for libraries. Safe in signal handlers.
 */
#ifndef TALLY_PRELOAD_MAPPINGS_H
#define TALLY_PRELOAD_MAPPINGS_H

#include <stdbool.h>

/* Sends the mappings that the recorder lacks for these addresses. The first is the sample's. */
void mappings_cover(const unsigned long long *addresses, int count, bool has_unknown_callers);

/* Forgets the known mappings, for when other code may be mapped at the same addresses. */
void mappings_forget(void);

void mappings_reset_after_fork(void);

#endif
