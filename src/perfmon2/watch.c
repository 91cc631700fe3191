#include "perfmon2/watch.h"

#include "perfmon2/activity.h"
#include "perfmon2/events.h"
#include "perfmon2/life_cycle.h"
#include "perfmon2/registry.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A service thread may be far behind its target. */
enum { SAMPLING_RING_PAGES = 64, SMALL_RING_PAGES = 1 };

static struct sigaction programs_action;

/*
 * Signals merge, so it serves all of the thread's contexts. A signal that it raises is delivered as
 * it returns, and so shows the program counter of the overflow.
 */
static void on_private_signal(int number, siginfo_t *info, void *interrupted)
{
    static THREAD_LOCAL bool is_passing_on;
    int programs_errno = errno;
    pid_t tid = gettid();

    for (struct pfm_context *context = pfm2_contexts; context; context = context->next) {
        if (context->signalled_tid != tid)
            continue;
        pfm2_lock(context);
        if (context->signalled_tid == tid) {
            pfm2_pause(context);
            pfm2_resume(context);
        }
        pfm2_unlock(context);
    }
    errno = programs_errno;
    /* The other handler may pass signals on to this one. */
    if ((info->si_code < POLL_IN || info->si_code > POLL_HUP) && !is_passing_on) {
        is_passing_on = true;
        signal_run_action(&programs_action, number, info, interrupted);
        is_passing_on = false;
    }
}

/* It has all signals blocked, as its creator had. */
static void *serve(void *argument)
{
    enum { WAKE, PEER, ANCHOR, SOURCES };
    struct pfm_context *context = argument;

    for (pfm2_lock(context); context->inode; pfm2_lock(context)) {
        pfm2_catch_up(context);
        pfm2_resume(context);
        bool is_watching = context->state != UNLOADED && context->watcher == BY_THREAD;
        struct pollfd sources[SOURCES] = {
            [WAKE] = {.fd = context->wake_fd, .events = POLLIN},
            [PEER] = {.fd = context->peer},
            [ANCHOR] = {.fd = is_watching ? context->anchor.leader : -1, .events = POLLIN}};
        pfm2_unlock(context);
        poll(sources, SOURCES, -1);
        if (sources[PEER].revents) {
            pfm2_release(context, context->inode);
            return NULL;
        }
        if (sources[WAKE].revents)
            eventfd_read(sources[WAKE].fd, &(eventfd_t){0});
    }
    pfm2_unlock(context);
    return NULL;
}

static int start_service(struct pfm_context *context)
{
    if (context->wake_fd >= 0)
        return eventfd_write(context->wake_fd, 1) == 0 ? 0 : -ENOMEM;
    context->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (context->wake_fd < 0)
        return pfm2_refusal(-errno);
    if (pthread_create(&context->service, NULL, serve, context) == 0)
        return 0;
    close(context->wake_fd);
    context->wake_fd = -1;
    return -ENOMEM;
}

void pfm2_end_service(struct pfm_context *context)
{
    if (context->wake_fd < 0)
        return;
    eventfd_write(context->wake_fd, 1);
    if (pthread_equal(context->service, pthread_self()))
        pthread_detach(context->service);
    else
        pthread_join(context->service, NULL);
}

int pfm2_watch(struct pfm_context *context)
{
    size_t pages = context->buffer.format ? SAMPLING_RING_PAGES : SMALL_RING_PAGES;

    if (context->watcher != BY_NOBODY)
        return 0;
    if (!context->ring.control && perf_ring_map(&context->ring, context->anchor.leader, pages) < 0)
        return -ENOMEM;
    if (context->takes_signals) {
        signal_take_over(PRIVATE_SIGNAL, on_private_signal, &programs_action);
        context->signalled_tid = context->target;
        context->watcher = BY_SIGNAL;
        return 0;
    }
    int result = start_service(context);
    if (result == 0)
        context->watcher = BY_THREAD;
    return result;
}

int pfm2_watch_events(struct pfm_context *context, struct events *events)
{
    int result = pfm2_watch(context);

    if (result < 0 || events->is_connected)
        return result;
    for (int member = 0; member < events->group.size; member++) {
        int fd = events->group.members[member].fd;
        long error = arch_syscall(SYS_ioctl, fd, PERF_EVENT_IOC_SET_OUTPUT, context->anchor.leader);
        if (error == 0)
            error =
                arch_syscall(SYS_ioctl, fd, (long)PERF_EVENT_IOC_ID, (long)&events->ids[member]);
        if (error < 0)
            return pfm2_refusal((int)error);
        if (context->watcher == BY_SIGNAL)
            perf_group_signal(&events->group, member, context->target, PRIVATE_SIGNAL);
    }
    events->is_connected = true;
    return 0;
}

void pfm2_stop_watching(struct pfm_context *context)
{
    if (context->watcher == BY_THREAD && context->wake_fd >= 0)
        eventfd_write(context->wake_fd, 1);
    context->watcher = BY_NOBODY;
    context->signalled_tid = 0;
    perf_ring_unmap(&context->ring);
    perf_group_close(&context->anchor, false);
}
