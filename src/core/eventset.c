#include "core/eventset.h"

#include "core/groups.h"
#include "core/handles.h"

#include <sys/syscall.h>

/* More than none, seen from a signal handler, means that it interrupted a read. */
static THREAD_LOCAL int own_visits;

static void let_others_run(void)
{
    arch_syscall(SYS_sched_yield, 0, 0, 0);
}

static int refuse_reentry(void)
{
    return FAIL(PAPI_EISRUN, "a signal handler interrupted another call on this event set");
}

void eventset_end_visit(struct eventset *set)
{
    atomic_fetch_sub_explicit(&set->visitors, 1, memory_order_release);
    own_visits--;
}

int eventset_visit(struct eventset *set)
{
    for (;;) {
        own_visits++;
        set->visitors++;
        if (LIKELY(!set->is_changing))
            break;
        eventset_end_visit(set);
        if (own_visits || set->claim == (uintptr_t)arch_thread())
            return refuse_reentry();
        let_others_run();
    }
    if (LIKELY(set->handle != PAPI_NULL))
        return PAPI_OK;
    eventset_end_visit(set);
    return handle_refuse();
}

int eventset_claim(struct eventset *set)
{
    uintptr_t caller = (uintptr_t)arch_thread();

    for (;;) {
        uintptr_t seen = LOAD_RELAXED(set->claim);
        /* That change may be waiting for the very visit that this call interrupted. */
        if (seen == caller || (own_visits && set->is_changing))
            return refuse_reentry();
        if (seen && !(seen & PARKED))
            let_others_run();
        else if (atomic_compare_exchange_weak(&set->claim, &seen, caller))
            break;
    }
    if (set->handle != PAPI_NULL)
        return PAPI_OK;
    eventset_release(set);
    return handle_refuse();
}

void eventset_release(struct eventset *set)
{
    bool is_parked = set->is_enabled && !set->is_running;

    set->claim = is_parked ? (uintptr_t)set->owner->identity + PARKED : 0;
}

static void shut_out_visitors(struct eventset *set)
{
    if (!set->is_running)
        groups_disable(set);
    set->is_changing = true;
    while (set->visitors && !own_visits)
        let_others_run();
}

int eventset_begin_change(struct eventset *set)
{
    int status = eventset_claim(set);

    if (status != PAPI_OK)
        return status;
    if (set->is_running || own_visits) {
        status = set->is_running ? FAIL(PAPI_EISRUN, "the event set is running; stop it first")
                                 : refuse_reentry();
        eventset_release(set);
        return status;
    }
    shut_out_visitors(set);
    return PAPI_OK;
}

/* The claim fails only under a signal handler that exits or jumped, and is then as good as ours. */
bool eventset_seize(struct eventset *set)
{
    eventset_claim(set);
    shut_out_visitors(set);
    return set->is_running;
}

void eventset_end_change(struct eventset *set)
{
    set->is_changing = false;
    eventset_release(set);
}

int eventset_check_bound(const struct eventset *set)
{
    return set->component != UNBOUND
               ? PAPI_OK
               : FAIL(PAPI_ENOCMP, "the event set has no component yet; add an event first");
}
