/* A thread's first entries into regions, one by one, as PAPI's report lists them. */
#ifndef TALLY_REGIONS_LOG_H
#define TALLY_REGIONS_LOG_H

#include "regions/paths.h"
#include "regions/plan.h"

enum { MAX_LOGGED = 10000, MAX_LOG_BYTES = 16 << 20 };

/* An entry or, with no path, a PAPI_hl_read within the entry that is its parent. */
struct logged {
    struct path *path;
    int parent;
    int next_read, last_read; /* 0 for none */
    int64_t begin_ns;
    long long values[]; /* nanoseconds, then the events as counted */
};

struct log {
    char *items;
    size_t item_size;
    int count, capacity; /* a log that could not grow has capacity -1, and stays full */
};

static inline size_t log_item_size(void)
{
    return sizeof(struct logged) + (size_t)(plan.event_count + 1) * sizeof(long long);
}

static inline struct logged *log_item(const struct log *log, int index)
{
    return (struct logged *)(log->items + (size_t)index * log->item_size);
}

bool log_grow(struct log *log);

/* Each returns the new item's index, or NOT_LOGGED. */
ALWAYS_INLINE int log_append(struct log *log, struct path *path, int parent)
{
    if (log->count >= log->capacity && (log->capacity < 0 || !log_grow(log)))
        return NOT_LOGGED;
    *log_item(log, log->count) = (struct logged){.path = path, .parent = parent};
    COMPILER_BARRIER();
    return log->count++;
}

int log_append_read(struct log *log, int entry);

#endif
