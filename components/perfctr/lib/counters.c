#include "counters.h"

#include "control.h"
#include "perf/encoding.h"
#include "perf/schedule.h"
#include "perf/sysfs_pmus.h"

static const unsigned all_slots = ~0U;

void pctr_counters_init(struct pctr_counters *counters)
{
    *counters = (struct pctr_counters){.offsets.mhz = frequency_nominal_mhz()};
    perf_group_init(&counters->events.slots, 0, -1);
    perf_group_init(&counters->events.clock, 0, -1);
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
    case ENOSPC:
        return error;
    default:
        break;
    }
    if (error != -EOPNOTSUPP || !event.sample_period)
        return -EINVAL;
    /* The PMU may count the event, yet have no interrupt. */
    event.sample_period = 0;
    return perf_try_open(&event, group->tid, group->cpu) == 0 ? -EPERM : -EINVAL;
}

static int add_event(struct perf_group *group, struct perf_event_attr event, bool wants_page)
{
    /* An i-mode event's page comes with its overflow stop. */
    if (wants_page && event.sample_period)
        event.config1 |= ARCH_USER_READ_CONFIG1;

    int result = perf_schedule_add(group, &event, wants_page && !event.sample_period);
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
        result = add_event(&counters->events.slots, events[slot], wants_pages);
        if (result < 0)
            return result;
        if (member < wanted->nrictrs)
            result = pctr_overflow_stop_open(&counters->overflow_stops[member],
                                             counters->events.slots.members[member].fd);
    }
    counters->offsets.slots = slots;
    counters->offsets.leader = leader;
    return result;
}

static int open_clock(struct pctr_counters *counters, const struct vperfctr_control *control,
                      struct pctr_place place)
{
    unsigned kind = (unsigned)(place.cpu < 0 ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_CPU_CLOCK);
    struct perf_event_attr clock = perf_user_attr(PERF_TYPE_SOFTWARE, kind);

    clock.remove_on_exec = !!(control->flags & VPERFCTR_CONTROL_CLOEXEC);
    return add_event(&counters->events.clock, clock, place.wants_pages);
}

int pctr_counters_open(struct pctr_counters *counters, const struct vperfctr_control *control,
                       struct pctr_place place)
{
    struct perf_event_attr events[PERFCTR_MAX_COUNTERS];
    int result = pctr_control_translate(control, events);

    if (result < 0)
        return result;
    pctr_counters_retire(counters);
    perf_group_init(&counters->events.slots, place.tid, place.cpu);
    perf_group_init(&counters->events.clock, place.tid, place.cpu);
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
    int saved_errno = errno;

    for (int member = 0; member < (int)counters->opened.cpu_control.nrictrs; member++) {
        errno = EBADF; /* unless a call that fails says otherwise */
        perf_group_signal(&counters->events.slots, member, tid, signal);
        if (!counters->events.slots.members[member].signals)
            return -errno;
    }
    errno = saved_errno;
    return 0;
}

void pctr_counters_retire(struct pctr_counters *counters)
{
    /* Closing would not stop events of which another process has descriptors. */
    pctr_counters_disable(counters);
    pctr_offsets_settle(&counters->offsets, &counters->events);
    pctr_counters_close(counters, false);
}

void pctr_counters_close(struct pctr_counters *counters, bool in_forked_child)
{
    for (int member = 0; member < counters->events.slots.size; member++)
        pctr_overflow_stop_close(&counters->overflow_stops[member], in_forked_child);
    perf_group_close(&counters->events.slots, in_forked_child);
    perf_group_close(&counters->events.clock, in_forked_child);
    counters->opened = (struct vperfctr_control){0};
    counters->offsets.slots = 0;
}

int pctr_counters_prepare(struct pctr_counters *counters, unsigned preserve)
{
    if (!counters->opened.cpu_control.tsc_on) {
        counters->offsets.tsc_offset_ns = 0;
        counters->offsets.is_tsc_lost = false;
    }
    return pctr_offsets_restart(&counters->offsets, &counters->events, preserve);
}

/*
 * The leader comes last, and sets all going. The a-mode slots are never switched off here, but
 * prctl(PR_TASK_PERF_EVENTS_DISABLE) does that.
 */
static int enable_slots(struct pctr_counters *counters, unsigned preserve, struct pctr_step *last)
{
    const struct perfctr_cpu_control *control = &counters->opened.cpu_control;
    const struct perf_group *group = &counters->events.slots;
    int result = 0;

    if (!control->nrictrs)
        return control->nractrs ? perf_group_enable(group) : 0;
    for (unsigned member = (unsigned)group->size; member-- > 0 && result == 0;) {
        const struct perf_member *event = &group->members[member];
        struct pctr_step step = {event->fd, PERF_EVENT_IOC_ENABLE};
        if (member < control->nrictrs)
            result =
                pctr_overflow_stop_prepare(&counters->overflow_stops[member], event,
                                           !(preserve >> (control->nractrs + member) & 1), &step);
        if (result == 0 && !perf_fd_is(event->fd, event->id))
            result = -EBADF;
        if (result == 0 && member == 0)
            *last = step;
        else if (result == 0)
            result = pctr_step_take(step);
    }
    return result;
}

int pctr_counters_enable(struct pctr_counters *counters, unsigned preserve, struct pctr_step *last)
{
    int result = counters->events.clock.size ? perf_group_enable(&counters->events.clock) : 0;

    return result < 0 ? result : enable_slots(counters, preserve, last);
}

int pctr_counters_disable(const struct pctr_counters *counters)
{
    int of_slots = pctr_counters_suspend(counters);
    int of_clock = counters->events.clock.size ? perf_group_disable(&counters->events.clock) : 0;

    return of_slots < 0 ? of_slots : of_clock;
}

unsigned pctr_counters_overflows(const struct pctr_counters *counters)
{
    const struct perfctr_cpu_control *control = &counters->opened.cpu_control;
    unsigned slots = 0;

    for (unsigned member = 0; member < control->nrictrs; member++)
        if (pctr_overflow_stop_has_fired(&counters->overflow_stops[member]))
            slots |= 1U << (control->nractrs + member);
    return slots;
}

int pctr_counters_suspend(const struct pctr_counters *counters)
{
    return counters->events.slots.size ? perf_group_disable(&counters->events.slots) : 0;
}

int pctr_counters_resume(struct pctr_counters *counters, struct pctr_step *last)
{
    /* A sibling that is enabled under a running leader may count nothing. */
    if (counters->events.slots.size > 1)
        pctr_counters_suspend(counters);
    return enable_slots(counters, all_slots, last);
}

perf_page *pctr_counters_page(const struct pctr_counters *counters, unsigned member)
{
    return member < counters->opened.cpu_control.nrictrs
               ? counters->overflow_stops[member].page
               : counters->events.slots.members[member].page;
}
