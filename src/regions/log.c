#include "regions/log.h"
#include "platform/signals.h"

#include <errno.h>
#include <stdlib.h>

/* For all threads together, since a log outlives its thread. */
static atomic_llong bytes_left = MAX_LOG_BYTES;

bool log_grow(struct log *log)
{
    int capacity = log->capacity ? 4 * log->capacity : 16, saved_errno = errno;
    sigset_t mask;

    /* A handler that jumped out of realloc would leave the heap locked. */
    signals_block(&mask);
    log->item_size = log_item_size();
    capacity = capacity < MAX_LOGGED ? capacity : MAX_LOGGED;
    long long added = (capacity - log->count) * (long long)log->item_size;
    bool may_grow = added > 0 && atomic_fetch_sub(&bytes_left, added) >= added;
    char *items = may_grow ? realloc(log->items, (size_t)capacity * log->item_size) : NULL;
    log->items = items ? items : log->items;
    log->capacity = items ? capacity : -1;
    signals_restore(&mask);
    errno = saved_errno;
    return items;
}

int log_append_read(struct log *log, int entry)
{
    int index = entry == NOT_LOGGED ? NOT_LOGGED : log_append(log, NULL, entry);

    if (index != NOT_LOGGED) {
        struct logged *logged = log_item(log, entry);
        log_item(log, logged->last_read ? logged->last_read : entry)->next_read = index;
        logged->last_read = index;
    }
    return index;
}
