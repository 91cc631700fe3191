#include "platform/own_reads.h"

#include "platform/signals.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

atomic_int own_reads_watchers;

/* A read and its note are one step, or another thread could see the first without the second. */
static _Atomic pid_t locking_process;
static struct read_totals totals;

/* A lock that another process holds was inherited through a fork, and is free. */
static void lock(void)
{
    pid_t self = getpid();

    while (atomic_exchange(&locking_process, self) == self)
        sched_yield();
}

static long read_and_note(int fd, void *buffer, size_t size, struct read_totals *before)
{
    int saved_errno = errno;
    sigset_t mask;

    signals_block(&mask);
    lock();
    if (before)
        *before = totals;
    /* Unlike the C library's, these cannot be cancelled. Zeros suit every ABI's form of offset. */
    long length = before ? syscall(SYS_pread64, fd, buffer, size, 0L, 0L, 0L)
                         : syscall(SYS_read, fd, buffer, size);
    length = length < 0 ? -errno : length;
    totals.calls += length != -EBADF;
    totals.bytes += length > 0 ? (uint64_t)length : 0;
    locking_process = 0;
    signals_restore(&mask);
    errno = saved_errno;
    return length;
}

long own_read_noted(int fd, void *buffer, size_t size)
{
    return read_and_note(fd, buffer, size, NULL);
}

long own_write(int fd, const void *buffer, size_t size)
{
    sigset_t mask;

    if (!own_reads_watchers)
        return arch_syscall(SYS_write, fd, (long)buffer, (long)size);
    signals_block(&mask);
    lock();
    long length = arch_syscall(SYS_write, fd, (long)buffer, (long)size);
    totals.write_calls++;
    totals.written_bytes += length > 0 ? (uint64_t)length : 0;
    locking_process = 0;
    signals_restore(&mask);
    return length;
}

long own_read_from_start(int fd, void *buffer, size_t size, struct read_totals *before)
{
    return read_and_note(fd, buffer, size, before);
}
