#include "core/registry/component.h"

#include "base/sized.h"
#include "base/text.h"
#include "base/thread_id.h"
#include "core/registry/kept_files.h"
#include "core/registry/sums.h"
#include "platform/files.h"
#include "platform/tasks.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Its address tells the library's signals from those that the program queues. */
static char interrupt_mark;

void interrupt_thread(pid_t tid, int signal)
{
    int saved_errno = errno;
    siginfo_t info = {.si_signo = signal, .si_code = SI_QUEUE};

    info.si_value.sival_ptr = &interrupt_mark;
    syscall(SYS_rt_tgsigqueueinfo, getpid(), tid, signal, &info);
    errno = saved_errno;
}

bool signal_is_from_interrupt_thread(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_value.sival_ptr == &interrupt_mark;
}

_Static_assert(TALLY_PATH_SIZE == PATH_MAX, "system_path fills PATH_MAX bytes");

/* A component may pass on any result of the host's. */
static int for_component(int status)
{
    return status == FILE_ABSENT
               ? FAIL(TALLY_FILE_ABSENT,
                      "a file of the component's does not exist, or may not be read")
               : status;
}

static int read_file(const char *path, char *buffer, size_t size)
{
    return for_component(file_load(path, buffer, size));
}

static int read_lines(const char *path, tally_line_visitor *visit, void *context)
{
    return for_component(file_visit_lines(path, visit, context));
}

const struct tally_host *tally_host = &(const struct tally_host){
    .size = sizeof(struct tally_host),
    .note = error_note,
    .notef = error_note_formatted,
    .text_after = text_after,
    .text_to_count = text_to_count,
    .system_path = system_path,
    .read_file = read_file,
    .read_lines = read_lines,
    .keep_file = kept_file_open,
    .reread_file = kept_file_read,
    .drop_file = kept_file_close,
    .is_own_thread = is_own_thread,
    .interrupt = interrupt_thread,
    .leave_descriptors = tasks_leave_descriptor_table,
    .open_sum = sum_open,
};

/* The copies stay, one for each distinct table, so that no call has to look at a table's size. */
static const struct tally_counters_ops *padded(const struct tally_counters_ops *older)
{
    static struct copy {
        struct tally_counters_ops ops;
        struct copy *next;
    } * copies;
    struct tally_counters_ops ops;
    struct copy *copy = copies;

    sized_copy(&ops, sizeof ops, older);
    while (copy && memcmp(&copy->ops.read, &ops.read,
                          sizeof ops - offsetof(struct tally_counters_ops, read)) != 0)
        copy = copy->next;
    if (!copy && (copy = malloc(sizeof *copy))) {
        *copy = (struct copy){ops, copies};
        copies = copy;
    }
    return copy ? &copy->ops : NULL;
}

int counters_open(counters_opener *open, const struct tally_request *request,
                  const struct tally_target *target, struct tally_counters **counters)
{
    int status = open(request, target, counters);

    if (status != PAPI_OK)
        return status;
    const struct tally_counters_ops *ops = (*counters)->ops;
    /* Such a group cannot even be closed. */
    if (!ops || ops->size < offsetof(struct tally_counters_ops, join) || !ops->read || !ops->close)
        return FAIL(PAPI_EBUG,
                    "its component gave a table of operations with no size, read or close");
    if (ops->size >= sizeof *ops || ((*counters)->ops = padded(ops)))
        return PAPI_OK;
    (*counters)->ops = ops;
    ops->close(*counters, false);
    return FAIL_NO_MEMORY();
}

int native_event_keep_encoding(struct tally_native_event *event,
                               const struct perf_encoding *encoding)
{
    struct perf_encoding *copy = malloc(sizeof *copy);

    if (!copy)
        return FAIL_NO_MEMORY();
    *copy = *encoding;
    event->encoding = copy;
    event->description = encoding->description;
    event->units = copy->units;
    event->needs_mask = encoding->needs_mask;
    return PAPI_OK;
}

int targets_append(struct targets *targets, struct tally_target target)
{
    int count = targets->count;

    /* It doubles whenever the count reaches a power of two. */
    if (!(count & (count - 1))) {
        struct tally_target *grown =
            realloc(targets->each, (size_t)(count ? 2 * count : 1) * sizeof *grown);
        if (!grown)
            return FAIL_NO_MEMORY();
        targets->each = grown;
    }
    targets->each[targets->count++] = target;
    return PAPI_OK;
}
