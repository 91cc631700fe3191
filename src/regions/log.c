#include "regions/log.h"

#include <errno.h>
#include <stdlib.h>

/* For all threads together, since a log outlives its thread. */
static atomic_llong bytes_left = MAX_LOG_BYTES;

static bool grow(struct log *log)
{
    int capacity = log->capacity ? 4 * log->capacity : 16, saved_errno = errno;

    capacity = capacity < MAX_LOGGED ? capacity : MAX_LOGGED;
    long long added = (capacity - log->count) * (long long)log_item_size();
    bool may_grow = added > 0 && atomic_fetch_sub(&bytes_left, added) >= added;
    char *items = may_grow ? realloc(log->items, (size_t)capacity * log_item_size()) : NULL;
    log->items = items ? items : log->items;
    log->capacity = items ? capacity : -1;
    errno = saved_errno;
    return items;
}

int log_append(struct log *log, const struct path *path, int parent)
{
    if (log_is_full(log) || (log->count == log->capacity && !grow(log)))
        return NOT_LOGGED;
    *log_item(log, log->count) = (struct logged){.path = path, .parent = parent};
    if (!path) {
        struct logged *entry = log_item(log, parent);
        log_item(log, entry->last_read ? entry->last_read : parent)->next_read = log->count;
        entry->last_read = log->count;
    }
    return log->count++;
}
