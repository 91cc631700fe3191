#include "perf/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int perf_ring_map(struct perf_ring *ring, int fd, size_t pages)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    for (;; pages /= 2) {
        /* Writable, or the kernel would overwrite records that have not been read. */
        char *memory = mmap(NULL, (pages + 1) * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (memory != MAP_FAILED) {
            *ring = (struct perf_ring){(void *)memory, memory + page, pages * page};
            return 0;
        }
        if (pages <= 1 || (errno != EPERM && errno != ENOMEM))
            return -errno;
    }
}

void perf_ring_unmap(struct perf_ring *ring)
{
    if (ring->control)
        munmap(ring->control, (size_t)(ring->data - (const char *)ring->control) + ring->size);
    *ring = (struct perf_ring){0};
}

bool perf_ring_take(struct perf_ring *ring, struct perf_event_header *record, size_t capacity)
{
    uint64_t tail = ring->control->data_tail;

    if (__atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) == tail)
        return false;
    /* Records are aligned, so a header never wraps. The rest may. */
    size_t start = (size_t)(tail & (ring->size - 1));
    size_t size = ((const struct perf_event_header *)(ring->data + start))->size;
    size_t wanted = size < capacity ? size : capacity;
    size_t before_end = wanted < ring->size - start ? wanted : ring->size - start;
    memcpy(record, ring->data + start, before_end);
    memcpy((char *)record + before_end, ring->data, wanted - before_end);
    __atomic_store_n(&ring->control->data_tail, tail + size, __ATOMIC_RELEASE);
    return true;
}
