#include "life_cycle.h"

#include "activity.h"
#include "call.h"
#include "events.h"
#include "formats.h"
#include "messages.h"
#include "watch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

pthread_mutex_t pfm2_load_lock = PTHREAD_MUTEX_INITIALIZER;

static _Atomic pid_t owning_process;

static void close_all_events(struct pfm_context *context)
{
    for (struct set *set = context->sets; set; set = set->next)
        pfm2_close_events(set);
    pfm2_stop_watching(context);
}

void pfm2_unload(struct pfm_context *context)
{
    pfm2_detach(context);
    close_all_events(context);
}

static void free_sets(struct set *set)
{
    for (struct set *next; set; set = next) {
        next = set->next;
        free(set);
    }
}

static void free_parts(struct pfm_context *context)
{
    pfm2_close_buffer(&context->buffer, context->is_inherited);
    free_sets(context->sets);
    free_sets(context->spare_sets);
    context->sets = context->spare_sets = context->active = NULL;
    own_file_close(&context->wake);
    own_file_close(&context->peer);
}

static void forget_descriptor(struct pfm_context *context)
{
    struct pfm_context *expected = context;

    context->inode = 0;
    atomic_compare_exchange_strong(
        &pfm2_by_descriptor[(unsigned)context->fd % REMEMBERED_DESCRIPTORS], &expected, NULL);
    context->fd = -1;
}

void pfm2_release(struct pfm_context *context, uint64_t inode)
{
    pfm2_lock(context);
    bool is_ours = inode && context->inode == inode;
    if (is_ours && !context->is_inherited)
        pfm2_unload(context);
    if (is_ours)
        forget_descriptor(context);
    pfm2_unlock(context);
    if (!is_ours)
        return;
    if (!context->is_inherited) {
        pfm2_end_service(context);
        free_parts(context);
    }
    context->is_taken = false;
}

void pfm2_release_abandoned(void)
{
    sigset_t mask;

    signals_block(&mask);
    for (struct pfm_context *context = pfm2_contexts; context; context = context->next) {
        uint64_t inode = context->inode;
        if (inode && !context->is_inherited && pfm2_is_abandoned(context))
            pfm2_release(context, inode);
    }
    signals_restore(&mask);
}

/* The events are the parent's, so a child only closes its copies of their descriptors. */
static void disown(struct pfm_context *context)
{
    /* What another thread was changing at the fork cannot be trusted, and closes on exec. */
    bool is_whole = !(context->sequence & 1) && context->inode && !context->is_inherited;

    context->sequence = 0;
    context->is_inherited = true;
    context->state = UNLOADED;
    context->counting = NULL;
    context->signalled_tid = 0;
    context->watcher = BY_NOBODY;
    context->ring = (struct perf_ring){0};
    if (is_whole) {
        close_all_events(context);
        free_parts(context);
    }
}

/* Also called directly, since another library's fork handler may run before this one. */
static void notice_fork(void)
{
    pid_t owner = owning_process;
    sigset_t mask;

    if (owner == 0 || owner == getpid())
        return;
    signals_block(&mask);
    owning_process = getpid();
    pthread_mutex_init(&pfm2_load_lock, NULL);
    pfm2_unlock_formats_after_fork();
    for (struct pfm_context *context = pfm2_contexts; context; context = context->next)
        disown(context);
    signals_restore(&mask);
}

static void follow_forks(void)
{
    owning_process = getpid();
    pthread_atfork(NULL, NULL, notice_fork);
}

static int build(struct pfm_context *context, const char *format_name, void *argument, size_t size)
{
    context->peer.fd = context->wake.fd = -1;
    perf_group_init(&context->anchor, 0, -1);
    context->registers = pfm2_register_file();
    context->active = pfm2_renew_set(context, 0);
    if (!context->active)
        return -ENOMEM;
    int result = format_name ? pfm2_open_buffer(context, format_name, argument, size) : 0;
    return result < 0 ? result : pfm2_open_queue(context);
}

os_err_t pfm_create_context(pfarg_ctx_t *request, char *format_name, void *format_argument,
                            size_t argument_size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!request)
        return fail_with(EFAULT);
    if (request->ctx_flags & ~(uint32_t)(PFM_FL_SYSTEM_WIDE | PFM_FL_OVFL_NO_MSG | PFM_FL_SHARED))
        return fail_with(EINVAL);
    pthread_once(&once, follow_forks);
    notice_fork();
    pfm2_release_abandoned();
    struct pfm_context *context = pfm2_allocate();
    if (!context)
        return fail_with(ENOMEM);
    context->flags = request->ctx_flags;
    int fd = build(context, format_name, format_argument, argument_size);
    if (fd < 0) {
        free_parts(context);
        context->is_taken = false;
        return fail_with(-fd);
    }
    context->inode = context->random_state = pfm2_inode_of(fd);
    pfm2_find(fd);
    return fd;
}

os_err_t pfm_close(int fd)
{
    sigset_t mask;

    notice_fork();
    struct pfm_context *context = pfm2_find(fd);
    if (!context)
        return fail_with(EBADF);
    /* Closing the library's end would raise the program's signal. */
    if (!context->is_inherited)
        fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) & ~O_ASYNC);
    signals_block(&mask);
    pfm2_release(context, context->inode);
    signals_restore(&mask);
    return close(fd);
}
