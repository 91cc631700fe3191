#ifndef TALLY_PLATFORM_PIDFD_H
#define TALLY_PLATFORM_PIDFD_H

#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

/* For headers from before Linux 5.3. MIPS has other numbers, and answers this one with ENOSYS. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* A descriptor that becomes readable when the process ends, or -1, as on older kernels. */
static inline int open_pidfd(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

#endif
