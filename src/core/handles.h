/*
 * From handles to event sets. Looking one up needs no lock; the rest needs the library's.
 *
 * Handles count upwards, so that one whose set is gone never names a later set. The low bits choose
 * a slot of the table, and the set there knows its whole handle.
 */
#ifndef TALLY_CORE_HANDLES_H
#define TALLY_CORE_HANDLES_H

#include "base/racy.h"
#include "core/eventset.h"

enum { MAX_EVENT_SETS = 1 << 18, LARGEST_PAGE = 1 << 16 };

/* The kernel wipes whole pages in a forked child, hence the margins. */
struct handle_table {
    char front_margin[LARGEST_PAGE];
    bool is_intact;
    _Atomic(struct eventset *) sets[MAX_EVENT_SETS];
    char back_margin[LARGEST_PAGE];
};

extern HIDDEN struct handle_table handle_table;

ALWAYS_INLINE _Atomic(struct eventset *) *handle_slot(int handle)
{
    _Atomic(struct eventset *) *sets = handle_table.sets;

    /* Or gcc would add the margin to the handle, in two more instructions. */
    __asm__("" : "+r"(sets));
    return &sets[(unsigned)handle % MAX_EVENT_SETS];
}

/* NULL for a bad handle. A set's memory is only ever reused for another set. */
ALWAYS_INLINE struct eventset *handle_lookup(int handle)
{
    struct eventset *set = LOAD_RELAXED(*handle_slot(handle));

    /* An atomic load would take one more instruction on arm64. */
    RACY_READS_BEGIN();
    bool is_it = set && *(const volatile int *)&set->handle == handle;
    RACY_READS_END();
    return LIKELY(is_it) ? set : NULL;
}

/* Notes why a handle may be bad, and returns PAPI_ENOEVST. Safe in signal handlers. */
COLD int handle_refuse(void);

void handles_prepare(void);

/* Stores the handle in the set, and returns it. */
int handle_assign(struct eventset *set);
void handle_free(struct eventset *set);

/* The kernel empties the table in every forked child, whether or not fork handlers run. */
bool handles_were_wiped(void);

#endif
