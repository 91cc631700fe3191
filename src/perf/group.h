/* Kernel events that are scheduled together and read at once. Failures are -errno. */
#ifndef TALLY_PERF_GROUP_H
#define TALLY_PERF_GROUP_H

#include "perf/descriptor.h"
#include "perf/user_read.h"
#include "platform/own_reads.h"
#include "platform/quiet.h"

#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <tally_component.h>

struct perf_member {
    int fd;
    bool signals;
    uint64_t id;
    perf_page *page; /* NULL unless it can be read from user space */
    struct perf_event_attr attr;
};

struct perf_group {
    int leader;
    int size;
    pid_t tid; /* as for perf_event_open */
    int cpu;
    struct perf_member *members;
    _Atomic uint64_t checked_at; /* when the leader's descriptor was last found to be its own */
    uint64_t enabled_at;         /* and its siblings were last switched on */
    bool is_solitary;            /* old kernels read an inherited event only by itself */
};

void perf_group_init(struct perf_group *group, pid_t tid, int cpu);

/* Appends an event to a disabled group. User-space reads are a wish; see the member's page. */
int perf_group_add(struct perf_group *group, const struct perf_event_attr *attr, bool user_reads);

/* Maps or unmaps the page of a leader that has no counter. Returns it, or NULL. */
perf_page *perf_group_map_leader(struct perf_group *group, bool is_wanted);

/* Closes the member that was added last. */
void perf_group_drop_last(struct perf_group *group, bool in_forked_child);

/* Whether perf_event_open counts the leader in, when it checks that the group fits the PMU. */
bool perf_group_is_checked_whole(const struct perf_group *group,
                                 const struct perf_event_attr *attr);

int perf_group_enable(const struct perf_group *group);
int perf_group_disable(const struct perf_group *group);

/* Makes a member with a period send that signal to that thread. See its flag for the outcome. */
void perf_group_signal(struct perf_group *group, int member, pid_t tid, int signal);

/* A forked child has the descriptors but not the pages, whose addresses may be in use again. */
void perf_group_close(struct perf_group *group, bool in_forked_child);

/* Opens the event by itself and closes it again. */
int perf_try_open(const struct perf_event_attr *attr, pid_t tid, int cpu);

/* An ioctl on one member. */
static inline int perf_member_control(const struct perf_member *member, unsigned long request,
                                      long argument)
{
    return perf_fd_control(member->fd, member->id, request, argument);
}

bool perf_group_check_leader(const struct perf_group *group);

/* Precedes each system call on the leader, and quiet_leave follows it. */
ALWAYS_INLINE bool perf_group_has_leader(const struct perf_group *group)
{
    return LIKELY(quiet_since(LOAD_RELAXED(group->checked_at))) || perf_group_check_leader(group);
}

ALWAYS_INLINE long perf_group_record_size(const struct perf_group *group)
{
    return (long)(offsetof(struct tally_reading, values) + (size_t)group->size * sizeof(uint64_t));
}

/* The rest of a read that gave this length or error, and is not simply done. */
int perf_group_finish_read(const struct perf_group *group, struct tally_reading *reading,
                           long length);

/* One read(2). A pinned group that lost its counters reads as empty, and gives -EBUSY. */
ALWAYS_INLINE int perf_group_read(const struct perf_group *group, struct tally_reading *reading)
{
    if (!perf_group_has_leader(group))
        return -EBADF;
    long length = own_read(group->leader, reading, sizeof *reading);
    quiet_leave();
    return LIKELY(length == perf_group_record_size(group))
               ? 0
               : perf_group_finish_read(group, reading, length);
}

#endif
