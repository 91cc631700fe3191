/* What a component's own threads need. The futex calls are safe in handlers, and keep errno. */
#ifndef TALLY_COMMON_WAITING_H
#define TALLY_COMMON_WAITING_H

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ONE_SECOND_NS INT64_C(1000000000)
#define NO_DEADLINE INT64_MAX

static inline int64_t monotonic_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * ONE_SECOND_NS + now.tv_nsec;
}

/*
 * Waits while the word has that value, or until a signal comes. False at the deadline, which is of
 * monotonic_ns. Before glibc 2.30, semaphores time out only by the wall clock, which can be set.
 */
static inline bool futex_wait_until(atomic_uint *word, unsigned value, int64_t deadline_ns)
{
    const int saved_errno = errno;
    /* This call takes two longs, even where time_t is wider. */
    const long until[2] = {(long)(deadline_ns / ONE_SECOND_NS),
                           (long)(deadline_ns % ONE_SECOND_NS)};
    const bool is_late =
        syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value,
                deadline_ns == NO_DEADLINE ? NULL : until, NULL, FUTEX_BITSET_MATCH_ANY) != 0 &&
        errno == ETIMEDOUT;

    errno = saved_errno;
    return !is_late;
}

static inline void futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* As pthread_create. The thread, and any that it starts, takes none of the program's signals. */
static inline int start_own_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
    sigset_t all, mask;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    int error = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}

#endif
