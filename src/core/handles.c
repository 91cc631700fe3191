#include "core/handles.h"

#include "base/error.h"

#include <papi.h>
#include <stdint.h>
#include <sys/mman.h>

BULKY struct handle_table handle_table;

static bool is_prepared;
static int lowest_free;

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
    while (lowest_free < MAX_EVENT_SETS && handle_table.sets[lowest_free])
        lowest_free++;
    if (lowest_free == MAX_EVENT_SETS)
        return FAILF(PAPI_ECOUNT, "there are %d event sets already; destroy some", MAX_EVENT_SETS);
    handle_table.sets[lowest_free] = set;
    return lowest_free++;
}

void handle_free(int handle)
{
    handle_table.sets[handle] = NULL;
    if (handle < lowest_free)
        lowest_free = handle;
}

bool handles_were_wiped(void)
{
    return is_prepared && !handle_table.is_intact;
}
