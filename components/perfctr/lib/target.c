#include "target.h"

#include "base/thread_id.h"
#include "machine.h"

#include <errno.h>
#include <unistd.h>

THREAD_LOCAL uint64_t pctr_thread_token;
unsigned pctr_fork_depth;

int pctr_target_init(struct pctr_target *target, pid_t tid)
{
    static _Atomic uint64_t last_token;
    pid_t caller = current_tid();
    struct task_stat stat;

    if (tid < 0)
        return -ESRCH;
    *target = (struct pctr_target){.fork_depth = pctr_fork_depth, .token = PCTR_NOBODY};
    task_init(&target->task, tid ? tid : caller);
    if (target->task.tid == caller) {
        if (!pctr_thread_token)
            pctr_thread_token = ++last_token;
        target->token = pctr_thread_token;
    }
    if (task_read_stat(&target->task, &stat))
        target->birth = stat.birth;
    return pctr_machine_check_access(target->task.tid);
}

bool pctr_target_is_alive(const struct pctr_target *target)
{
    struct task_stat stat;

    if (!task_read_stat(&target->task, &stat))
        return !task_is_gone(&target->task);
    return !stat.is_exiting && (!target->birth || stat.birth == target->birth);
}

bool pctr_target_is_ptrace_stopped(const struct pctr_target *target)
{
    struct task_stat stat;

    /* Counting needs no stop, so one that cannot be checked is taken on trust. */
    return !task_read_stat(&target->task, &stat) || stat.state == 't';
}

void pctr_targets_forget(void)
{
    pctr_thread_token = 0;
    pctr_fork_depth++;
}
