/* What a process has read and written, from /proc/PID/io, less the library's own reads. */
#include "base/text.h"
#include "component/component.h"
#include "platform/files.h"
#include "platform/own_reads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PREFIX "io:::"

enum { RCHAR, SYSCR };

static const struct {
    const char *name, *units, *description;
} fields[] = {
    [RCHAR] = {PREFIX "rchar", "bytes", "Read by the process, from any kind of file"},
    [SYSCR] = {PREFIX "syscr", "", "System calls of the process that read"},
    {PREFIX "wchar", "bytes", "Written by the process, to any kind of file"},
    {PREFIX "syscw", "", "System calls of the process that write"},
    {PREFIX "read_bytes", "bytes", "Fetched from storage for the process"},
    {PREFIX "write_bytes", "bytes", "Sent towards storage by the process"},
    {PREFIX "cancelled_write_bytes", "bytes", "Written, but deleted before they were stored"},
};

struct io_group {
    struct counters base;
    int fd; /* it stays open, since only root may open the file once the process has ended */
    bool is_own;
    int size;
    int members[LENGTH_OF(fields)];
    _Atomic uint64_t last_seen[LENGTH_OF(fields)];
};

static int probe(void)
{
    return access("/proc/self/io", R_OK) == 0
               ? PAPI_OK
               : FAILF(PAPI_ENOSUPP,
                       "/proc/self/io: %s; the kernel needs CONFIG_TASK_IO_ACCOUNTING",
                       strerror(errno));
}

static void list(const char *parent, name_visitor *visit, void *context)
{
    for (int i = 0; !parent && i < LENGTH_OF(fields); i++)
        visit(fields[i].name, context);
}

static int field_of(const struct native_event *event)
{
    int field = LENGTH_OF(fields) - 1;

    while (field >= 0 && !text_equal(event->name, fields[field].name))
        field--;
    return field;
}

static int resolve(struct native_event *event)
{
    int field = field_of(event);

    if (field < 0)
        return FAILF(PAPI_ENOEVNT, "there is no event \"%s\"", event->name);
    event->name = (char *)fields[field].name;
    event->description = fields[field].description;
    event->units = fields[field].units;
    event->location = LOCATION_PROCESS;
    return PAPI_OK;
}

static int read_group(struct counters *counters, struct reading *reading)
{
    struct io_group *group = (struct io_group *)counters;
    struct read_totals own;
    char text[512] = "";
    long length = own_read_from_start(group->fd, text, sizeof text - 1, &own);

    reading->enabled = reading->running = 0;
    for (int i = 0; i < group->size; i++) {
        int field = group->members[i];
        const char *digits = file_field(text, fields[field].name + strlen(PREFIX));
        uint64_t excess = field == RCHAR ? own.bytes : field == SYSCR ? own.calls : 0;
        if (!digits && length != -ESRCH)
            return FAIL(PAPI_ESYS, "the process's I/O statistics can no longer be read");
        reading->values[i] =
            digits ? text_to_count(&digits) - (group->is_own ? excess : 0) : group->last_seen[i];
        group->last_seen[i] = reading->values[i];
    }
    return length == -ESRCH ? COUNTERS_STALE : PAPI_OK;
}

static int join(struct counters *counters, const struct request *request)
{
    struct io_group *group = (struct io_group *)counters;

    if (group->size == LENGTH_OF(group->members))
        return COUNTERS_FOREIGN;
    group->members[group->size++] = field_of(request->event);
    return PAPI_OK;
}

static void close_group(struct counters *counters, bool in_forked_child)
{
    struct io_group *group = (struct io_group *)counters;

    (void)in_forked_child;
    own_reads_watchers -= group->is_own;
    close(group->fd);
    free(group);
}

static int open_group(const struct request *request, const struct target *target,
                      struct counters **counters)
{
    static const struct counters_ops ops = {.read = read_group, .close = close_group, .join = join};
    char path[32] = "/proc/self/io";

    if (target->tid < 0)
        return FAIL(PAPI_ECMP, "the component io counts a process, not CPUs");
    bool is_own = tgkill(getpid(), target->tid, 0) == 0;
    if (!is_own)
        snprintf(path, sizeof path, "/proc/%d/io", (int)target->tid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAILF(errno == EACCES ? PAPI_EPERM : PAPI_ESYS, "%s: %s", path, strerror(errno));
    struct io_group *group = malloc(sizeof *group);
    if (!group) {
        close(fd);
        return FAIL_NO_MEMORY();
    }
    *group = (struct io_group){.base.ops = &ops, .fd = fd, .is_own = is_own};
    own_reads_watchers += is_own;
    *counters = &group->base;
    return join(*counters, request);
}

const struct component io_component = {
    .name = "io",
    .description = "What the process reads and writes",
    .ignores_targets = true,
    .probe = probe,
    .list = list,
    .resolve = resolve,
    .open = open_group,
};
