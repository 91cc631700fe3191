#include "watch.h"

#include "activity.h"
#include "base/thread_id.h"
#include "events.h"
#include "life_cycle.h"
#include "messages.h"
#include "registry.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A service thread may be far behind its target. */
enum { SAMPLING_RING_PAGES = 64, SMALL_RING_PAGES = 1 };

/* They are ignored by default, so one that is pending at an exec does no harm. */
static const int carriers[] = {SIGWINCH, SIGURG};

/*
 * Signals merge, so it serves all of the thread's contexts. A signal that it raises is delivered as
 * it returns, and so shows the program counter of the overflow.
 */
static void on_carrier(int number, siginfo_t *info, void *interrupted)
{
    int programs_errno = errno;
    pid_t tid = current_tid();

    (void)number, (void)info, (void)interrupted;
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
}

static bool is_handled_here(int signal)
{
    struct sigaction action;

    return sigaction(signal, NULL, &action) == 0 && action.sa_sigaction == on_carrier;
}

static bool is_unused(int signal)
{
    struct sigaction action;

    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

/* Another thread cannot tell what the target blocks. */
static bool is_blocked(const struct pfm_context *context, int signal)
{
    return is_called_by_target(context) && sigismember(context->callers_mask, signal) == 1;
}

/* Installs the handler for one, and returns it; or 0. */
static int take_carrier(const struct pfm_context *context)
{
    for (size_t i = 0; i < sizeof carriers / sizeof *carriers; i++)
        if (!is_blocked(context, carriers[i]) &&
            (is_handled_here(carriers[i]) || is_unused(carriers[i])) &&
            signal_take_over(carriers[i], on_carrier, &(struct sigaction){0}) == 0)
            return carriers[i];
    return 0;
}

/* In the handler of the context's signal that one is blocked, and perhaps all, but not for long. */
static bool is_awaited_signal_blocked(const struct pfm_context *context)
{
    int fd = context->fd;

    if (!(arch_syscall(SYS_fcntl, fd, F_GETFL, 0) & O_ASYNC))
        return false;
    int signal = (int)arch_syscall(SYS_fcntl, fd, F_GETSIG, 0);
    return is_blocked(context, signal > 0 ? signal : SIGIO);
}

static bool is_carrier_heard(const struct pfm_context *context)
{
    return is_handled_here(context->carrier) &&
           (!is_blocked(context, context->carrier) || is_awaited_signal_blocked(context));
}

static void wake_service(const struct pfm_context *context)
{
    int fd = own_file_fd(&context->wake);

    if (fd >= 0)
        eventfd_write(fd, 1);
}

/* It has all signals blocked, as its creator had. */
static void *serve(void *argument)
{
    /* If the program closes the descriptors in mid-wait, nothing else may ever end that wait. */
    enum { LONGEST_WAIT_MS = 500 };
    enum { WAKE, PEER, ANCHOR, SOURCES };
    struct pfm_context *context = argument;

    for (pfm2_lock(context); context->inode; pfm2_lock(context)) {
        pfm2_catch_up(context);
        pfm2_resume(context);
        bool is_watching = context->state != UNLOADED && context->watcher == BY_THREAD;
        struct pollfd sources[SOURCES] = {
            [WAKE] = {.fd = own_file_fd(&context->wake), .events = POLLIN},
            [PEER] = {.fd = own_file_fd(&context->peer)},
            [ANCHOR] = {.fd = is_watching ? anchor_fd(context) : -1, .events = POLLIN}};
        context->has_missed_news |= is_watching && sources[ANCHOR].fd < 0;
        pfm2_unlock(context);
        poll(sources, SOURCES, LONGEST_WAIT_MS);
        if ((sources[PEER].revents || sources[PEER].fd < 0) && pfm2_is_abandoned(context)) {
            pfm2_release(context, context->inode);
            return NULL;
        }
        if (sources[WAKE].revents && own_file_fd(&context->wake) >= 0)
            eventfd_read(sources[WAKE].fd, &(eventfd_t){0});
    }
    pfm2_unlock(context);
    return NULL;
}

static int start_service(struct pfm_context *context)
{
    if (context->has_service) {
        wake_service(context);
        return 0;
    }
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0)
        return pfm2_refusal(-errno);
    context->wake = own_file_adopt(fd);
    context->has_service = pthread_create(&context->service, NULL, serve, context) == 0;
    if (!context->has_service)
        own_file_close(&context->wake);
    return context->has_service ? 0 : -ENOMEM;
}

void pfm2_end_service(struct pfm_context *context)
{
    if (!context->has_service)
        return;
    wake_service(context);
    if (pthread_equal(context->service, pthread_self()))
        pthread_detach(context->service);
    else
        pthread_join(context->service, NULL);
}

/* A carrier of 0 stands for the service thread. */
static int set_watcher(struct pfm_context *context, int carrier)
{
    int result = carrier ? 0 : start_service(context);

    if (result < 0)
        return result;
    context->carrier = carrier;
    context->signalled_tid = carrier ? context->target : 0;
    context->watcher = carrier ? BY_SIGNAL : BY_THREAD;
    return 0;
}

int pfm2_watch(struct pfm_context *context)
{
    size_t pages = context->buffer.format ? SAMPLING_RING_PAGES : SMALL_RING_PAGES;

    if (context->watcher != BY_NOBODY)
        return 0;
    int anchor = anchor_fd(context);
    if (anchor < 0)
        return -EBADF;
    if (!context->ring.control && perf_ring_map(&context->ring, anchor, pages) < 0)
        return -ENOMEM;
    return set_watcher(context, is_called_by_target(context) ? take_carrier(context) : 0);
}

static int route_signals(const struct pfm_context *context, struct perf_group *group)
{
    for (int member = 0; member < group->size; member++) {
        struct perf_member *event = &group->members[member];
        if (context->carrier) {
            perf_group_signal(group, member, context->target, context->carrier);
            if (!event->signals)
                return -EBADF;
        } else if (event->signals && perf_fd_is(event->fd, event->id)) {
            event->signals = fcntl(event->fd, F_SETFL, 0) != 0;
        }
    }
    return 0;
}

int pfm2_watch_events(struct pfm_context *context, struct events *events)
{
    int result = pfm2_watch(context);

    if (result < 0 || events->is_connected)
        return result;
    int anchor = anchor_fd(context);
    /* To the kernel, -1 would mean no ring. */
    if (anchor < 0)
        return -EBADF;
    for (int member = 0; member < events->group.size && result == 0; member++)
        if (events->pmd_of[member] >= 0 || member == events->timer)
            result = perf_member_control(&events->group.members[member], PERF_EVENT_IOC_SET_OUTPUT,
                                         anchor);
    if (result == 0)
        result = route_signals(context, &events->group);
    events->is_connected = result == 0;
    return pfm2_refusal(result);
}

int pfm2_review_carrier(struct pfm_context *context, bool may_start_thread)
{
    if (context->watcher != BY_SIGNAL || is_carrier_heard(context))
        return 0;
    int carrier = is_called_by_target(context) ? take_carrier(context) : 0;
    if (!carrier && !may_start_thread)
        return 0;
    int result = set_watcher(context, carrier);
    for (struct set *set = context->sets; set && result == 0; set = set->next)
        if (set->events.is_connected)
            result = route_signals(context, &set->events.group);
    return result;
}

void pfm2_check_delivery(struct pfm_context *context)
{
    const struct perf_event_mmap_page *ring = context->ring.control;

    if (context->watcher != BY_SIGNAL || !context->counting ||
        __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) == ring->data_tail ||
        is_carrier_heard(context))
        return;
    context->has_missed_news = true;
    pfm2_review_carrier(context, false);
}

void pfm2_stop_watching(struct pfm_context *context)
{
    if (context->watcher == BY_THREAD)
        wake_service(context);
    context->watcher = BY_NOBODY;
    context->signalled_tid = context->carrier = 0;
    perf_ring_unmap(&context->ring);
    perf_group_close(&context->anchor, false);
}
