#include "perf/sampled_event.h"

#include "perf/descriptor.h"
#include "platform/own_reads.h"

#include <errno.h>
#include <stddef.h>

/* PERF_FORMAT_LOST, which older headers lack. */
enum { READ_LOSSES = 16 };

int perf_sampled_open(struct perf_event_attr attr, pid_t tid, int cpu, uint64_t *id)
{
    attr.size = sizeof attr;
    attr.disabled = 1;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | READ_LOSSES;
    int fd = perf_fd_open(&attr, tid, cpu, -1, id);
    if (fd != -EINVAL)
        return fd;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
    return perf_fd_open(&attr, tid, cpu, -1, id);
}

bool perf_sampled_read(int fd, uint64_t id, struct sampled_totals *totals)
{
    *totals = (struct sampled_totals){0};
    if (!perf_fd_is(fd, id))
        return false;
    long length = own_read(fd, totals, offsetof(struct sampled_totals, has_losses));
    totals->has_losses = length == offsetof(struct sampled_totals, has_losses);
    return length > 0;
}
