/* What the scheduler keeps for every thread, readable with no perf_event at all. */
#ifndef TALLY_PLATFORM_TASK_USAGE_H
#define TALLY_PLATFORM_TASK_USAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum usage_kind {
    USAGE_CPU_NS,
    USAGE_FAULTS,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_SWITCHES,
    USAGE_KINDS
};

struct task {
    pid_t tid;
    char folder[48];
};

void task_init(struct task *task, pid_t tid);

struct task_stat {
    char state; /* as ps shows it */
    bool is_exiting;
    uint64_t minor_faults, major_faults, birth;
};

/* These two are safe in signal handlers. */
bool task_is_gone(const struct task *task);
bool task_read_stat(const struct task *task, struct task_stat *stat);

/*
 * Each stores at least the kinds whose bits are in `wanted`, and is safe in signal handlers.
 * Reading another task fails once it is gone.
 */
void usage_of_caller(bool whole_process, unsigned wanted, uint64_t usage[USAGE_KINDS]);
bool usage_of_task(const struct task *task, unsigned wanted, uint64_t usage[USAGE_KINDS]);

#endif
