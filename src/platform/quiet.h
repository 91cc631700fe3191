/*
 * Tells, with no system call, that the calling thread has made none of the program's for a while.
 * Whatever only a system call can change then needs no second check.
 *
 * A thread is quiet as long as each gap between the library's own calls is shorter than a trivial
 * system call takes here. Times are ticks of arch_read_clock(); where there is no such clock, no
 * thread is ever quiet. Safe in signal handlers.
 */
#ifndef TALLY_PLATFORM_QUIET_H
#define TALLY_PLATFORM_QUIET_H

#include "platform/arch.h"

struct quiet_spell {
    uint64_t begin, end;
};

extern HIDDEN THREAD_LOCAL struct quiet_spell quiet_spell;

/* 0 until enough calls were timed. */
extern HIDDEN _Atomic uint32_t quiet_call_ticks;

/* Reports how long a trivial system call took. */
void quiet_learn(uint64_t ticks);

/* Returns the time. Call it where the program may have run since the library last did. */
ALWAYS_INLINE uint64_t quiet_enter(void)
{
    uint64_t now = arch_read_clock();

    if (now - quiet_spell.end >= LOAD_RELAXED(quiet_call_ticks))
        quiet_spell.begin = now;
    quiet_spell.end = now;
    return now;
}

/* After a system call of the library's own, which followed a quiet_enter. */
ALWAYS_INLINE void quiet_leave(void)
{
    quiet_spell.end = arch_read_clock();
}

/* For a time from arch_read_clock() on this thread: whether no system call fits in since. */
ALWAYS_INLINE bool quiet_moment_ago(uint64_t then)
{
    return arch_read_clock() - then < LOAD_RELAXED(quiet_call_ticks);
}

/*
 * `then` is a time from quiet_enter. Other threads and signal handlers make system calls too, so
 * the answer is no within a millisecond in any case.
 */
ALWAYS_INLINE bool quiet_since(uint64_t then)
{
    enum { LONGEST_SPELL_IN_CALLS = 1024 };
    uint64_t now = quiet_enter();

    return then >= quiet_spell.begin &&
           now - then < (uint64_t)LOAD_RELAXED(quiet_call_ticks) * LONGEST_SPELL_IN_CALLS;
}

#endif
