#include "perf/schedule.h"

#include "base/error.h"
#include "perf/core_types.h"
#include "platform/cpu_identity.h"
#include "platform/files.h"

#include <sched.h>
#include <stdlib.h>

/* Every PMU has room for this many events beside the watchdog, which spares most sets the tests. */
enum { ALWAYS_FITS = 2 };

void perf_schedule_note_full(void)
{
    error_note("the CPU has no counter left for it beside the set's other events; use a second "
               "set, or multiplexing");
}

/* CPUs that are set apart with nohz_full have no watchdog. */
static bool may_meet_watchdog(pid_t tid, int cpu)
{
    struct number_list watched = {0};
    cpu_set_t allowed;

    /* POWER's watchdog takes no counter. */
    if (system_file_number("/proc/sys/kernel/nmi_watchdog", 0) == 0 ||
        cpu_identity()->kind == CPU_POWER)
        return false;
    bool may_meet = tasks_read_cpu_list("/proc/sys/kernel/watchdog_cpumask", &watched) != PAPI_OK ||
                    (cpu < 0 && sched_getaffinity(tid, sizeof allowed, &allowed) != 0);
    for (int i = 0; i < watched.count && !may_meet; i++)
        may_meet = cpu >= 0 ? watched.each[i] == cpu : CPU_ISSET((size_t)watched.each[i], &allowed);
    free(watched.each);
    return may_meet;
}

/*
 * The watchdog can use any general counter, and on Intel no event takes two. One more is allowed
 * for, since the kernel withholds a counter from some CPUs with TSX.
 */
static bool leaves_counter_free(const struct perf_group *group)
{
    return group->size <= ALWAYS_FITS ||
           (!perf_is_hybrid() && group->size + 2 <= cpu_identity()->general_counters);
}

/* The group is checked whole. `target` is the one that it stands for, or itself. */
static int check_watchdog(struct perf_group *group, const struct perf_group *target)
{
    struct perf_event_attr cycles = perf_user_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
    const struct perf_event_attr *last = &group->members[group->size - 1].attr;

    if (leaves_counter_free(group) || !perf_is_on_core(last))
        return 0;
    core_type_aim(core_type_of_attr(last), &cycles);
    cycles.use_clockid = last->use_clockid;
    cycles.clockid = last->clockid;
    int result = perf_group_add(group, &cycles, false);
    if (result == 0)
        perf_group_drop_last(group, false);
    /* Asked last, since reading the watchdog's settings costs more than opening an event. */
    if (result == 0 || !may_meet_watchdog(target->tid, target->cpu))
        return 0;
    if (result == -EINVAL || result == -ENOSPC)
        return FAIL(-ENOSPC, "the counter that it needs is held by the NMI watchdog; use "
                             "multiplexing or, as root, run: sysctl kernel.nmi_watchdog=0");
    return result == -EMFILE || result == -ENFILE || result == -ENOMEM ? result : 0;
}

static int add_if_it_fits(struct perf_group *group, const struct perf_group *target,
                          const struct perf_event_attr *attr, bool user_reads)
{
    int result = perf_group_add(group, attr, user_reads);

    if (result == 0 && (result = check_watchdog(group, target)) != 0) {
        perf_group_drop_last(group, false);
    } else if ((result == -EINVAL || result == -ENOSPC || result == -E2BIG) &&
               perf_try_open(attr, group->tid, group->cpu) == 0) {
        /* EINVAL stands for a full PMU as well as for a bad event. */
        perf_schedule_note_full();
        result = -ENOSPC;
    }
    return result;
}

static struct perf_event_attr for_caller_alone(struct perf_event_attr attr)
{
    attr.inherit = attr.inherit_thread = 0;
    return attr;
}

/* A copy on the calling thread. Close it whatever the result. */
static int open_copy(const struct perf_group *group, bool pinned, struct perf_group *copy)
{
    int result = 0;

    perf_group_init(copy, 0, -1);
    for (int i = 0; i < group->size && result == 0; i++) {
        struct perf_event_attr attr = for_caller_alone(group->members[i].attr);
        attr.pinned = pinned && i == 0;
        result = perf_group_add(copy, &attr, false);
    }
    return result;
}

int perf_schedule_add(struct perf_group *group, const struct perf_event_attr *attr, bool user_reads)
{
    if (!group->size || perf_is_software(attr))
        return perf_group_add(group, attr, user_reads);
    if (!perf_is_on_core(attr) || perf_group_is_checked_whole(group, attr))
        return add_if_it_fits(group, group, attr, user_reads);

    struct perf_event_attr own = for_caller_alone(*attr);
    struct perf_group copy;
    int result = open_copy(group, false, &copy);
    if (result == 0)
        result = add_if_it_fits(&copy, group, &own, false);
    perf_group_close(&copy, false);
    return result == 0 ? perf_group_add(group, attr, user_reads) : result;
}

static bool is_on_pmu(const struct perf_group *group)
{
    struct tally_reading reading = {0};

    if (group->members[0].page && group->members[0].page->index)
        return true;
    if (perf_group_read(group, &reading) != 0)
        return false;
    uint64_t before = reading.running;
    return perf_group_read(group, &reading) == 0 && reading.running > before;
}

/*
 * The kernel places pinned events first, so a group that gets counters now fits beside them all.
 * What it counts meanwhile is harmless, as each start takes a baseline, unless it can overflow.
 */
static bool runs_as_it_is(const struct perf_group *group)
{
    if (group->tid != 0 || group->cpu >= 0 || group->members[0].attr.pinned)
        return false;
    for (int i = 0; i < group->size; i++)
        if (group->members[i].attr.sample_period)
            return false;
    bool runs = perf_group_enable(group) == 0 && is_on_pmu(group);
    perf_group_disable(group);
    return runs;
}

/* There a copy would neither run nor be refused, and so would tell nothing. */
static bool is_on_other_kind_of_core(const struct perf_group *group)
{
    int here = perf_is_hybrid() ? core_pmu_of_cpu(sched_getcpu()) : -1;

    return here >= 0 && here != core_type_of_attr(&group->members[0].attr);
}

/* A pinned copy gives way to nothing but other pinned events, and those will be there later too. */
int perf_schedule_test(const struct perf_group *group)
{
    struct perf_group copy;
    struct tally_reading reading = {0};

    if (group->size <= ALWAYS_FITS || runs_as_it_is(group) || is_on_other_kind_of_core(group))
        return 0;
    bool is_refused = open_copy(group, true, &copy) == 0 && perf_group_enable(&copy) == 0 &&
                      perf_group_read(&copy, &reading) == -EBUSY;
    perf_group_close(&copy, false);
    return is_refused ? FAIL(-ENOSPC, "the counter that it needs is held by a pinned event of "
                                      "another program or library; use multiplexing, or stop that")
                      : 0;
}
