#include "core/handles.h"

#include "base/error.h"

#include <papi.h>
#include <sys/mman.h>

struct handle_table handle_table;

/* Mapped once and for good, so that look-ups never meet a table that moves. */
static struct mapping {
    bool is_intact;
    _Atomic(struct eventset *) sets[MAX_EVENT_SETS];
} * mapping;

static int lowest_free;

int handle_refuse(void)
{
    return FAIL(PAPI_ENOEVST, "no event set has this handle: it was never created, or it ended "
                              "with PAPI_destroy_eventset, PAPI_shutdown or a fork");
}

int handles_prepare(void)
{
    if (mapping)
        return PAPI_OK;
    void *memory =
        mmap(NULL, sizeof *mapping, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return FAIL_NO_MEMORY();
    madvise(memory, sizeof *mapping, MADV_WIPEONFORK);
    /* One huge page would cost more to clear than the whole of init. */
    madvise(memory, sizeof *mapping, MADV_NOHUGEPAGE);
    mapping = memory;
    mapping->is_intact = true;
    handle_table.sets = mapping->sets;
    return PAPI_OK;
}

int handle_assign(struct eventset *set)
{
    int limit = (int)handle_table.limit;

    while (lowest_free < limit && mapping->sets[lowest_free])
        lowest_free++;
    if (lowest_free == MAX_EVENT_SETS)
        return FAILF(PAPI_ECOUNT, "there are %d event sets already; destroy some", MAX_EVENT_SETS);
    mapping->sets[lowest_free] = set;
    if (lowest_free == limit)
        handle_table.limit++;
    return lowest_free++;
}

void handle_free(int handle)
{
    mapping->sets[handle] = NULL;
    if (handle < lowest_free)
        lowest_free = handle;
}

bool handles_were_wiped(void)
{
    return mapping && !mapping->is_intact;
}

void handles_clear(void)
{
    if (!mapping)
        return;
    handle_table.limit = 0;
    lowest_free = 0;
    mapping->is_intact = true;
}
