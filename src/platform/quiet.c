#include "platform/quiet.h"

THREAD_LOCAL struct quiet_spell quiet_spell;
_Atomic uint32_t quiet_call_ticks;

/* The first calls are slow, with cold caches, and any one may be preempted. */
void quiet_learn(uint64_t ticks)
{
    enum { ENOUGH_CALLS = 8 };
    static _Atomic uint32_t shortest = UINT32_MAX;
    static atomic_int calls;

    /* Other calls may be somewhat quicker than the one that was timed. */
    ticks -= ticks / 4;
    if (ticks < LOAD_RELAXED(shortest))
        STORE_RELAXED(shortest, (uint32_t)ticks);
    if (LOAD_RELAXED(calls) < ENOUGH_CALLS)
        calls++;
    else if (LOAD_RELAXED(quiet_call_ticks) != LOAD_RELAXED(shortest))
        STORE_RELAXED(quiet_call_ticks, LOAD_RELAXED(shortest));
}
