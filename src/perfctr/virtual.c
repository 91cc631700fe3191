#include "perfctr/virtual.h"

#include "perfctr/control.h"
#include "perfctr/relay.h"
#include "platform/signals.h"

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
    const struct pctr_ledger *ledger = &counters->ledger;
    struct pctr_pages *pages = &perfctr->pages;

    if (ledger->lost_slots)
        return;
    for (unsigned member = 0; member < ledger->slots; member++) {
        unsigned slot = pctr_ledger_slot_of(ledger, member);
        perf_page *page = pctr_counters_page(counters, member);
        if (!page)
            return;
        pages->slots[slot] = (struct pctr_slot_page){page, ledger->offsets[slot]};
    }
    pages->slots[ledger->slots].page = NULL;
    pages->leader = pages->slots[ledger->leader].page;
    pages->lost_ns = ledger->lost_ns;
    pages->clock = counters->clock.size ? counters->clock.members[0].page : NULL;
    COMPILER_BARRIER();
    STORE_RELAXED(*(counters->clock.size ? &pages->reader_with_tsc : &pages->reader_without_tsc),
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
    perfctr->mailbox = PCTR_NO_MAILBOX;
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
    pctr_mailbox_close(&perfctr->mailbox);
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

    if (!pctr_mailbox_is_open(&perfctr->mailbox))
        return 0;
    pctr_stored_control(perfctr, &control);
    return pctr_mailbox_post(&perfctr->mailbox, &control, &perfctr->counters.ledger,
                             &perfctr->counters.fds);
}

static void stop(struct vperfctr *perfctr)
{
    if (perfctr->is_enabled)
        pctr_counters_disable(&perfctr->counters);
    withdraw_pages(perfctr);
    perfctr->is_enabled = false;
    perfctr->idle_control.si_signo = 0;
    perfctr->idle_control.flags = 0;
}

/* Only a handler on the counted thread can send SI_PMC_OVF. Otherwise the kernel's signal does. */
static int route_overflows(struct vperfctr *perfctr)
{
    int signal = perfctr->counters.opened.si_signo;

    if (!perfctr->counters.opened.cpu_control.nrictrs)
        return 0;
    if (!perfctr->is_extra && !pctr_target_is_remote(&perfctr->target))
        signal = pctr_relay_install(signal);
    return signal <= 0 ? signal
                       : pctr_counters_signal(&perfctr->counters, perfctr->target.task.tid, signal);
}

static int reopen(struct vperfctr *perfctr, const struct vperfctr_control *control)
{
    const struct pctr_target *target = &perfctr->target;
    /* With thread 0, an exec enables the group: harmless only where none outlives it. */
    bool ends_at_exec = perfctr->is_extra && pctr_target_is_caller(target);
    struct pctr_place place = {ends_at_exec ? 0 : target->task.tid, -1,
                               !pctr_target_is_remote(target)};
    sigset_t mask;

    signals_block(&mask);
    int result = pctr_counters_open(&perfctr->counters, control, place);
    if (result == 0 && (result = route_overflows(perfctr)) < 0)
        pctr_counters_retire(&perfctr->counters);
    signals_restore(&mask);
    return result;
}

/* Enabling comes last, so that little of the library is counted. */
static int start(struct vperfctr *perfctr, unsigned preserve)
{
    int result = pctr_counters_prepare(&perfctr->counters, preserve);

    if (result < 0)
        return result;
    perfctr->is_enabled = true;
    perfctr->announced = 0;
    result = publish(perfctr);
    if (result < 0)
        return result;
    offer_pages(perfctr);
    return pctr_counters_enable(&perfctr->counters, preserve);
}

static int install(struct vperfctr *perfctr, const struct vperfctr_control *control)
{
    struct vperfctr_control normal;

    stop(perfctr);
    if (!pctr_control_enables(&control->cpu_control)) {
        perfctr->idle_control.si_signo = control->si_signo;
        perfctr->idle_control.flags = control->flags & VPERFCTR_CONTROL_CLOEXEC;
        return publish(perfctr);
    }
    int result = pctr_control_normalize(control, &normal);
    if (result == 0 && !pctr_control_equals(&normal, &perfctr->counters.opened))
        result = reopen(perfctr, &normal);
    if (result == 0)
        result = start(perfctr, control->preserve);
    if (result < 0) {
        stop(perfctr);
        publish(perfctr);
    }
    return result;
}

int pctr_control(struct vperfctr *perfctr, const struct vperfctr_control *control)
{
    if (!perfctr || !control)
        return -EFAULT;

    /* Tripwires and messages change in several steps. Plain counters spare the system calls. */
    bool shields = control->cpu_control.nrictrs || perfctr->counters.opened.cpu_control.nrictrs ||
                   pctr_mailbox_is_open(&perfctr->mailbox);
    sigset_t mask;
    if (shields)
        signals_block(&mask);
    bool locked = pctr_lock(perfctr);
    int result = pctr_check_control(perfctr);
    if (result == 0)
        result = install(perfctr, control);
    pctr_unlock(perfctr, locked);
    if (shields)
        signals_restore(&mask);
    return result;
}

int pctr_iresume(struct vperfctr *perfctr)
{
    sigset_t mask;

    if (!perfctr)
        return -EFAULT;
    signals_block(&mask);
    bool locked = pctr_lock(perfctr);
    int result = pctr_check_control(perfctr);
    if (result == 0 && !(perfctr->is_enabled && pctr_counters_overflows(&perfctr->counters)))
        result = -EPERM;
    if (result == 0) {
        perfctr->announced = 0;
        result = pctr_counters_resume(&perfctr->counters);
    }
    pctr_unlock(perfctr, locked);
    signals_restore(&mask);
    return result;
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
    bool locked = pctr_lock(perfctr);
    int result = 0;

    if (!pctr_mailbox_is_open(&perfctr->mailbox)) {
        result = pctr_mailbox_open(&perfctr->mailbox);
        if (result == 0 && (result = publish(perfctr)) < 0)
            pctr_mailbox_close(&perfctr->mailbox);
    }
    if (result == 0)
        result = pctr_mailbox_descriptor(&perfctr->mailbox);
    pctr_unlock(perfctr, locked);
    return result;
}
