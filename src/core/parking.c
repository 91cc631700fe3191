#include "core/parking.h"

#include "core/groups.h"
#include "core/library.h"
#include "core/read/anchor.h"
#include "core/read/snapshot.h"
#include "core/registry/settings.h"
#include "core/scope.h"

#include <string.h>

atomic_int parking_vetoes;

/* A parked start recovers nothing. Only the backend's groups are worth that. */
static bool must_recover(const struct eventset *set)
{
    for (int i = 0; i < set->group_count; i++)
        if (set->groups[i].component != 0 && set->groups[i].counters->ops->recover)
            return true;
    return false;
}

bool parking_suits(struct eventset *set)
{
    if (set->starts_before_parking) {
        set->starts_before_parking--;
        return false;
    }
    return set->was_started && settings.allow_parking && set->component == 0 &&
           scope_is_caller_alone(&set->options) && !set->poll_timer.signal &&
           !set->deferred_timer.signal && !must_recover(set);
}

bool parking_lacks_proof(const struct eventset *set)
{
    for (const struct group *group = set->groups; group < set->groups + set->group_count; group++)
        if (group->is_per_core_type || (set->options.multiplexes && group->counters->uses_pmu))
            return true;
    return false;
}

/*
 * Takes the first of two readings now. An anchor advances whatever happens, so its group is enabled
 * again instead, which takes the kernel little time if it never was switched off.
 */
enum quick_outcome parking_prepare_proof(struct eventset *set)
{
    bool must_advance = false;

    if (parking_lacks_proof(set))
        return QUICK_NEVER;
    for (const struct source *source = set->plan.sources; source != set->plan.sources_end;
         source++) {
        if (source->anchor && counters_enable(source->counters) != PAPI_OK)
            return QUICK_NEVER;
        must_advance |= !source->anchor && source->counters->ops->enable;
    }
    return !must_advance                       ? QUICK_TAKEN
           : quick_rebase(set) == QUICK_FAILED ? QUICK_NEVER
                                               : QUICK_ADVANCED;
}

static bool is_anchored(const struct source *source)
{
    return source->anchor && source->method == BY_CALL;
}

enum progress { ADVANCES, STANDS_STILL, WAITS };

static enum progress progress_of(const struct eventset *set, const struct source *source,
                                 const struct record *first, const struct record *second)
{
    bool is_backends = set->groups[source->group].component == 0;

    if (first->stamp == RECORD_FAILED || second->stamp == RECORD_FAILED)
        return is_backends ? WAITS : ADVANCES;
    if (!source->counters->ops->enable || is_anchored(source) ||
        (!is_backends && !first->running && !first->lost))
        return ADVANCES;
    if (second->lost != first->lost)
        return set->options.multiplexes ? ADVANCES : WAITS;
    bool has_counters = source->method == BY_PAGES && source->pages[0]->index;
    return has_counters || record_running(second, source) != record_running(first, source) ||
                   memcmp(first->values, second->values,
                          (size_t)(source->last + 1) * sizeof(word64))
               ? ADVANCES
               : STANDS_STILL;
}

/* On a hybrid CPU, only the groups of the kind of core that the thread is on can advance. */
bool parking_is_intact(struct eventset *set)
{
    const struct read_plan *plan = &set->plan;
    bool has_core_types = false, some_type_advances = false;
    word64 first[plan->words], second[plan->words];

    for (const struct source *source = plan->sources; source != plan->sources_end; source++)
        if (is_anchored(source) && counters_enable(source->counters) != PAPI_OK)
            return false;
    snapshot_take(set, TO_END_AN_INTERVAL, first);
    snapshot_take(set, TO_END_AN_INTERVAL, second);
    for (const struct source *source = plan->sources; source != plan->sources_end; source++) {
        bool is_per_core_type = set->groups[source->group].is_per_core_type;
        enum progress progress =
            progress_of(set, source, record_of(first, source), record_of(second, source));
        if (progress == WAITS || (progress == STANDS_STILL && !is_per_core_type))
            return false;
        has_core_types |= is_per_core_type;
        some_type_advances |= is_per_core_type && progress == ADVANCES;
    }
    return some_type_advances || !has_core_types;
}

void parking_back_off(struct eventset *set)
{
    enum { STARTS = 1000 };

    set->starts_before_parking = STARTS;
    set->may_park = false;
}

static bool needs_counters(const struct eventset *set)
{
    for (int i = 0; i < set->group_count; i++)
        if (set->groups[i].counters->uses_pmu)
            return true;
    return false;
}

bool parking_is_hindered_by(const struct eventset *set)
{
    return set->component != 0 && needs_counters(set);
}

/* Returns whether it stays parked. */
static bool unpark(struct eventset *set, const struct thread *thread, bool only_for_counters)
{
    if (!set || !eventset_run_lock_parked(set, thread->identity))
        return false;
    bool stays = only_for_counters && !needs_counters(set);
    if (!set->is_running && !stays)
        groups_disable(set);
    eventset_run_unlock(set);
    return stays;
}

void parking_make_way(struct thread *thread, const struct eventset *set)
{
    struct eventset *last = thread->started[0];

    if (unpark(last, thread, set->component == 0) && thread->earlier != last)
        unpark(atomic_exchange(&thread->earlier, last), thread, false);
}

static void clear_thread(const struct thread *thread)
{
    unpark(thread->started[0], thread, false);
    unpark(thread->earlier, thread, false);
}

void parking_veto(void)
{
    const struct thread *thread;

    parking_vetoes++;
    library_lock();
    TAILQ_FOREACH(thread, &all_threads, link)
        clear_thread(thread);
    library_unlock();
}

void parking_veto_for_caller(void)
{
    parking_vetoes++;
    clear_thread(this_thread);
}

void parking_lift_veto(void)
{
    parking_vetoes--;
}
