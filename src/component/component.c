#include "component/component.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Its address tells the library's signals from those that the program queues. */
static char interrupt_mark;

void interrupt_thread(pid_t tid)
{
    int saved_errno = errno;
    siginfo_t info = {.si_signo = INTERRUPT_SIGNAL, .si_code = SI_QUEUE};

    info.si_value.sival_ptr = &interrupt_mark;
    syscall(SYS_rt_tgsigqueueinfo, getpid(), tid, INTERRUPT_SIGNAL, &info);
    errno = saved_errno;
}

bool signal_is_interrupt(const siginfo_t *info)
{
    if (info->si_signo != INTERRUPT_SIGNAL)
        return false;
    return info->si_code == SI_QUEUE ? info->si_value.sival_ptr == &interrupt_mark
                                     : info->si_code > 0 && info->si_code != SI_KERNEL;
}

int native_event_keep_encoding(struct native_event *event, const struct perf_encoding *encoding)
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

int targets_append(struct targets *targets, struct target target)
{
    int count = targets->count;

    /* It doubles whenever the count reaches a power of two. */
    if (!(count & (count - 1))) {
        struct target *grown =
            realloc(targets->each, (size_t)(count ? 2 * count : 1) * sizeof *grown);
        if (!grown)
            return FAIL_NO_MEMORY();
        targets->each = grown;
    }
    targets->each[targets->count++] = target;
    return PAPI_OK;
}
