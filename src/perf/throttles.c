#include "perf/throttles.h"

#include "perf/ring.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

struct perf_throttles {
    struct perf_ring ring;
    atomic_uint count;
    struct perf_throttles *next;
};

int perf_throttles_watch(struct perf_throttles **list, int fd)
{
    struct perf_throttles *watch = calloc(1, sizeof *watch);
    int result = watch ? perf_ring_map(&watch->ring, fd, 1) : -ENOMEM;

    if (result < 0) {
        free(watch);
        return -ENOMEM;
    }
    watch->next = *list;
    *list = watch;
    return 0;
}

/* A sample is a bare header. A ring with no room for a throttle's record tells nothing. */
static bool shows_throttle(const struct perf_ring *ring, uint64_t head)
{
    enum { THROTTLE_RECORD = 32 };
    uint64_t tail = __atomic_load_n(&ring->control->data_tail, __ATOMIC_RELAXED);

    if (head <= tail)
        return false;
    if (head - tail + THROTTLE_RECORD >= ring->size)
        return true;
    for (; tail < head; tail += sizeof(struct perf_event_header))
        if (((const struct perf_event_header *)(ring->data + tail % ring->size))->type !=
            PERF_RECORD_SAMPLE)
            return true;
    return false;
}

static uint64_t look(struct perf_throttles *watch)
{
    uint64_t head = __atomic_load_n(&watch->ring.control->data_head, __ATOMIC_ACQUIRE);

    if (shows_throttle(&watch->ring, head))
        watch->count++;
    return head;
}

unsigned perf_throttles_count(struct perf_throttles *list)
{
    unsigned sum = 0;

    for (; list; list = list->next) {
        look(list);
        sum += list->count;
    }
    return sum;
}

void perf_throttles_drain(struct perf_throttles *list)
{
    for (; list; list = list->next)
        __atomic_store_n(&list->ring.control->data_tail, look(list), __ATOMIC_RELEASE);
}

void perf_throttles_close(struct perf_throttles *list, bool in_forked_child)
{
    while (list) {
        struct perf_throttles *next = list->next;
        if (!in_forked_child)
            perf_ring_unmap(&list->ring);
        free(list);
        list = next;
    }
}
