#include "virtual.h"

#include "control.h"
#include "platform/signals.h"
#include "relay.h"
#include "results.h"

#include <stdlib.h>

static void withdraw_pages(struct vperfctr *perfctr)
{
    STORE_RELAXED(perfctr->pages.reader_without_tsc, PCTR_NOBODY);
    STORE_RELAXED(perfctr->pages.reader_with_tsc, PCTR_NOBODY);
    COMPILER_BARRIER();
}

static void offer_pages(struct vperfctr *perfctr)
{
    const struct pctr_counters *counters = &perfctr->counters;
    const struct pctr_offsets *offsets = &counters->offsets;
    struct pctr_pages *pages = &perfctr->pages;

    if (offsets->lost_slots || offsets->is_tsc_lost)
        return;
    for (unsigned member = 0; member < offsets->slots; member++) {
        unsigned slot = pctr_offsets_slot_of(offsets, member);
        perf_page *page = pctr_counters_page(counters, member);
        if (!page)
            return;
        pages->slots[slot] = (struct pctr_slot_page){page, offsets->of_slots[slot]};
    }
    pages->slots[offsets->slots].page = NULL;
    pages->leader = pages->slots[offsets->leader].page;
    pages->lost_ns = offsets->lost_ns;
    pages->clock = counters->events.clock.size ? counters->events.clock.members[0].page : NULL;
    COMPILER_BARRIER();
    STORE_RELAXED(
        *(counters->events.clock.size ? &pages->reader_with_tsc : &pages->reader_without_tsc),
        perfctr->target.token);
}

int pctr_create(pid_t tid, bool is_extra, struct vperfctr **created)
{
    struct pctr_target target;
    int result = pctr_target_init(&target, tid);

    if (result < 0)
        return result;
    struct vperfctr *perfctr = calloc(1, sizeof *perfctr);
    if (!perfctr)
        return -ENOMEM;
    perfctr->target = target;
    perfctr->is_extra = is_extra;
    perfctr->state_socket = PCTR_NO_SOCKET;
    withdraw_pages(perfctr);
    pctr_counters_init(&perfctr->counters);
    *created = perfctr;
    return 0;
}

void pctr_destroy(struct vperfctr *perfctr)
{
    bool is_inherited = pctr_target_is_inherited(&perfctr->target);

    if (!is_inherited)
        pctr_counters_disable(&perfctr->counters);
    pctr_counters_close(&perfctr->counters, is_inherited);
    pctr_socket_close(&perfctr->state_socket);
    free(perfctr);
}

bool pctr_lock(struct vperfctr *perfctr)
{
    void *caller = arch_thread(), *holder = NULL;

    if (pctr_target_is_inherited(&perfctr->target))
        return false;
    while (!atomic_compare_exchange_strong(&perfctr->lock_holder, &holder, caller)) {
        if (holder == caller)
            return false;
        holder = NULL;
        arch_syscall(SYS_sched_yield, 0, 0, 0);
    }
    return true;
}

void pctr_unlock(struct vperfctr *perfctr, bool was_taken)
{
    if (was_taken)
        atomic_store_explicit(&perfctr->lock_holder, NULL, memory_order_release);
}

int pctr_check_control(const struct vperfctr *perfctr)
{
    const struct pctr_target *target = &perfctr->target;

    if (perfctr->is_unlinked || pctr_target_is_inherited(target))
        return -ESRCH;
    if (pctr_target_is_caller(target))
        return 0;
    bool needs_stop = pctr_target_is_remote(target) && !perfctr->is_extra;
    return pctr_target_is_alive(target) && (!needs_stop || pctr_target_is_ptrace_stopped(target))
               ? 0
               : -ESRCH;
}

void pctr_stored_control(const struct vperfctr *perfctr, struct vperfctr_control *control)
{
    *control = perfctr->is_enabled ? perfctr->counters.opened : perfctr->idle_control;
}

/* Brings up to date what holders of a descriptor see. */
static int publish(const struct vperfctr *perfctr)
{
    struct vperfctr_control control;

    if (!pctr_socket_is_open(&perfctr->state_socket))
        return 0;
    pctr_stored_control(perfctr, &control);
    return pctr_socket_post(&perfctr->state_socket, &control, &perfctr->counters.offsets,
                            &perfctr->counters.events);
}

static void note_stop(struct vperfctr *perfctr)
{
    STORE_RELAXED(perfctr->stops, LOAD_RELAXED(perfctr->stops) + 1);
}

static int stop(struct vperfctr *perfctr)
{
    note_stop(perfctr);
    int result = perfctr->is_enabled ? pctr_counters_disable(&perfctr->counters) : 0;
    /* An event that is mapped counts on, whatever became of its descriptor. */
    if (result < 0)
        pctr_offsets_spoil(&perfctr->counters.offsets);
    withdraw_pages(perfctr);
    perfctr->is_enabled = false;
    perfctr->idle_control.si_signo = 0;
    perfctr->idle_control.flags = 0;
    return result;
}

/* Only a handler on the counted thread can send SI_PMC_OVF. Otherwise the kernel's signal does. */
static bool needs_relay(const struct vperfctr *perfctr)
{
    return perfctr->counters.opened.cpu_control.nrictrs && !perfctr->is_extra &&
           !pctr_target_is_remote(&perfctr->target);
}

static int route_directly(struct vperfctr *perfctr)
{
    int signal = perfctr->counters.opened.si_signo;

    return !signal || needs_relay(perfctr)
               ? 0
               : pctr_counters_signal(&perfctr->counters, perfctr->target.task.tid, signal);
}

/* What the counted thread blocks. Another thread cannot tell. */
static const sigset_t *targets_mask(const struct vperfctr *perfctr, const sigset_t *callers_mask)
{
    return pctr_target_is_caller(&perfctr->target) ? callers_mask : NULL;
}

/* The program may have taken or blocked the carrier since the last time. */
static int route_through_relay(struct vperfctr *perfctr, const sigset_t *callers_mask)
{
    if (!needs_relay(perfctr))
        return 0;
    int carrier = pctr_relay_choose(perfctr->carrier, perfctr->counters.opened.si_signo,
                                    targets_mask(perfctr, callers_mask));
    if (carrier < 0 || carrier == perfctr->carrier)
        return carrier < 0 ? carrier : 0;
    int result = pctr_counters_signal(&perfctr->counters, perfctr->target.task.tid, carrier);
    perfctr->carrier = result == 0 ? carrier : 0;
    return result;
}

/* The counted thread has all signals blocked in here, so an overflow's would still be pending. */
static bool was_swallowed(int carrier)
{
    sigset_t pending;

    return sigpending(&pending) == 0 && !sigismember(&pending, carrier);
}

/* Whether the slots stand still at an overflow that the program's use of the carrier has hidden. */
static bool has_unheard_overflow(const struct vperfctr *perfctr, const sigset_t *callers_mask)
{
    return needs_relay(perfctr) &&
           (pctr_counters_overflows(&perfctr->counters) & ~perfctr->announced) &&
           (!pctr_relay_hears(perfctr->carrier, perfctr->counters.opened.si_signo,
                              targets_mask(perfctr, callers_mask)) ||
            (targets_mask(perfctr, callers_mask) && was_swallowed(perfctr->carrier)));
}

bool pctr_is_stalled(const struct vperfctr *perfctr, const sigset_t *callers_mask)
{
    return perfctr->is_enabled && !pctr_target_is_inherited(&perfctr->target) &&
           has_unheard_overflow(perfctr, callers_mask);
}

static int reopen(struct vperfctr *perfctr, const struct vperfctr_control *control)
{
    const struct pctr_target *target = &perfctr->target;
    /* With thread 0, an exec enables the group: harmless only where none outlives it. */
    bool ends_at_exec = perfctr->is_extra && pctr_target_is_caller(target);
    struct pctr_place place = {ends_at_exec ? 0 : target->task.tid, -1,
                               !pctr_target_is_remote(target)};

    int result = pctr_counters_open(&perfctr->counters, control, place);
    perfctr->carrier = 0;
    if (result == 0 && (result = route_directly(perfctr)) < 0)
        pctr_counters_retire(&perfctr->counters);
    return result;
}

/* Enabling comes last, so that little of the library is counted. */
static int start(struct vperfctr *perfctr, unsigned preserve, const sigset_t *callers_mask,
                 struct pctr_launch *launch)
{
    int result = route_through_relay(perfctr, callers_mask);

    if (result == 0)
        result = pctr_counters_prepare(&perfctr->counters, preserve);
    if (result < 0)
        return result;
    perfctr->is_enabled = true;
    perfctr->announced = 0;
    result = publish(perfctr);
    if (result < 0)
        return result;
    offer_pages(perfctr);
    launch->stops = LOAD_RELAXED(perfctr->stops);
    return pctr_counters_enable(&perfctr->counters, preserve, &launch->step);
}

static int install(struct vperfctr *perfctr, const struct vperfctr_control *control,
                   const sigset_t *callers_mask, struct pctr_launch *launch)
{
    struct vperfctr_control normal;
    bool was_enabled = perfctr->is_enabled;
    int of_stop = stop(perfctr);

    if (of_stop == 0 && was_enabled && has_unheard_overflow(perfctr, callers_mask)) {
        pctr_offsets_spoil(&perfctr->counters.offsets);
        of_stop = -EBUSY;
    }
    if (!pctr_control_enables(&control->cpu_control)) {
        perfctr->idle_control.si_signo = control->si_signo;
        perfctr->idle_control.flags = control->flags & VPERFCTR_CONTROL_CLOEXEC;
        int of_publishing = publish(perfctr);
        return of_stop < 0 ? of_stop : of_publishing;
    }
    int result = pctr_control_normalize(control, &normal);
    if (result == 0 && !pctr_control_equals(&normal, &perfctr->counters.opened))
        result = reopen(perfctr, &normal);
    bool starts = !(control->flags & VPERFCTR_CONTROL_STOPPED);
    if (result == 0)
        result = starts ? start(perfctr, control->preserve, callers_mask, launch)
                        : pctr_counters_prepare(&perfctr->counters, control->preserve);
    if (result < 0 || !starts) {
        stop(perfctr);
        publish(perfctr);
    }
    return result;
}

int pctr_control(struct vperfctr *perfctr, const struct vperfctr_control *control,
                 struct pctr_launch *launch)
{
    *launch = (struct pctr_launch){0};
    if (!perfctr || !control)
        return -EFAULT;

    sigset_t mask;
    signals_block(&mask);
    bool locked = pctr_lock(perfctr);
    int result = pctr_check_control(perfctr);
    if (result == 0)
        result = install(perfctr, control, &mask, launch);
    pctr_unlock(perfctr, locked);
    signals_restore(&mask);
    return result;
}

int pctr_iresume(struct vperfctr *perfctr, struct pctr_launch *launch)
{
    sigset_t mask;

    *launch = (struct pctr_launch){0};
    if (!perfctr)
        return -EFAULT;
    signals_block(&mask);
    bool locked = pctr_lock(perfctr);
    int result = pctr_check_control(perfctr);
    if (result == 0 && !(perfctr->is_enabled && pctr_counters_overflows(&perfctr->counters)))
        result = -EPERM;
    if (result == 0)
        result = route_through_relay(perfctr, &mask);
    if (result == 0) {
        perfctr->announced = 0;
        launch->stops = LOAD_RELAXED(perfctr->stops);
        result = pctr_counters_resume(&perfctr->counters, &launch->step);
    }
    pctr_unlock(perfctr, locked);
    signals_restore(&mask);
    return result;
}

int pctr_mend_launch(struct vperfctr *perfctr, int result)
{
    sigset_t mask;

    signals_block(&mask);
    bool locked = pctr_lock(perfctr);
    if (result < 0) {
        stop(perfctr);
        publish(perfctr);
    } else if (!perfctr->is_enabled) {
        pctr_counters_suspend(&perfctr->counters);
    }
    pctr_unlock(perfctr, locked);
    signals_restore(&mask);
    return pctr_result(result);
}

unsigned pctr_take_overflows(struct vperfctr *perfctr)
{
    bool locked = pctr_lock(perfctr);
    unsigned slots = pctr_counters_overflows(&perfctr->counters) & ~perfctr->announced;

    if (slots)
        pctr_counters_suspend(&perfctr->counters);
    perfctr->announced |= slots;
    pctr_unlock(perfctr, locked);
    return slots;
}

void pctr_unlink(struct vperfctr *perfctr)
{
    struct vperfctr_control last;
    sigset_t mask;

    signals_block(&mask);
    bool locked = pctr_lock(perfctr);
    if (!perfctr->is_unlinked) {
        note_stop(perfctr);
        withdraw_pages(perfctr);
        pctr_stored_control(perfctr, &last);
        pctr_counters_retire(&perfctr->counters);
        /* The control stays readable, since it says what the sums are of. */
        perfctr->idle_control = last;
        perfctr->is_enabled = false;
        perfctr->is_unlinked = true;
        publish(perfctr);
    }
    pctr_unlock(perfctr, locked);
    signals_restore(&mask);
}

int pctr_open_descriptor(struct vperfctr *perfctr)
{
    sigset_t mask;
    int result = 0;

    signals_block(&mask);
    bool locked = pctr_lock(perfctr);
    if (!pctr_socket_is_open(&perfctr->state_socket)) {
        result = pctr_socket_open(&perfctr->state_socket);
        if (result == 0 && (result = publish(perfctr)) < 0)
            pctr_socket_close(&perfctr->state_socket);
    }
    if (result == 0)
        result = pctr_socket_descriptor(&perfctr->state_socket);
    pctr_unlock(perfctr, locked);
    signals_restore(&mask);
    return result;
}
