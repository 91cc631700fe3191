#include "perf/sampled_event.h"

#include "platform/own_reads.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* PERF_FORMAT_LOST, which older headers lack. */
enum { READ_LOSSES = 16 };

static int open_event(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
    long fd = syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

    return fd < 0 ? -errno : (int)fd;
}

int perf_sampled_open(struct perf_event_attr attr, pid_t tid, int cpu)
{
    attr.size = sizeof attr;
    attr.disabled = 1;
    attr.read_format = READ_LOSSES;
    int fd = open_event(&attr, tid, cpu);
    if (fd != -EINVAL)
        return fd;
    attr.read_format = 0;
    return open_event(&attr, tid, cpu);
}

uint64_t perf_sampled_losses(int fd)
{
    struct {
        uint64_t count, losses;
    } reading = {0};

    return own_read(fd, &reading, sizeof reading) == sizeof reading ? reading.losses : 0;
}
