/* What a process has read and written, from /proc/PID/io, less the library's own share. */
#include "../common/file_events.h"

#include <stdio.h>
#include <unistd.h>

static const struct {
    const char *name, *units, *description;
    enum tally_own_io own_io;
} fields[] = {
    {"rchar", "bytes", "Read by the process, from any kind of file", TALLY_OWN_READ_BYTES},
    {"syscr", "", "System calls of the process that read", TALLY_OWN_READ_CALLS},
    {"wchar", "bytes", "Written by the process, to any kind of file", TALLY_OWN_WRITTEN_BYTES},
    {"syscw", "", "System calls of the process that write", TALLY_OWN_WRITE_CALLS},
    {"read_bytes", "bytes", "Fetched from storage for the process", TALLY_OWN_NOTHING},
    {"write_bytes", "bytes", "Sent towards storage by the process", TALLY_OWN_NOTHING},
    {"cancelled_write_bytes", "bytes", "Written, but deleted before they were stored",
     TALLY_OWN_NOTHING},
};

static int walk(struct file_search *search)
{
    char name[PAPI_MIN_STR_LEN];

    if (access("/proc/self/io", R_OK) != 0)
        return PAPI_OK;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        struct file_event event = {name,
                                   "io",
                                   fields[i].description,
                                   fields[i].units,
                                   .is_of_process = true,
                                   .own_io = fields[i].own_io};
        snprintf(name, sizeof name, "io:::%s", fields[i].name);
        snprintf(event.key, sizeof event.key, "%s:", fields[i].name);
        file_offer(search, &event);
    }
    return PAPI_OK;
}

FILE_COMPONENT(io, "What the process reads and writes", walk,
               "/proc/self/io cannot be read; the kernel needs CONFIG_TASK_IO_ACCOUNTING",
               .example = "io:::wchar");
