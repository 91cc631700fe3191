/* What is found out once for the life of the process, by any thread and with no lock. */
#ifndef TALLY_BASE_FINDING_H
#define TALLY_BASE_FINDING_H

#include "base/error.h"

#include <papi.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Points `place` to a copy of the draft, unless another thread came first. */
static inline int finding_keep(_Atomic(const void *) *place, const void *draft, size_t size)
{
    const void *none = NULL;
    void *copy = malloc(size);

    if (!copy)
        return FAIL_NO_MEMORY();
    if (!atomic_compare_exchange_strong(place, &none, memcpy(copy, draft, size)))
        free(copy);
    return PAPI_OK;
}

#endif
