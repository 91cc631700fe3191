#include "core/counting.h"

#include "base/racy.h"
#include "core/alarms.h"
#include "core/groups.h"
#include "core/library.h"
#include "core/measure.h"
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
    if (scope_is_caller(&set->options) && counting_running_set(set->component))
        return FAIL(
            PAPI_EISRUN,
            "this thread runs another event set; stop that one, or put the events in one set");
    return PAPI_OK;
}

static int open_for_caller(struct eventset *set)
{
    library_lock();
    int status = eventset_begin_change(set);
    if (status == PAPI_OK) {
        status = check_startable(set);
        if (status == PAPI_OK)
            status = groups_open(set);
        eventset_end_change(set);
    }
    library_unlock();
    return status;
}

static int claim_for_start(struct eventset *set)
{
    int status;

    do {
        status = eventset_claim(set);
        if (status != PAPI_OK)
            return status;
        status = check_startable(set);
        if (status == PAPI_OK && groups_are_open(set))
            return PAPI_OK;
        /* The lock must never be taken with a claim in hand. */
        eventset_release(set);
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

/* Takes the page faults that the first read would take, while they do not count yet. */
static NOINLINE void warm_up(struct eventset *set)
{
    enum { STACK_FOR_A_READ = 4096, STRIDE = 1024 };
    volatile char stack[STACK_FOR_A_READ];

    for (int i = 0; i < STACK_FOR_A_READ; i += STRIDE)
        stack[i] = 0;
    (void)stack[0];
    measure_rebase(set);
}

/* Only a claim makes the set's scope safe to look at, but the veto takes the lock. */
static int claim_again_with_veto(struct eventset *set)
{
    eventset_release(set);
    parking_veto();
    int status = claim_for_start(set);
    if (status == PAPI_OK)
        set->holds_veto = true;
    else
        parking_lift_veto();
    return status;
}

int counting_wake(struct eventset *set)
{
    int status = claim_for_start(set);

    if (status == PAPI_OK && !scope_is_caller(&set->options))
        status = claim_again_with_veto(set);
    if (status != PAPI_OK)
        return status;
    if (set->owner) {
        parking_clear_thread(set->owner);
        set->owner->started[set->component] = set;
        if (set->component >= set->owner->started_end)
            set->owner->started_end = set->component + 1;
    }
    groups_recover(set);
    status = alarms_start(set);
    if (status == PAPI_OK)
        status = groups_enable(set);
    if (status != PAPI_OK) {
        halt(set);
        eventset_release(set);
        return status;
    }
    if (!set->was_started)
        warm_up(set);
    set->may_park = parking_suits(set);
    set->was_started = true;
    return PAPI_OK;
}

/* A group with no baseline spoils only its own values, and each read says so. */
static bool has_some_baseline(const struct eventset *set)
{
    for (int i = 0; i < set->group_count; i++)
        if (group_has_baseline(&set->groups[i]))
            return true;
    return false;
}

int counting_begin(struct eventset *set)
{
    int status = set->is_direct ? direct_rebase(set->groups) : measure_rebase(set);

    if (UNLIKELY(status != PAPI_OK) && !has_some_baseline(set)) {
        halt(set);
        eventset_release(set);
        return status;
    }
    direct_permit(set);
    counting_mark_running(set);
    return PAPI_OK;
}

static int keep_totals(struct eventset *set, struct result *results)
{
    int status = measure(set, KEEP_COUNTING, results);

    direct_forbid(set);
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
    direct_forbid(set);
    set->is_running = false;
    halt(set);
}

static int stop_claimed(struct eventset *set, long long *values)
{
    struct result results[set->entry_count];
    int status = keep_totals(set, results);

    if (!parking_is_allowed(set) || set->owner != this_thread || status != PAPI_OK)
        halt(set);
    if (values)
        measure_hand_out(set, KEEP_COUNTING, results, values);
    return status == PAPI_OK ? measure_judge(set, results) : status;
}

int counting_stop(struct eventset *set, long long *values)
{
    int status = eventset_claim(set);

    if (status != PAPI_OK)
        return status;
    if (set->is_running)
        status = stop_claimed(set, values);
    else if ((status = eventset_check_bound(set)) == PAPI_OK)
        status = FAIL(PAPI_ENOTRUN, "the event set is not running");
    eventset_release(set);
    return status;
}

int counting_rest(struct eventset *set)
{
    if (eventset_claim(set) != PAPI_OK)
        return PAPI_OK;
    if (!set->is_running)
        halt(set);
    eventset_release(set);
    return PAPI_OK;
}
