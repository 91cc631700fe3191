#include "overflow_stop.h"

#include <sys/mman.h>
#include <unistd.h>

int pctr_overflow_stop_open(struct pctr_overflow_stop *stop, int fd)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    /* Read-only, so that the kernel overwrites old records and never runs out of room. */
    void *pages = mmap(NULL, 2 * page_size, PROT_READ, MAP_SHARED, fd, 0);

    if (pages == MAP_FAILED)
        return -ENOMEM;
    *stop = (struct pctr_overflow_stop){.page = pages, .page_size = page_size};
    return 0;
}

void pctr_overflow_stop_close(struct pctr_overflow_stop *stop, bool in_forked_child)
{
    if (stop->page && !in_forked_child)
        munmap((void *)stop->page, 2 * stop->page_size);
    stop->page = NULL;
}

static uint64_t head_of(const struct pctr_overflow_stop *stop)
{
    return __atomic_load_n(&stop->page->data_head, __ATOMIC_ACQUIRE);
}

bool pctr_overflow_stop_has_fired(const struct pctr_overflow_stop *stop)
{
    const char *records = (const char *)stop->page + stop->page_size;
    struct perf_event_header record;

    for (uint64_t at = stop->armed_at, head = head_of(stop); at < head; at += record.size) {
        memcpy(&record, records + at % stop->page_size, sizeof record);
        if (record.type == PERF_RECORD_SAMPLE || record.size == 0)
            return true;
    }
    return false;
}

int pctr_overflow_stop_prepare(struct pctr_overflow_stop *stop, const struct perf_member *event,
                               bool new_period, struct pctr_step *step)
{
    /* A refresh adds to the number of overflows allowed, which must never exceed one. */
    bool is_spent = !stop->was_armed || pctr_overflow_stop_has_fired(stop);

    if (is_spent || new_period) {
        int result =
            perf_member_control(event, PERF_EVENT_IOC_PERIOD, (long)&event->attr.sample_period);
        if (result < 0)
            return result;
    }
    *step =
        (struct pctr_step){event->fd, is_spent ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE};
    if (is_spent)
        stop->armed_at = head_of(stop);
    stop->was_armed = true;
    return 0;
}
