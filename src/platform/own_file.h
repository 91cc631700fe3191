/*
 * A descriptor that the library keeps between calls. The program may close it, and open a file of
 * its own under the same number, so ask before each use. perf/descriptor.h does the same for
 * events. Safe in signal handlers; errno is left alone.
 */
#ifndef TALLY_PLATFORM_OWN_FILE_H
#define TALLY_PLATFORM_OWN_FILE_H

#include <stdbool.h>
#include <sys/types.h>

struct own_file {
    int fd; /* -1 for none */
    dev_t device;
    ino_t inode;
};

/* Takes over a descriptor that only the library has, and that sends no signals. -1 gives none. */
struct own_file own_file_adopt(int fd);

/* The descriptor, or -1 if it is no longer this file. */
int own_file_fd(const struct own_file *file);

void own_file_close(struct own_file *file);

/* As socketpair of AF_UNIX. It leaves the standard numbers free, which a daemon expects to get
 * back. */
int own_socket_pair(int type, int ends[2]);

#endif
