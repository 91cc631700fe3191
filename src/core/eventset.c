#include "core/eventset.h"

#include "core/groups.h"
#include "core/handles.h"

#include <sys/syscall.h>

/* More than none, seen from a signal handler, means that it interrupted a read. */
static THREAD_LOCAL int own_read_refs;

static void let_others_run(void)
{
    arch_syscall(SYS_sched_yield, 0, 0, 0);
}

static int refuse_reentry(void)
{
    return FAIL(PAPI_EISRUN, "a signal handler interrupted another call on this event set");
}

void eventset_read_unref(struct eventset *set)
{
    atomic_fetch_sub_explicit(&set->read_refs, 1, memory_order_release);
    own_read_refs--;
}

void eventset_drop_abandoned_ref(struct eventset *set)
{
    if (own_read_refs && set->read_refs)
        eventset_read_unref(set);
    own_read_refs = 0;
}

int eventset_read_ref(struct eventset *set)
{
    for (;;) {
        own_read_refs++;
        set->read_refs++;
        if (LIKELY(!set->is_write_locked))
            break;
        eventset_read_unref(set);
        if (own_read_refs || set->run_lock == (uintptr_t)arch_thread())
            return refuse_reentry();
        let_others_run();
    }
    if (LIKELY(set->handle != PAPI_NULL))
        return PAPI_OK;
    eventset_read_unref(set);
    return handle_refuse();
}

int eventset_run_lock(struct eventset *set)
{
    uintptr_t caller = (uintptr_t)arch_thread();

    for (;;) {
        uintptr_t seen = LOAD_RELAXED(set->run_lock);
        /* The writer may be waiting for the very read that this call interrupted. */
        if (seen == caller || (own_read_refs && set->is_write_locked))
            return refuse_reentry();
        if (seen && !(seen & PARKED))
            let_others_run();
        else if (atomic_compare_exchange_weak(&set->run_lock, &seen, caller))
            break;
    }
    if (set->handle != PAPI_NULL)
        return PAPI_OK;
    eventset_run_unlock(set);
    return handle_refuse();
}

void eventset_run_unlock(struct eventset *set)
{
    bool is_parked = set->is_enabled && !set->is_running;

    set->run_lock = is_parked ? (uintptr_t)set->owner->identity + PARKED : 0;
}

static void shut_out_readers(struct eventset *set)
{
    if (!set->is_running)
        groups_disable(set);
    set->is_write_locked = true;
    while (set->read_refs && !own_read_refs)
        let_others_run();
}

int eventset_write_lock(struct eventset *set)
{
    int status = eventset_run_lock(set);

    if (status != PAPI_OK)
        return status;
    if (set->is_running || own_read_refs) {
        status = set->is_running ? FAIL(PAPI_EISRUN, "the event set is running; stop it first")
                                 : refuse_reentry();
        eventset_run_unlock(set);
        return status;
    }
    shut_out_readers(set);
    return PAPI_OK;
}

/* The run lock fails only under a signal handler that exits or jumped, and is then as good as ours.
 */
bool eventset_force_write_lock(struct eventset *set)
{
    eventset_run_lock(set);
    shut_out_readers(set);
    return set->is_running;
}

void eventset_write_unlock(struct eventset *set)
{
    set->is_write_locked = false;
    eventset_run_unlock(set);
}

int eventset_check_bound(const struct eventset *set)
{
    return set->component != UNBOUND
               ? PAPI_OK
               : FAIL(PAPI_ENOCMP, "the event set has no component yet; add an event first");
}
