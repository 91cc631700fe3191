#include "perf/group.h"

#include "platform/signals.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void perf_group_init(struct perf_group *group, pid_t tid, int cpu)
{
    *group = (struct perf_group){.leader = -1, .tid = tid, .cpu = cpu};
}

/*
 * Arm's check of a group leaves out a disabled leader, unless an exec would enable it. That flag is
 * harmless where the descriptor closes at the exec, and on a CPU.
 */
static bool is_checked_whole(const struct perf_group *group, const struct perf_event_attr *attr)
{
    return group->tid <= 0 && !attr->inherit;
}

static int open_event(const struct perf_group *group, struct perf_event_attr attr)
{
    attr.size = sizeof attr;
    attr.read_format = (group->is_solitary ? 0 : PERF_FORMAT_GROUP) |
                       PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    /*
     * Only the leader is ever toggled. A sibling from another PMU that is enabled later counts
     * nothing until the next context switch.
     */
    attr.disabled = group->size == 0;
    attr.enable_on_exec = attr.disabled && is_checked_whole(group, &attr);

    long fd = syscall(SYS_perf_event_open, &attr, group->tid, group->cpu, group->leader,
                      PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int)fd;
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* NULL also when the user's allowance of locked memory is spent; read(2) still works then. */
static perf_page *map_page(int fd)
{
    void *page = mmap(NULL, page_size(), PROT_READ, MAP_SHARED, fd, 0);

    return page == MAP_FAILED ? NULL : page;
}

int perf_group_add(struct perf_group *group, const struct perf_event_attr *attr, bool user_reads)
{
    if (group->size == MAX_GROUP_SIZE)
        return -E2BIG;
    struct perf_member *members =
        realloc(group->members, (size_t)(group->size + 1) * sizeof *members);
    if (!members)
        return -ENOMEM;
    group->members = members;

    struct perf_member member = {.attr = *attr};
    user_reads = user_reads && ARCH_READS_COUNTERS;
    if (user_reads)
        member.attr.config1 |= ARCH_USER_READ_CONFIG1;
    member.fd = open_event(group, member.attr);
    if ((member.fd == -EINVAL || member.fd == -EOPNOTSUPP) &&
        member.attr.config1 != attr->config1) {
        user_reads = false;
        member.attr = *attr;
        member.fd = open_event(group, member.attr);
    }
    if (member.fd == -EINVAL && attr->inherit && !attr->inherit_thread && group->size == 0) {
        group->is_solitary = true;
        member.fd = open_event(group, member.attr);
        group->is_solitary = member.fd >= 0;
    }
    if (member.fd < 0)
        return member.fd;
    member.page = user_reads ? map_page(member.fd) : NULL;
    members[group->size++] = member;
    group->leader = members[0].fd;
    return 0;
}

int perf_group_enable(const struct perf_group *group)
{
    return (int)arch_syscall(SYS_ioctl, group->leader, PERF_EVENT_IOC_ENABLE, 0);
}

int perf_group_disable(const struct perf_group *group)
{
    return (int)arch_syscall(SYS_ioctl, group->leader, PERF_EVENT_IOC_DISABLE, 0);
}

/* A copy for the calling thread alone. Close it whatever the result. */
static int open_copy(const struct perf_group *group, bool pinned, struct perf_group *copy)
{
    int result = 0;

    perf_group_init(copy, 0, -1);
    for (int i = 0; i < group->size && result == 0; i++) {
        struct perf_event_attr attr = group->members[i].attr;
        attr.pinned = pinned && i == 0;
        attr.inherit = attr.inherit_thread = 0;
        attr.sample_period = 0;
        result = perf_group_add(copy, &attr, false);
    }
    return result;
}

bool perf_group_has_room(const struct perf_group *group, const struct perf_event_attr *attr)
{
    struct perf_event_attr own = *attr;
    struct perf_group copy;

    if (is_checked_whole(group, attr))
        return true;
    own.inherit = own.inherit_thread = 0;
    own.sample_period = 0;
    bool refused =
        open_copy(group, false, &copy) == 0 && perf_group_add(&copy, &own, false) == -EINVAL;
    perf_group_close(&copy, false);
    return !refused;
}

int perf_group_finish_read(const struct perf_group *group, struct reading *reading, long length)
{
    enum { ATTEMPTS = 100000 };

    /* A child that is being born or ending has only part of its copy of the group. */
    for (int attempt = 0; length == -ECHILD && attempt < ATTEMPTS; attempt++) {
        arch_syscall(SYS_sched_yield, 0, 0, 0);
        length = own_read(group->leader, reading, sizeof *reading);
    }
    if (length <= 0)
        return length ? (int)length : -EBUSY;
    /* A solitary event's record has its value where a group's has the size. */
    if (group->is_solitary)
        reading->values[0] = reading->size;
    return 0;
}

void perf_group_signal(struct perf_group *group, int member, pid_t tid, int signal)
{
    group->members[member].signals = signal_on_news(group->members[member].fd, tid, signal);
}

int perf_group_restart_period(const struct perf_group *group, int member)
{
    const struct perf_member *sampled = &group->members[member];

    if (!sampled->signals)
        return -EOPNOTSUPP;
    return (int)arch_syscall(SYS_ioctl, sampled->fd, PERF_EVENT_IOC_PERIOD,
                             (long)&sampled->attr.sample_period);
}

/*
 * The check in perf_event_open assumes an idle PMU, and so overlooks the NMI watchdog. A pinned
 * copy gives way to nothing but other pinned events, and those will be there later too.
 */
bool perf_group_can_run(const struct perf_group *group)
{
    struct perf_group copy;
    struct reading reading = {0};
    bool refused = open_copy(group, true, &copy) == 0 && perf_group_enable(&copy) == 0 &&
                   perf_group_read(&copy, &reading) == -EBUSY;

    perf_group_close(&copy, false);
    return !refused;
}

void perf_group_close(struct perf_group *group, bool in_forked_child)
{
    while (group->size > 0) {
        const struct perf_member *member = &group->members[--group->size];
        if (member->page && !in_forked_child)
            munmap((void *)member->page, page_size());
        close(member->fd);
    }
    free(group->members);
    perf_group_init(group, group->tid, group->cpu);
}

int perf_try_open(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
    struct perf_group alone;

    perf_group_init(&alone, tid, cpu);
    int fd = open_event(&alone, *attr);
    if (fd < 0)
        return fd;
    close(fd);
    return 0;
}
