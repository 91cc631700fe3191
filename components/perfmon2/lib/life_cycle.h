/* The end of a context. */
#ifndef TALLY_PERFMON2_LIB_LIFE_CYCLE_H
#define TALLY_PERFMON2_LIB_LIFE_CYCLE_H

#include "context.h"

/* Unloads a locked context and closes its events. */
void pfm2_unload(struct pfm_context *context);

/* Frees the context if it still belongs to that socket. Signals must be blocked. */
void pfm2_release(struct pfm_context *context, uint64_t inode);

/* Frees the contexts whose descriptors the program has closed. */
void pfm2_release_abandoned(void);

/* Lets one thread at a time find a target free and take it. */
extern HIDDEN pthread_mutex_t pfm2_load_lock;

#endif
