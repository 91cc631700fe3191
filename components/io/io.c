/* What a process has read and written, from /proc/PID/io, less the library's own reads and writes.
 */
#include "base/text.h"
#include "base/thread_id.h"
#include "core/registry/component.h"
#include "platform/files.h"
#include "platform/own_file.h"
#include "platform/own_reads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#define PREFIX "io:::"

enum { RCHAR, SYSCR, WCHAR, SYSCW };

static const struct {
    const char *name, *units, *description;
} fields[] = {
    [RCHAR] = {PREFIX "rchar", "bytes", "Read by the process, from any kind of file"},
    [SYSCR] = {PREFIX "syscr", "", "System calls of the process that read"},
    [WCHAR] = {PREFIX "wchar", "bytes", "Written by the process, to any kind of file"},
    [SYSCW] = {PREFIX "syscw", "", "System calls of the process that write"},
    {PREFIX "read_bytes", "bytes", "Fetched from storage for the process"},
    {PREFIX "write_bytes", "bytes", "Sent towards storage by the process"},
    {PREFIX "cancelled_write_bytes", "bytes", "Written, but deleted before they were stored"},
};

struct io_group {
    struct tally_counters base;
    struct own_file file; /* it stays open: once the process has ended, only root may open it */
    atomic_bool
        is_superseded; /* a later group got the same number, for what may be the same file */
    LIST_ENTRY(io_group) link;
    bool is_own;
    int size;
    int members[LENGTH_OF(fields)];
    _Atomic uint64_t last_seen[LENGTH_OF(fields)];
};

static LIST_HEAD(, io_group) groups;

static int probe(void)
{
    return access("/proc/self/io", R_OK) == 0
               ? PAPI_OK
               : FAILF(PAPI_ENOSUPP,
                       "/proc/self/io: %s; the kernel needs CONFIG_TASK_IO_ACCOUNTING",
                       strerror(errno));
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    for (int i = 0; !parent && i < LENGTH_OF(fields); i++)
        visit(fields[i].name, context);
    return PAPI_OK;
}

static int field_of(const struct tally_native_event *event)
{
    int field = LENGTH_OF(fields) - 1;

    while (field >= 0 && !text_equal(event->name, fields[field].name))
        field--;
    return field;
}

static int resolve(struct tally_native_event *event)
{
    int field = field_of(event);

    if (field < 0)
        return FAILF(PAPI_ENOEVNT, "there is no event \"%s\"", event->name);
    event->name = (char *)fields[field].name;
    event->description = fields[field].description;
    event->units = fields[field].units;
    event->location = TALLY_LOCATION_PROCESS;
    return PAPI_OK;
}

static int descriptor_of(const struct io_group *group)
{
    return group->is_superseded ? -1 : own_file_fd(&group->file);
}

static int read_group(struct tally_counters *counters, struct tally_reading *reading)
{
    struct io_group *group = (struct io_group *)counters;
    struct read_totals own;
    char text[512] = "";
    int fd = descriptor_of(group);

    if (fd < 0)
        return FAIL(PAPI_ESYS, "the program closed the descriptor of the I/O statistics; empty the "
                               "set, and add its events again");
    long length = own_read_from_start(fd, text, sizeof text - 1, &own);
    for (int i = 0; i < group->size; i++) {
        int field = group->members[i];
        const char *digits = file_field(text, fields[field].name + strlen(PREFIX));
        uint64_t excess = field == RCHAR   ? own.bytes
                          : field == SYSCR ? own.calls
                          : field == WCHAR ? own.written_bytes
                          : field == SYSCW ? own.write_calls
                                           : 0;
        if (!digits && length != -ESRCH)
            return FAIL(PAPI_ESYS, "the process's I/O statistics can no longer be read");
        reading->values[i] =
            digits ? text_to_count(&digits) - (group->is_own ? excess : 0) : group->last_seen[i];
        group->last_seen[i] = reading->values[i];
    }
    return length == -ESRCH ? TALLY_COUNTERS_STALE : PAPI_OK;
}

static int join(struct tally_counters *counters, const struct tally_request *request)
{
    struct io_group *group = (struct io_group *)counters;

    if (group->size == LENGTH_OF(group->members))
        return TALLY_COUNTERS_FOREIGN;
    group->members[group->size++] = field_of(request->event);
    return PAPI_OK;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    struct io_group *group = (struct io_group *)counters;

    (void)in_forked_child;
    own_reads_watchers -= group->is_own;
    if (descriptor_of(group) >= 0)
        own_file_close(&group->file);
    LIST_REMOVE(group, link);
    free(group);
}

static int open_group(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {
        .size = sizeof ops, .read = read_group, .close = close_group, .join = join};
    char path[32] = "/proc/self/io";

    if (target->tid < 0)
        return FAIL(PAPI_ECMP, "the component io counts a process, not CPUs");
    bool is_own = is_own_thread(target->tid);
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
    *group = (struct io_group){.base.ops = &ops, .file = own_file_adopt(fd), .is_own = is_own};
    struct io_group *earlier;
    LIST_FOREACH(earlier, &groups, link)
        if (earlier->file.fd == fd)
            earlier->is_superseded = true;
    LIST_INSERT_HEAD(&groups, group, link);
    own_reads_watchers += is_own;
    *counters = &group->base;
    return join(*counters, request);
}

const struct tally_component io_component = {
    TALLY_COMPONENT_HEAD,    .name = "io",       .description = "What the process reads and writes",
    .ignores_targets = true, .probe = probe,     .list = list,
    .resolve = resolve,      .open = open_group,
};
