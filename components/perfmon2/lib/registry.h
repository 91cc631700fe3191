/* From descriptors to contexts, and the contexts' locks. */
#ifndef TALLY_PERFMON2_LIB_REGISTRY_H
#define TALLY_PERFMON2_LIB_REGISTRY_H

#include "context.h"
#include "platform/signals.h"

enum { REMEMBERED_DESCRIPTORS = 4096 };

extern HIDDEN struct pfm_context *_Atomic pfm2_contexts;
extern HIDDEN struct pfm_context *_Atomic pfm2_by_descriptor[REMEMBERED_DESCRIPTORS];

/* The context that this number named when it was last checked. No system call. */
ALWAYS_INLINE struct pfm_context *remembered_context(int fd)
{
    struct pfm_context *context = atomic_load_explicit(
        &pfm2_by_descriptor[(unsigned)fd % REMEMBERED_DESCRIPTORS], memory_order_acquire);

    return context && LOAD_RELAXED(context->fd) == fd ? context : NULL;
}

/* 0 unless it is a socket. */
uint64_t pfm2_inode_of(int fd);

/* The context that it names now, inherited ones included, for one system call. */
struct pfm_context *pfm2_find(int fd);

/* A context that no descriptor names yet. NULL if memory is short. */
struct pfm_context *pfm2_allocate(void);

/* The holder of a lock has all signals blocked, so a handler never waits for its own thread. */
void pfm2_lock(struct pfm_context *context);
void pfm2_unlock(struct pfm_context *context);
/* Lets the holder run. */
void pfm2_wait_for_lock(const struct pfm_context *context);

#endif
