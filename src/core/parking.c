#include "core/parking.h"

#include "core/groups.h"
#include "core/library.h"
#include "core/scope.h"
#include "setup/settings.h"

atomic_int parking_vetoes;

/* A parked start recovers nothing. Only the backend's groups are worth that. */
static bool must_recover(const struct eventset *set)
{
    for (int i = 0; i < set->group_count; i++)
        if (set->groups[i].component != 0 && set->groups[i].counters->ops->recover)
            return true;
    return false;
}

bool parking_suits(const struct eventset *set)
{
    return set->was_started && settings.allow_parking && set->component == 0 &&
           scope_is_caller_alone(&set->options) && !set->ticker.signal && !set->reminder.signal &&
           !must_recover(set);
}

void parking_clear_thread(const struct thread *thread)
{
    struct eventset *set = thread->started[0];

    if (!set || !eventset_claim_parked(set, thread->identity))
        return;
    if (!set->is_running)
        groups_disable(set);
    eventset_release(set);
}

void parking_veto(void)
{
    const struct thread *thread;

    parking_vetoes++;
    library_lock();
    TAILQ_FOREACH(thread, &all_threads, link)
        parking_clear_thread(thread);
    library_unlock();
}

void parking_lift_veto(void)
{
    parking_vetoes--;
}
