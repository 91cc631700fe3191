#include "registry.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

struct pfm_context *_Atomic pfm2_contexts;
BULKY struct pfm_context *_Atomic pfm2_by_descriptor[REMEMBERED_DESCRIPTORS];

uint64_t pfm2_inode_of(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

struct pfm_context *pfm2_find(int fd)
{
    uint64_t inode = pfm2_inode_of(fd);
    struct pfm_context *context = remembered_context(fd);
    struct pfm_context *_Atomic *entry = &pfm2_by_descriptor[(unsigned)fd % REMEMBERED_DESCRIPTORS];

    if (context && inode && context->inode == inode)
        return context;
    if (context)
        atomic_compare_exchange_strong(entry, &context, NULL);
    for (context = inode ? pfm2_contexts : NULL; context; context = context->next)
        if (context->inode == inode) {
            context->fd = fd;
            *entry = context;
            break;
        }
    return context;
}

struct pfm_context *pfm2_allocate(void)
{
    struct pfm_context *context = pfm2_contexts;
    size_t kept = offsetof(struct pfm_context, is_inherited);

    while (context && atomic_exchange(&context->is_taken, true))
        context = context->next;
    if (context) {
        memset((char *)context + kept, 0, sizeof *context - kept);
        return context;
    }
    context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    context->is_taken = true;
    while (!atomic_compare_exchange_weak(&pfm2_contexts, &context->next, context))
        continue;
    return context;
}

void pfm2_wait_for_lock(const struct pfm_context *context)
{
    enum { YIELDS = 20, NAP_NS = 20000 };

    /* Yielding alone would starve a holder of lower priority. */
    for (unsigned attempt = 0; context->sequence & 1; attempt++)
        if (attempt < YIELDS)
            sched_yield();
        else
            arch_syscall(SYS_nanosleep, (long)&(syscall_timespec){.tv_nsec = NAP_NS}, 0, 0);
}

void pfm2_lock(struct pfm_context *context)
{
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    while (atomic_fetch_or(&context->sequence, 1) & 1)
        pfm2_wait_for_lock(context);
    context->holders_cancel_state = cancel_state;
    atomic_thread_fence(memory_order_release);
}

void pfm2_unlock(struct pfm_context *context)
{
    int cancel_state = context->holders_cancel_state;

    atomic_store_explicit(&context->sequence, LOAD_RELAXED(context->sequence) + 1,
                          memory_order_release);
    pthread_setcancelstate(cancel_state, NULL);
}
