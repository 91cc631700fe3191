/* The thread that a virtual perfctr counts. All but pctr_target_init is async-signal-safe. */
#ifndef TALLY_PERFCTR_LIB_TARGET_H
#define TALLY_PERFCTR_LIB_TARGET_H

#include "base/compiler.h"
#include "platform/task_usage.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * Stands for the calling thread, or is 0. Unlike an id or a thread pointer, it never passes to a
 * later thread or to a forked child.
 */
extern HIDDEN THREAD_LOCAL uint64_t pctr_thread_token;
#define PCTR_NOBODY UINT64_MAX

/* How many forks lie between the process and the one that first used the library. */
extern HIDDEN unsigned pctr_fork_depth;

struct pctr_target {
    struct task task;
    unsigned fork_depth;
    uint64_t token; /* PCTR_NOBODY for a remote thread */
    uint64_t birth; /* tells it from a later thread with that id; 0 without /proc */
};

/* 0 means the calling thread. Fails with -errno unless the thread may be counted. */
int pctr_target_init(struct pctr_target *target, pid_t tid);

bool pctr_target_is_alive(const struct pctr_target *target);
bool pctr_target_is_ptrace_stopped(const struct pctr_target *target);

static inline bool pctr_target_is_caller(const struct pctr_target *target)
{
    return target->token == pctr_thread_token;
}

static inline bool pctr_target_is_remote(const struct pctr_target *target)
{
    return target->token == PCTR_NOBODY;
}

/* Whether this is a forked child's copy, whose descriptors still act on the parent's events. */
static inline bool pctr_target_is_inherited(const struct pctr_target *target)
{
    return target->fork_depth != pctr_fork_depth;
}

/* For the child of a fork. */
void pctr_targets_forget(void);

#endif
