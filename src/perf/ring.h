/* The buffer into which the kernel writes an event's records. Failures are -errno. */
#ifndef TALLY_PERF_RING_H
#define TALLY_PERF_RING_H

#include "platform/perf_abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct perf_ring {
    struct perf_event_mmap_page *control; /* NULL while nothing is mapped */
    const char *data;
    size_t size;
};

/* Maps `pages` of data, a power of two; fewer if the user's locked memory is short. */
int perf_ring_map(struct perf_ring *ring, int fd, size_t pages);

/* A forked child has no such mapping, and must just forget it. */
void perf_ring_unmap(struct perf_ring *ring);

/*
 * Moves the oldest record into the buffer, cut to its capacity; false if there is none. One reader
 * at a time. Safe in signal handlers.
 */
bool perf_ring_take(struct perf_ring *ring, struct perf_event_header *record, size_t capacity);

#endif
