/* The recorders of all threads, from the first region call to the report at exit. */
#ifndef TALLY_REGIONS_RECORDERS_H
#define TALLY_REGIONS_RECORDERS_H

#include "regions/recorder.h"

/* NULL until the thread's first region. */
extern HIDDEN THREAD_LOCAL struct recorder *own_recorder;

/* Set once the report is being written. No thread enters its recorder after that. */
extern HIDDEN atomic_bool recorders_are_closed;

/* Gives the caller a recorder. It may have one even after an error, which comes unpublished. */
int recorders_enroll(void);

/* For the caller's hidden set to call before it ends. */
void recorders_save_counts(bool thread_exits);

/* False inside another region call on this thread, and after the report. */
ALWAYS_INLINE bool recorder_acquire(struct recorder *recorder)
{
    if (UNLIKELY(LOAD_RELAXED(recorder->is_busy)))
        return false;
    recorder->is_busy = true;
    if (LIKELY(!recorders_are_closed))
        return true;
    recorder->is_busy = false;
    return false;
}

ALWAYS_INLINE void recorder_release(struct recorder *recorder)
{
    atomic_store_explicit(&recorder->is_busy, false, memory_order_release);
}

/* Says on stderr what is wrong with a region, once for each flag. Returns the code, unpublished. */
int regions_complain(atomic_flag *given, int code, const char *cause);

#endif
