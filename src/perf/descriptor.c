#include "perf/descriptor.h"

#include "platform/quiet.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Only perf's descriptors know this request, and it changes nothing. */
static long ask_id(int fd, uint64_t *id)
{
    uint64_t before = quiet_enter();
    long result = arch_syscall(SYS_ioctl, fd, (long)PERF_EVENT_IOC_ID, (long)id);

    quiet_leave();
    if (result == 0)
        quiet_learn(quiet_spell.end - before);
    return result;
}

THREAD_LOCAL bool perf_fd_spares_program;

/* A descriptor stays open when the limit is lowered again. The program never sees the higher one
 * for long, since select(2) cannot take such numbers. */
static int move_above_limit(int fd, struct rlimit limit)
{
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};

    if (limit.rlim_max == limit.rlim_cur || setrlimit(RLIMIT_NOFILE, &raised) != 0)
        return -1;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, (int)limit.rlim_cur);
    setrlimit(RLIMIT_NOFILE, &limit);
    return moved;
}

/* A daemon closes its standard descriptors, and expects to get their numbers back. */
static NOINLINE int leave_standard_number(int fd)
{
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

    close(fd);
    return moved < 0 ? -EMFILE : moved;
}

/* The kernel gives out the lowest free number, so a high one means that few are left. */
static NOINLINE int spare_program(int fd)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || (rlim_t)fd < limit.rlim_cur / 2)
        return fd;
    int moved = move_above_limit(fd, limit);
    if (moved < 0 && (rlim_t)fd < limit.rlim_cur / 4 * 3)
        return fd;
    close(fd);
    return moved < 0 ? -EMFILE : moved;
}

int perf_fd_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader, uint64_t *id)
{
    /* As in a target, a tid below -1 stands for a cgroup's descriptor. */
    int fd = (int)syscall(SYS_perf_event_open, attr, tid < -1 ? -2 - tid : tid, cpu, leader,
                          PERF_FLAG_FD_CLOEXEC | (tid < -1 ? PERF_FLAG_PID_CGROUP : 0));

    if (fd < 0)
        return -errno;
    if (fd <= STDERR_FILENO && (fd = leave_standard_number(fd)) < 0)
        return fd;
    if (perf_fd_spares_program && (fd = spare_program(fd)) < 0)
        return fd;
    long result = id ? ask_id(fd, id) : 0;
    if (result == 0)
        return fd;
    close(fd);
    return (int)result;
}

bool perf_fd_is(int fd, uint64_t id)
{
    uint64_t found = 0;

    return ask_id(fd, &found) == 0 && found == id;
}

int perf_fd_control(int fd, uint64_t id, unsigned long request, long argument)
{
    return perf_fd_is(fd, id) ? (int)arch_syscall(SYS_ioctl, fd, (long)request, argument) : -EBADF;
}

void perf_fd_close(int fd, uint64_t id)
{
    if (perf_fd_is(fd, id))
        arch_syscall(SYS_close, fd, 0, 0);
}
