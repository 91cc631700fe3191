#ifndef TALLY_BASE_THREAD_ID_H
#define TALLY_BASE_THREAD_ID_H

#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

/* The kernel's id of the calling thread. glibc has gettid only from version 2.30 on. */
static inline pid_t current_tid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

/* Whether the thread belongs to this process. Signal 0 is checked, but never sent. */
static inline bool is_own_thread(pid_t tid)
{
    return syscall(SYS_tgkill, getpid(), tid, 0) == 0;
}

#endif
