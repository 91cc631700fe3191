/* From handles to event sets. Looking one up needs no lock; the rest needs the library's. */
#ifndef TALLY_CORE_HANDLES_H
#define TALLY_CORE_HANDLES_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

enum { MAX_EVENT_SETS = 1 << 18, LARGEST_PAGE = 1 << 16 };

struct eventset;

/*
 * The kernel wipes whole pages in a forked child, hence the margins. The last slot stays empty: it
 * makes the bound a round number, which one instruction can compare with.
 */
struct handle_table {
    char front_margin[LARGEST_PAGE];
    bool is_intact;
    _Atomic(struct eventset *) sets[MAX_EVENT_SETS + 1];
    char back_margin[LARGEST_PAGE];
};

extern HIDDEN struct handle_table handle_table;

/* NULL for a bad handle. A set's memory is only ever reused for another set. */
ALWAYS_INLINE struct eventset *handle_lookup(int handle)
{
    _Atomic(struct eventset *) *sets = handle_table.sets;

    /* Or gcc would add the margin to the handle, in two more instructions. */
    __asm__("" : "+r"(sets));
    return LIKELY((unsigned)handle <= MAX_EVENT_SETS) ? LOAD_RELAXED(sets[handle]) : NULL;
}

/* Notes why a handle may be bad, and returns PAPI_ENOEVST. Safe in signal handlers. */
COLD int handle_refuse(void);

void handles_prepare(void);

/* Returns the lowest free handle. */
int handle_assign(struct eventset *set);
void handle_free(int handle);

/* The kernel empties the table in every forked child, whether or not fork handlers run. */
bool handles_were_wiped(void);

#endif
