#include "perf/group.h"

#include "perf/encoding.h"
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
bool perf_group_is_checked_whole(const struct perf_group *group, const struct perf_event_attr *attr)
{
    return group->tid <= 0 && !attr->inherit;
}

static int open_event(const struct perf_group *group, struct perf_event_attr attr, uint64_t *id)
{
    attr.size = sizeof attr;
    attr.read_format = (group->is_solitary ? 0 : PERF_FORMAT_GROUP) |
                       PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    /*
     * Only the leader is ever toggled. A sibling from another PMU that is enabled later counts
     * nothing until the next context switch.
     */
    attr.disabled |= group->size == 0;
    attr.enable_on_exec |= group->size == 0 && perf_group_is_checked_whole(group, &attr);
    if (group->size && !perf_fd_is(group->leader, group->members[0].id))
        return -EBADF;
    return perf_fd_open(&attr, group->tid, group->cpu, group->leader, id);
}

static size_t page_size(void)
{
    return (size_t)getpagesize();
}

/* NULL also when the user's allowance of locked memory is spent; read(2) still works then. */
static perf_page *map_page(int fd)
{
    void *page = mmap(NULL, page_size(), PROT_READ, MAP_SHARED, fd, 0);

    return page == MAP_FAILED ? NULL : page;
}

int perf_group_add(struct perf_group *group, const struct perf_event_attr *attr, bool user_reads)
{
    if (group->size == TALLY_MAX_GROUP_SIZE)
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
    member.fd = open_event(group, member.attr, &member.id);
    if ((member.fd == -EINVAL || member.fd == -EOPNOTSUPP) &&
        member.attr.config1 != attr->config1) {
        user_reads = false;
        member.attr = *attr;
        member.fd = open_event(group, member.attr, &member.id);
    }
    if (member.fd == -EINVAL && attr->inherit && !attr->inherit_thread && group->size == 0) {
        group->is_solitary = true;
        member.fd = open_event(group, member.attr, &member.id);
        group->is_solitary = member.fd >= 0;
    }
    if (member.fd < 0)
        return member.fd;
    member.page = user_reads ? map_page(member.fd) : NULL;
    members[group->size++] = member;
    group->leader = members[0].fd;
    return 0;
}

perf_page *perf_group_map_leader(struct perf_group *group, bool is_wanted)
{
    struct perf_member *leader = group->members;

    if (is_wanted && !leader->page && perf_fd_is(leader->fd, leader->id))
        leader->page = map_page(leader->fd);
    if (!is_wanted && leader->page)
        munmap((void *)leader->page, page_size());
    STORE_RELAXED(group->checked_at, 0);
    return leader->page = is_wanted ? leader->page : NULL;
}

/*
 * A quiet thread cannot have closed an event, since the kernel takes long to take one down. But a
 * mapped event stays up, and a dup2 over it is quick.
 */
bool perf_group_check_leader(const struct perf_group *group)
{
    uint64_t now = quiet_spell.end;

    if (!group->size || !perf_fd_is(group->leader, group->members[0].id))
        return false;
    if (!group->members[0].page)
        STORE_RELAXED(((struct perf_group *)group)->checked_at, now);
    return true;
}

static int control_leader(const struct perf_group *group, unsigned long request, long argument)
{
    if (!perf_group_has_leader(group))
        return -EBADF;
    long result = arch_syscall(SYS_ioctl, group->leader, (long)request, argument);
    quiet_leave();
    return (int)result;
}

/* Each of the kernel's clocks is a PMU of its own. */
static bool has_same_pmu(const struct perf_event_attr *left, const struct perf_event_attr *right)
{
    if (perf_is_clock(left) || perf_is_clock(right))
        return left->type == right->type && left->config == right->config;
    return left->type == right->type || (!perf_is_software(left) && !perf_is_software(right));
}

/*
 * prctl(PR_TASK_PERF_EVENTS_DISABLE) switches off the siblings too. The leader's call can switch
 * them all on, but those of other PMUs must come before it, for the reason given in open_event.
 */
int perf_group_enable(const struct perf_group *group)
{
    bool takes_all = true;
    int result = 0;

    if (group->size < 2 || quiet_since(group->enabled_at))
        return control_leader(group, PERF_EVENT_IOC_ENABLE, 0);
    ((struct perf_group *)group)->enabled_at = quiet_spell.end;
    for (int i = 1; i < group->size; i++)
        takes_all &= !group->members[i].attr.disabled;
    for (int i = 1; i < group->size && result == 0; i++) {
        const struct perf_member *sibling = &group->members[i];
        if (sibling->attr.disabled ||
            (takes_all && has_same_pmu(&sibling->attr, &group->members[0].attr)))
            continue;
        result = perf_member_control(sibling, PERF_EVENT_IOC_ENABLE, 0);
        quiet_leave();
    }
    return result < 0
               ? result
               : control_leader(group, PERF_EVENT_IOC_ENABLE, takes_all ? PERF_IOC_FLAG_GROUP : 0);
}

/* A mapping keeps an event counting after its descriptor is closed. Zeros name no counter. */
static void blank_pages(const struct perf_group *group)
{
    int saved_errno = errno;

    for (int i = 0; i < group->size; i++)
        if (group->members[i].page)
            (void)mmap((void *)group->members[i].page, page_size(), PROT_READ,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    errno = saved_errno;
}

int perf_group_disable(const struct perf_group *group)
{
    int result = control_leader(group, PERF_EVENT_IOC_DISABLE, 0);

    if (result == -EBADF)
        blank_pages(group);
    return result;
}

int perf_group_finish_read(const struct perf_group *group, struct tally_reading *reading,
                           long length)
{
    enum { ATTEMPTS = 100000 };

    /* A child that is being born or ending has only part of its copy of the group. */
    for (int attempt = 0; length == -ECHILD && attempt < ATTEMPTS; attempt++) {
        arch_syscall(SYS_sched_yield, 0, 0, 0);
        length = own_read(group->leader, reading, sizeof *reading);
    }
    /* Another thread may have closed it, and be about to open a file. */
    if (length == -EBADF)
        STORE_RELAXED(((struct perf_group *)group)->checked_at, 0);
    if (length <= 0)
        return length ? (int)length : -EBUSY;
    /* A solitary event's record has its value where a group's has the size. */
    if (group->is_solitary)
        reading->values[0] = reading->size;
    /* A sibling whose descriptor was closed has left the group. */
    return group->is_solitary || length >= perf_group_record_size(group) ? 0 : -EBADF;
}

void perf_group_signal(struct perf_group *group, int member, pid_t tid, int signal)
{
    struct perf_member *event = &group->members[member];

    event->signals = perf_fd_is(event->fd, event->id) && signal_on_news(event->fd, tid, signal);
}

void perf_group_drop_last(struct perf_group *group, bool in_forked_child)
{
    const struct perf_member *member = &group->members[--group->size];

    if (member->page && !in_forked_child)
        munmap((void *)member->page, page_size());
    perf_fd_close(member->fd, member->id);
}

void perf_group_close(struct perf_group *group, bool in_forked_child)
{
    while (group->size > 0)
        perf_group_drop_last(group, in_forked_child);
    free(group->members);
    perf_group_init(group, group->tid, group->cpu);
}

int perf_try_open(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
    struct perf_group alone;

    perf_group_init(&alone, tid, cpu);
    int fd = open_event(&alone, *attr, NULL);
    if (fd < 0)
        return fd;
    arch_syscall(SYS_close, fd, 0, 0);
    return 0;
}
