/* Kernel events that are scheduled together and read at once. Failures are -errno. */
#ifndef TALLY_PERF_GROUP_H
#define TALLY_PERF_GROUP_H

#include "base/reading.h"
#include "perf/user_read.h"
#include "platform/own_reads.h"

#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <sys/types.h>

struct perf_member {
    int fd;
    bool signals;
    perf_page *page; /* NULL unless it can be read from user space */
    struct perf_event_attr attr;
};

struct perf_group {
    int leader;
    int size;
    pid_t tid; /* as for perf_event_open */
    int cpu;
    struct perf_member *members;
    bool is_solitary; /* old kernels read an inherited event only by itself */
};

void perf_group_init(struct perf_group *group, pid_t tid, int cpu);

/* Appends an event to a disabled group. User-space reads are a wish; see the member's page. */
int perf_group_add(struct perf_group *group, const struct perf_event_attr *attr, bool user_reads);

/* False if the PMU is too small for the event to join, though perf_group_add might let it. */
bool perf_group_has_room(const struct perf_group *group, const struct perf_event_attr *attr);

int perf_group_enable(const struct perf_group *group);
int perf_group_disable(const struct perf_group *group);

/* Makes a member with a period send that signal to that thread. See its flag for the outcome. */
void perf_group_signal(struct perf_group *group, int member, pid_t tid, int signal);
int perf_group_restart_period(const struct perf_group *group, int member);

/* False if the calling thread cannot get all the counters, because pinned events hold some. */
bool perf_group_can_run(const struct perf_group *group);

/* A forked child has the descriptors but not the pages, whose addresses may be in use again. */
void perf_group_close(struct perf_group *group, bool in_forked_child);

/* Opens the event by itself and closes it again. */
int perf_try_open(const struct perf_event_attr *attr, pid_t tid, int cpu);

/* The rest of a read that gave this length or error, and is not simply done. */
int perf_group_finish_read(const struct perf_group *group, struct reading *reading, long length);

/* One system call. A pinned group that lost its counters reads as empty, and gives -EBUSY. */
ALWAYS_INLINE int perf_group_read(const struct perf_group *group, struct reading *reading)
{
    long length = own_read(group->leader, reading, sizeof *reading);

    return LIKELY(length > (long)offsetof(struct reading, values))
               ? 0
               : perf_group_finish_read(group, reading, length);
}

#endif
