#include "core/counting.h"

#include "base/racy.h"
#include "core/groups.h"
#include "core/library.h"
#include "core/overflow/alarms.h"
#include "core/overflow/overflow.h"
#include "core/read/measure.h"
#include "core/scope.h"

struct eventset *counting_running_set(int component)
{
    struct eventset *set = this_thread ? this_thread->started[component] : NULL;

    /* The set may be another thread's by now. If so, no owner that it is given can be this one. */
    RACY_READS_BEGIN();
    bool is_own =
        set && set->is_running && set->owner == this_thread && set->component == component;
    RACY_READS_END();
    return is_own ? set : NULL;
}

static int check_startable(const struct eventset *set)
{
    if (set->is_running)
        return FAIL(PAPI_EISRUN, "the event set is running already");
    if (set->component == UNBOUND)
        return eventset_check_bound(set);
    if (set->entry_count == 0)
        return FAIL(PAPI_EINVAL, "the event set is empty");
    if (scope_is_caller(&set->options) && !set->options.is_aside &&
        counting_running_set(set->component))
        return FAIL(
            PAPI_EISRUN,
            "this thread runs another event set; stop that one, or put the events in one set");
    return PAPI_OK;
}

static int open_for_caller(struct eventset *set)
{
    library_lock();
    int status = eventset_write_lock(set);
    if (status == PAPI_OK) {
        status = check_startable(set);
        if (status == PAPI_OK)
            status = alarms_suit_program(set) ? groups_open(set) : groups_renew_signals(set);
        eventset_write_unlock(set);
    }
    library_unlock();
    return status;
}

static int lock_for_start(struct eventset *set)
{
    bool has_opened = false;
    int status;

    do {
        status = eventset_run_lock(set);
        if (status != PAPI_OK)
            return status;
        status = check_startable(set);
        if (status == PAPI_OK && groups_are_open(set) && (has_opened || alarms_suit_program(set)))
            return PAPI_OK;
        /* Lock order: the library's lock, then a set's run lock. */
        eventset_run_unlock(set);
        has_opened = true;
    } while (status == PAPI_OK && (status = open_for_caller(set)) == PAPI_OK);
    return status;
}

static void halt(struct eventset *set)
{
    groups_disable(set);
    alarms_stop(set);
    if (set->holds_veto)
        parking_lift_veto();
    set->holds_veto = false;
}

/*
 * Takes the page faults that the first read would take, while they do not count yet. A signal's
 * handler runs deeper, below the registers that the kernel saves, and before it can pause the set.
 */
static NOINLINE void warm_up(struct eventset *set)
{
    enum { FOR_A_READ = 4096, FOR_A_SIGNAL = sizeof(ucontext_t) + 2048, STRIDE = 1024 };
    int size =
        FOR_A_READ + (set->deferred_timer.signal || set->poll_timer.signal ? FOR_A_SIGNAL : 0);
    volatile char stack[size];

    for (int i = 0; i < size; i += STRIDE)
        stack[i] = 0;
    (void)stack[0];
    measure_rebase(set);
}

/* Only the run lock makes the set's scope safe to look at, but the veto takes the library's. */
static int lock_again_with_veto(struct eventset *set)
{
    eventset_run_unlock(set);
    parking_veto();
    int status = lock_for_start(set);
    if (status == PAPI_OK)
        set->holds_veto = true;
    else
        parking_lift_veto();
    return status;
}

/* A failure ends the start. */
static int enable_afresh(struct eventset *set)
{
    groups_disable(set);
    groups_recover(set);
    int status = alarms_start(set);
    if (status == PAPI_OK)
        status = groups_enable(set);
    if (status != PAPI_OK) {
        halt(set);
        eventset_run_unlock(set);
    }
    return status;
}

int counting_wake(struct eventset *set, bool *was_parked)
{
    int status = lock_for_start(set);

    if (status == PAPI_OK && !scope_is_caller(&set->options))
        status = lock_again_with_veto(set);
    if (status != PAPI_OK)
        return status;
    if (set->owner) {
        parking_make_way(set->owner, set);
        if (parking_is_hindered_by(set)) {
            parking_veto_for_caller();
            set->holds_veto = true;
        }
    }
    if (set->owner && !set->options.is_aside) {
        set->owner->started[set->component] = set;
        if (set->component >= set->owner->started_end)
            set->owner->started_end = set->component + 1;
    }
    *was_parked = set->is_enabled;
    if (!*was_parked && (status = enable_afresh(set)) != PAPI_OK)
        return status;
    if (!set->was_started)
        warm_up(set);
    set->may_park = parking_suits(set);
    set->was_started = true;
    return PAPI_OK;
}

/* A group with no baseline spoils only its own values, and each read says so. */
static bool has_some_baseline(const struct eventset *set)
{
    for (const struct source *source = set->plan.sources; source != set->plan.sources_end; source++)
        if (record_of(set->plan.baseline, source)->stamp != RECORD_FAILED)
            return true;
    return false;
}

int counting_begin(struct eventset *set, bool was_parked)
{
    int status = PAPI_OK;

    if (was_parked && !parking_is_intact(set)) {
        parking_back_off(set);
        if ((status = enable_afresh(set)) != PAPI_OK)
            return status;
    }
    if ((status = measure_rebase(set)) != PAPI_OK && !has_some_baseline(set)) {
        halt(set);
        eventset_run_unlock(set);
        return status;
    }
    quick_permit(set, arch_thread());
    counting_mark_running(set);
    return PAPI_OK;
}

static int keep_totals(struct eventset *set, struct result *results)
{
    int status = measure(set, KEEP_COUNTING, results);

    quick_forbid(set);
    for (int i = 0; i < set->entry_count; i++) {
        set->entries[i].total = results[i];
        set->entries[i].offset = 0;
    }
    set->is_running = false;
    return status;
}

void counting_finish(struct eventset *set)
{
    struct result results[set->entry_count];

    keep_totals(set, results);
    halt(set);
}

void counting_abort(struct eventset *set)
{
    quick_forbid(set);
    set->is_running = false;
    halt(set);
}

static int stop_locked(struct eventset *set, long long *values)
{
    struct result results[set->entry_count];
    int status = keep_totals(set, results);

    for (int i = 0; !set->options.multiplexes && i < set->entry_count; i++)
        if (results[i].missed && !definition_core_type_rule(&set->entries[i].definition).lacking)
            parking_back_off(set);
    if (!parking_is_allowed(set) || set->owner != this_thread || status != PAPI_OK)
        halt(set);
    if (values)
        measure_hand_out(set, KEEP_COUNTING, results, values);
    if (set->deferred_timer.signal || set->poll_timer.signal) {
        overflow_suspend(set);
        status = status == PAPI_OK ? alarms_judge(set) : status;
    }
    return status == PAPI_OK ? measure_judge(set, results) : status;
}

int counting_stop(struct eventset *set, long long *values)
{
    int status = eventset_run_lock(set);

    if (status != PAPI_OK)
        return status;
    if (set->is_running)
        status = stop_locked(set, values);
    else if ((status = eventset_check_bound(set)) == PAPI_OK)
        status = FAIL(PAPI_ENOTRUN, "the event set is not running");
    eventset_run_unlock(set);
    return status;
}

int counting_rest(struct eventset *set)
{
    if (eventset_run_lock(set) != PAPI_OK)
        return PAPI_OK;
    if (!set->is_running)
        halt(set);
    eventset_run_unlock(set);
    return PAPI_OK;
}
