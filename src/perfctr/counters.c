#include "perfctr/counters.h"

#include "perf/encoding.h"
#include "perf/sysfs_pmus.h"
#include "perfctr/control.h"

static const unsigned all_slots = ~0U;

void pctr_counters_init(struct pctr_counters *counters)
{
    *counters = (struct pctr_counters){.ledger.mhz = frequency_nominal_mhz(), .fds.tsc = -1};
    perf_group_init(&counters->group, 0, -1);
    perf_group_init(&counters->clock, 0, -1);
}

/* The interface's errno for an event that the kernel would not add to the group. */
static int explain_refusal(int error, const struct perf_group *group, struct perf_event_attr event)
{
    switch (-error) {
    case EACCES:
        return -EPERM;
    case EPERM:
    case ESRCH:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
    case EBUSY:
        return error;
    default:
        break;
    }
    if (group->size > 0 && perf_try_open(&event, group->tid, group->cpu) == 0)
        return -ENOSPC;
    if (error != -EOPNOTSUPP || !event.sample_period)
        return -EINVAL;
    /* The PMU may count the event, yet have no interrupt. */
    event.sample_period = 0;
    return perf_try_open(&event, group->tid, group->cpu) == 0 ? -EPERM : -EINVAL;
}

static int add_event(struct perf_group *group, struct perf_event_attr event, bool wants_page)
{
    /* An i-mode event's page comes with its tripwire. */
    if (wants_page && event.sample_period)
        event.config1 |= ARCH_USER_READ_CONFIG1;

    bool has_room =
        group->size == 0 || perf_is_software(&event) || perf_group_has_room(group, &event);
    int result =
        has_room ? perf_group_add(group, &event, wants_page && !event.sample_period) : -EINVAL;
    return result < 0 ? explain_refusal(result, group, event) : 0;
}

static int open_slots(struct pctr_counters *counters, const struct vperfctr_control *control,
                      struct perf_event_attr events[], bool wants_pages)
{
    const struct perfctr_cpu_control *wanted = &control->cpu_control;
    unsigned slots = pctr_control_slots(wanted), leader = wanted->nrictrs ? wanted->nractrs : 0;
    int result = 0;

    /* A read goes through the pages only if every slot can. */
    for (unsigned slot = 0; slot < slots; slot++)
        wants_pages = wants_pages && !perf_is_software(&events[slot]) && !perf_is_hybrid();
    for (unsigned member = 0; member < slots && result == 0; member++) {
        unsigned slot = (leader + member) % slots;
        events[slot].remove_on_exec = !!(control->flags & VPERFCTR_CONTROL_CLOEXEC);
        result = add_event(&counters->group, events[slot], wants_pages);
        if (result < 0)
            return result;
        counters->fds.slots[slot] = counters->group.members[member].fd;
        if (member < wanted->nrictrs)
            result = pctr_tripwire_open(&counters->tripwires[member], counters->fds.slots[slot]);
    }
    counters->ledger.slots = slots;
    counters->ledger.leader = leader;
    return result;
}

static int open_clock(struct pctr_counters *counters, const struct vperfctr_control *control,
                      struct pctr_place place)
{
    unsigned kind = (unsigned)(place.cpu < 0 ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_CPU_CLOCK);
    struct perf_event_attr clock = perf_user_attr(PERF_TYPE_SOFTWARE, kind);

    clock.remove_on_exec = !!(control->flags & VPERFCTR_CONTROL_CLOEXEC);
    int result = add_event(&counters->clock, clock, place.wants_pages);
    counters->fds.tsc = counters->clock.leader;
    return result;
}

int pctr_counters_open(struct pctr_counters *counters, const struct vperfctr_control *control,
                       struct pctr_place place)
{
    struct perf_event_attr events[PERFCTR_MAX_COUNTERS];
    int result = pctr_control_translate(control, events);

    if (result < 0)
        return result;
    pctr_counters_retire(counters);
    perf_group_init(&counters->group, place.tid, place.cpu);
    perf_group_init(&counters->clock, place.tid, place.cpu);
    result = open_slots(counters, control, events, place.wants_pages);
    if (result == 0 && control->cpu_control.tsc_on)
        result = open_clock(counters, control, place);
    if (result == 0)
        counters->opened = *control;
    else
        pctr_counters_close(counters, false);
    return result;
}

int pctr_counters_signal(struct pctr_counters *counters, pid_t tid, int signal)
{
    for (int member = 0; member < (int)counters->opened.cpu_control.nrictrs; member++) {
        perf_group_signal(&counters->group, member, tid, signal);
        if (!counters->group.members[member].signals)
            return -errno;
    }
    return 0;
}

void pctr_counters_retire(struct pctr_counters *counters)
{
    /* Closing would not stop events of which another process has descriptors. */
    pctr_counters_disable(counters);
    pctr_ledger_settle(&counters->ledger, &counters->fds);
    pctr_counters_close(counters, false);
}

void pctr_counters_close(struct pctr_counters *counters, bool in_forked_child)
{
    for (int member = 0; member < counters->group.size; member++)
        pctr_tripwire_close(&counters->tripwires[member], in_forked_child);
    perf_group_close(&counters->group, in_forked_child);
    perf_group_close(&counters->clock, in_forked_child);
    counters->opened = (struct vperfctr_control){0};
    counters->ledger.slots = 0;
    counters->fds.tsc = -1;
}

int pctr_counters_prepare(struct pctr_counters *counters, unsigned preserve)
{
    if (!counters->opened.cpu_control.tsc_on)
        counters->ledger.tsc_offset_ns = 0;
    return pctr_ledger_restart(&counters->ledger, &counters->fds, preserve);
}

/* The leader comes last, and sets all going. */
static int enable_slots(struct pctr_counters *counters, unsigned preserve)
{
    const struct perfctr_cpu_control *control = &counters->opened.cpu_control;
    int result = 0;

    if (!control->nrictrs)
        return control->nractrs ? perf_group_enable(&counters->group) : 0;
    for (unsigned member = control->nrictrs; member-- > 0 && result == 0;)
        result = pctr_tripwire_arm(&counters->tripwires[member], &counters->group.members[member],
                                   !(preserve >> (control->nractrs + member) & 1));
    return result;
}

int pctr_counters_enable(struct pctr_counters *counters, unsigned preserve)
{
    int result = counters->clock.size ? perf_group_enable(&counters->clock) : 0;

    return result < 0 ? result : enable_slots(counters, preserve);
}

void pctr_counters_disable(const struct pctr_counters *counters)
{
    pctr_counters_suspend(counters);
    if (counters->clock.size)
        perf_group_disable(&counters->clock);
}

unsigned pctr_counters_overflows(const struct pctr_counters *counters)
{
    const struct perfctr_cpu_control *control = &counters->opened.cpu_control;
    unsigned slots = 0;

    for (unsigned member = 0; member < control->nrictrs; member++)
        if (pctr_tripwire_has_tripped(&counters->tripwires[member]))
            slots |= 1U << (control->nractrs + member);
    return slots;
}

void pctr_counters_suspend(const struct pctr_counters *counters)
{
    if (counters->group.size)
        perf_group_disable(&counters->group);
}

int pctr_counters_resume(struct pctr_counters *counters)
{
    /* A sibling that is enabled under a running leader may count nothing. */
    if (counters->opened.cpu_control.nrictrs > 1)
        pctr_counters_suspend(counters);
    return enable_slots(counters, all_slots);
}

perf_page *pctr_counters_page(const struct pctr_counters *counters, unsigned member)
{
    return member < counters->opened.cpu_control.nrictrs ? counters->tripwires[member].page
                                                         : counters->group.members[member].page;
}
