/*
 * Reads of what another thread may be writing just then. The hot calls write with no lock and no
 * barrier, so it is for the rare reader to make sure of what it saw.
 */
#ifndef TALLY_BASE_RACY_H
#define TALLY_BASE_RACY_H

#include "base/compiler.h"

#include <stdbool.h>
#include <string.h>

/* ThreadSanitizer knows no such checks, and would report each read between these two. */
#ifdef __SANITIZE_THREAD__
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
#define RACY_READS_BEGIN() AnnotateIgnoreReadsBegin(__FILE__, __LINE__)
#define RACY_READS_END() AnnotateIgnoreReadsEnd(__FILE__, __LINE__)
#else
#define RACY_READS_BEGIN() ((void)0)
#define RACY_READS_END() ((void)0)
#endif

ALWAYS_INLINE long long racy_load(const long long *word)
{
    RACY_READS_BEGIN();
    long long value = *(const volatile long long *)word;
    RACY_READS_END();
    return value;
}

/* Copies again if the source changed meanwhile, but does not let a busy writer starve the caller.
 */
static inline void *racy_copy(void *copy, const void *source, size_t size)
{
    enum { ATTEMPTS = 100 };
    bool is_whole = false;

    RACY_READS_BEGIN();
    for (int attempt = 0; attempt < ATTEMPTS && !is_whole; attempt++) {
        memcpy(copy, source, size);
        atomic_thread_fence(memory_order_acquire);
        is_whole = memcmp(copy, source, size) == 0;
    }
    RACY_READS_END();
    return copy;
}

#endif
