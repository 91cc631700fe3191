#include "core/handles.h"

#include "base/error.h"

#include <limits.h>
#include <papi.h>
#include <stdint.h>
#include <sys/mman.h>

BULKY struct handle_table handle_table;

static bool is_prepared;
static int next_handle, sets_in_use;

int handle_refuse(void)
{
    return FAIL(PAPI_ENOEVST, "no event set has this handle: it was never created, or it ended "
                              "with PAPI_destroy_eventset, PAPI_shutdown or a fork");
}

void handles_prepare(void)
{
    if (!is_prepared) {
        char *first = (char *)&handle_table.is_intact;
        first -= (uintptr_t)first % LARGEST_PAGE;
        madvise(first, (size_t)(handle_table.back_margin - first), MADV_WIPEONFORK);
    }
    is_prepared = handle_table.is_intact = true;
}

int handle_assign(struct eventset *set)
{
    int handle;

    if (sets_in_use == MAX_EVENT_SETS)
        return FAILF(PAPI_ECOUNT, "there are %d event sets already; destroy some", MAX_EVENT_SETS);
    do {
        handle = next_handle;
        next_handle = handle < INT_MAX ? handle + 1 : 0;
    } while (*handle_slot(handle));
    sets_in_use++;
    set->handle = handle;
    *handle_slot(handle) = set;
    return handle;
}

void handle_free(struct eventset *set)
{
    *handle_slot(set->handle) = NULL;
    set->handle = PAPI_NULL;
    sets_in_use--;
}

bool handles_were_wiped(void)
{
    return is_prepared && !handle_table.is_intact;
}
