#include "perfctr/tripwire.h"

#include <sys/mman.h>
#include <unistd.h>

int pctr_tripwire_open(struct pctr_tripwire *wire, int fd)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    /* Read-only, so that the kernel overwrites old records and never runs out of room. */
    void *pages = mmap(NULL, 2 * page_size, PROT_READ, MAP_SHARED, fd, 0);

    if (pages == MAP_FAILED)
        return -ENOMEM;
    *wire = (struct pctr_tripwire){.page = pages, .page_size = page_size};
    return 0;
}

void pctr_tripwire_close(struct pctr_tripwire *wire, bool in_forked_child)
{
    if (wire->page && !in_forked_child)
        munmap((void *)wire->page, 2 * wire->page_size);
    wire->page = NULL;
}

static uint64_t head_of(const struct pctr_tripwire *wire)
{
    return __atomic_load_n(&wire->page->data_head, __ATOMIC_ACQUIRE);
}

bool pctr_tripwire_has_tripped(const struct pctr_tripwire *wire)
{
    const char *records = (const char *)wire->page + wire->page_size;
    struct perf_event_header record;

    for (uint64_t at = wire->armed_at, head = head_of(wire); at < head; at += record.size) {
        memcpy(&record, records + at % wire->page_size, sizeof record);
        if (record.type == PERF_RECORD_SAMPLE || record.size == 0)
            return true;
    }
    return false;
}

int pctr_tripwire_arm(struct pctr_tripwire *wire, const struct perf_member *event, bool new_period)
{
    /* A refresh adds to the number of overflows allowed, which must never exceed one. */
    bool is_spent = !wire->was_armed || pctr_tripwire_has_tripped(wire);

    if (is_spent || new_period) {
        long result = arch_syscall(SYS_ioctl, event->fd, PERF_EVENT_IOC_PERIOD,
                                   (long)&event->attr.sample_period);
        if (result < 0)
            return (int)result;
    }
    if (!is_spent)
        return (int)arch_syscall(SYS_ioctl, event->fd, PERF_EVENT_IOC_ENABLE, 0);
    wire->armed_at = head_of(wire);
    wire->was_armed = true;
    return (int)arch_syscall(SYS_ioctl, event->fd, PERF_EVENT_IOC_REFRESH, 1);
}
