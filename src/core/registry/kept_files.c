#include "core/registry/kept_files.h"

#include "platform/own_file.h"
#include "platform/own_reads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

struct tally_file {
    struct own_file own;
    atomic_bool is_superseded; /* a later one got the same number, for what may be the same file */
    bool notes_own_io;
    LIST_ENTRY(tally_file) link;
};

static LIST_HEAD(, tally_file) files;

int kept_file_open(const char *path, bool notes_own_io, struct tally_file **opened)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return FAILF(errno == EACCES ? PAPI_EPERM : PAPI_ESYS, "%s: %s", path, strerror(errno));
    struct tally_file *file = malloc(sizeof *file), *earlier;
    if (!file) {
        close(fd);
        return FAIL_NO_MEMORY();
    }
    *file = (struct tally_file){.own = own_file_adopt(fd), .notes_own_io = notes_own_io};
    LIST_FOREACH(earlier, &files, link)
        if (earlier->own.fd == fd)
            earlier->is_superseded = true;
    LIST_INSERT_HEAD(&files, file, link);
    own_reads_watchers += notes_own_io;
    *opened = file;
    return PAPI_OK;
}

static int descriptor_of(const struct tally_file *file)
{
    return file->is_superseded ? -1 : own_file_fd(&file->own);
}

int kept_file_read(struct tally_file *file, char *buffer, size_t size,
                   uint64_t own_io[TALLY_OWN_IO_KINDS])
{
    struct read_totals own;
    int fd = descriptor_of(file);

    if (fd < 0)
        return FAIL(PAPI_ESYS, "the program closed the descriptor of an event's file; empty the "
                               "set, and add its events again");
    long length = own_read_from_start(fd, buffer, size - 1, &own);
    if (length < 0)
        return length == -ESRCH ? TALLY_COUNTERS_STALE
                                : FAIL(PAPI_ESYS, "an event's file can no longer be read");
    buffer[length] = '\0';
    if (!own_io)
        return PAPI_OK;
    own = file->notes_own_io ? own : (struct read_totals){0};
    own_io[TALLY_OWN_NOTHING] = 0;
    own_io[TALLY_OWN_READ_CALLS] = own.calls;
    own_io[TALLY_OWN_READ_BYTES] = own.bytes;
    own_io[TALLY_OWN_WRITE_CALLS] = own.write_calls;
    own_io[TALLY_OWN_WRITTEN_BYTES] = own.written_bytes;
    return PAPI_OK;
}

void kept_file_close(struct tally_file *file)
{
    own_reads_watchers -= file->notes_own_io;
    if (descriptor_of(file) >= 0)
        own_file_close(&file->own);
    LIST_REMOVE(file, link);
    free(file);
}
