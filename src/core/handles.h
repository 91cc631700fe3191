/* From handles to event sets. Looking one up needs no lock; the rest needs the library's. */
#ifndef TALLY_CORE_HANDLES_H
#define TALLY_CORE_HANDLES_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

enum { MAX_EVENT_SETS = 1 << 18 };

struct eventset;

/*
 * Aligned to the largest page, since the kernel is asked to treat it specially. The last slot stays
 * empty: it makes the bound a round number, which one instruction can compare with.
 */
struct handle_table {
    _Alignas(65536) _Atomic(struct eventset *) sets[MAX_EVENT_SETS + 1];
    bool is_intact;
};

extern HIDDEN struct handle_table handle_table;

/* NULL for a bad handle. A set's memory is only ever reused for another set. */
ALWAYS_INLINE struct eventset *handle_lookup(int handle)
{
    return LIKELY((unsigned)handle <= MAX_EVENT_SETS) ? LOAD_RELAXED(handle_table.sets[handle])
                                                      : NULL;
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
