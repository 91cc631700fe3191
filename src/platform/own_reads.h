/*
 * The library's own read(2) and write(2) calls, which the kernel adds to the process's I/O
 * statistics. While anybody watches, they are noted, so that they can be taken out again. Safe in
 * signal handlers.
 */
#ifndef TALLY_PLATFORM_OWN_READS_H
#define TALLY_PLATFORM_OWN_READS_H

#include "platform/arch.h"

#include <stddef.h>
#include <sys/syscall.h>

struct read_totals {
    uint64_t calls, bytes;
    uint64_t write_calls, written_bytes;
};

extern HIDDEN atomic_int own_reads_watchers;

long own_read_noted(int fd, void *buffer, size_t size);

/* Returns the length, or -errno. */
ALWAYS_INLINE long own_read(int fd, void *buffer, size_t size)
{
    if (UNLIKELY(LOAD_RELAXED(own_reads_watchers)))
        return own_read_noted(fd, buffer, size);
    return arch_syscall(SYS_read, fd, (long)buffer, (long)size);
}

/* Returns the length, or -errno. */
long own_write(int fd, const void *buffer, size_t size);

/* Reads from the file's beginning, and stores the totals of all the noted reads before this one. */
long own_read_from_start(int fd, void *buffer, size_t size, struct read_totals *before);

#endif
