/*
 * Most looks at the machine take a file that cannot be read for one that is absent. But a lack of
 * descriptors or memory may pass, so what was found meanwhile must be neither used nor remembered.
 */
#ifndef TALLY_PLATFORM_SHORTAGE_H
#define TALLY_PLATFORM_SHORTAGE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Takes any errno value, and counts those that mean a shortage. Safe in signal handlers. */
void shortage_note(int error);

/* How many this thread has met. */
unsigned shortage_count(void);

/* The status, unless there were more since that count: then an error, with its cause. */
int shortage_overrule(unsigned count_before, int status);

/* A finding that holds for the life of the process. It begins as zeros. */
struct finding {
    atomic_bool is_kept;
    pthread_once_t once;
};

/* Copies the draft to its place, unless there was a shortage since, or another thread came first.
 */
void finding_keep(struct finding *finding, unsigned count_before, void *place, const void *draft,
                  size_t size);

#endif
