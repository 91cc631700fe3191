/* The recorders of all threads, from the first region call to the report at exit. */
#ifndef TALLY_REGIONS_RECORDERS_H
#define TALLY_REGIONS_RECORDERS_H

#include "regions/recorder.h"

/* NULL until the thread's first region. */
extern HIDDEN THREAD_LOCAL struct recorder *own_recorder;

/* That of the process's first thread, or NULL until it has begun a region. */
extern HIDDEN _Atomic(struct recorder *) main_recorder;

/* Set once the report is being written. No thread enters its recorder after that. */
extern HIDDEN atomic_bool recorders_are_closed;

/* Gives the caller a recorder. It may have one even after an error, which comes unpublished. */
int recorders_enroll(void);

/* For the caller's hidden set to call before it ends. */
void recorders_save_counts(bool thread_exits);

/* The first of all, in order of first use. Others may be appended at any time. */
struct recorder *recorders_first(void);

/* For a recorder that is busy: whether that call was left by a jump. If so, it is cleared up. */
bool recorders_take_over(struct recorder *recorder, uintptr_t frame);

/* False inside another region call on this thread, and after the report. */
ALWAYS_INLINE bool recorder_acquire_quickly(struct recorder *recorder)
{
    if (UNLIKELY(LOAD_RELAXED(recorder->busy_frame)))
        return false;
    recorder->busy_frame = (uintptr_t)__builtin_dwarf_cfa();
    if (LIKELY(!recorders_are_closed))
        return true;
    recorder->busy_frame = 0;
    return false;
}

ALWAYS_INLINE bool recorder_acquire(struct recorder *recorder)
{
    return recorder_acquire_quickly(recorder) ||
           (recorders_take_over(recorder, (uintptr_t)__builtin_dwarf_cfa()) &&
            recorder_acquire_quickly(recorder));
}

ALWAYS_INLINE void recorder_release(struct recorder *recorder)
{
    atomic_store_explicit(&recorder->busy_frame, 0, memory_order_release);
}

/* What the main thread has open just now, or NULL. */
ALWAYS_INLINE const struct path *recorders_main_open(void)
{
    const struct recorder *first = LOAD_RELAXED(main_recorder);

    return first ? __atomic_load_n(&first->innermost, __ATOMIC_ACQUIRE) : NULL;
}

/* Says on stderr what is wrong with a region, once for each flag. Returns the code, unpublished. */
int regions_complain(atomic_flag *given, int code, const char *cause);

#endif
