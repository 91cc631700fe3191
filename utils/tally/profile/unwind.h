/* A thread's callers, from its registers and a copy of its stack. */
#ifndef TALLY_PROFILE_UNWIND_H
#define TALLY_PROFILE_UNWIND_H

#include "history.h"

enum { MOST_FRAMES = 2048 };

struct call_chain {
    uint64_t addresses[MOST_FRAMES]; /* where the thread is, and then return addresses */
    size_t depth;
    bool is_cut; /* the copy was too short */
};

/*
 * Where the tables or the copy end, it goes on with the chain that frame pointers gave, if that
 * fits.
 */
void unwind_stack(struct history *history, const struct memory *memory, struct user_stack stack,
                  struct cursor by_frame_pointers, struct call_chain *chain);

#endif
