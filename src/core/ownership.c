#include "core/ownership.h"

#include "core/counting.h"
#include "core/groups.h"
#include "core/handles.h"
#include "core/members.h"
#include "core/parking.h"
#include "core/read/quick.h"

#include <stdlib.h>

static struct set_list orphans = TAILQ_HEAD_INITIALIZER(orphans);
static int orphan_count;

/* Never given back to malloc, since a call with a stale handle may still be looking at one. */
static struct set_list spares = TAILQ_HEAD_INITIALIZER(spares);

static void join_creator(struct eventset *set, struct thread *creator)
{
    set->creator = creator;
    TAILQ_INSERT_TAIL(creator ? &creator->created : &orphans, set, created_link);
    orphan_count += !creator;
}

static void leave_creator(struct eventset *set)
{
    TAILQ_REMOVE(set->creator ? &set->creator->created : &orphans, set, created_link);
    orphan_count -= !set->creator;
}

static void hand_over(struct eventset *set, struct thread *creator)
{
    leave_creator(set);
    join_creator(set, creator);
}

int ownership_create_set(void)
{
    int status = thread_register();

    if (status != PAPI_OK)
        return status;
    if (TAILQ_EMPTY(&spares)) {
        struct eventset *fresh = calloc(1, sizeof *fresh);
        if (!fresh)
            return FAIL_NO_MEMORY();
        fresh->handle = PAPI_NULL;
        fresh->component = UNBOUND;
        TAILQ_INSERT_HEAD(&spares, fresh, created_link);
    }
    struct eventset *set = TAILQ_FIRST(&spares);
    set->run_lock = 0;
    int handle = handle_assign(set);
    if (handle < 0)
        return handle;
    TAILQ_REMOVE(&spares, set, created_link);
    join_creator(set, this_thread);
    return handle;
}

static void withdraw(struct eventset *set)
{
    handle_free(set);
    leave_creator(set);
}

static void recycle(struct eventset *set)
{
    members_clear(set);
    TAILQ_INSERT_HEAD(&spares, set, created_link);
}

void ownership_destroy_set(struct eventset *set)
{
    withdraw(set);
    recycle(set);
}

void ownership_set_owner(struct eventset *set, struct thread *thread)
{
    if (set->owner)
        TAILQ_REMOVE(&set->owner->opened, set, opened_link);
    set->owner = thread;
    if (!thread)
        return;
    TAILQ_INSERT_TAIL(&thread->opened, set, opened_link);
    if (!set->creator)
        hand_over(set, thread);
}

static void destroy_or_retire(struct eventset *set)
{
    bool is_running = eventset_force_write_lock(set);

    if (is_running)
        counting_abort(set);
    if (is_running && set->owner && set->owner != this_thread) {
        withdraw(set);
        TAILQ_INSERT_TAIL(&set->owner->retired, set, created_link);
    } else {
        ownership_destroy_set(set);
    }
    eventset_write_unlock(set);
}

void ownership_free_retired_sets(struct thread *thread)
{
    for (struct eventset *set; (set = TAILQ_FIRST(&thread->retired));) {
        TAILQ_REMOVE(&thread->retired, set, created_link);
        recycle(set);
    }
}

void ownership_release_thread(struct thread *thread)
{
    struct eventset *set;

    ownership_free_retired_sets(thread);
    if (thread->hidden.purpose && (set = handle_lookup(thread->hidden.handle)))
        destroy_or_retire(set);
    while ((set = TAILQ_FIRST(&thread->opened))) {
        if (eventset_force_write_lock(set))
            counting_finish(set);
        groups_close(set);
        eventset_write_unlock(set);
    }
    while ((set = TAILQ_FIRST(&thread->created)))
        hand_over(set, set->owner);
    while (orphan_count > MAX_ORPHANS)
        destroy_or_retire(TAILQ_FIRST(&orphans));
}

static void for_each_set(void (*dispose)(struct eventset *))
{
    struct thread *thread;

    while (!TAILQ_EMPTY(&orphans))
        dispose(TAILQ_FIRST(&orphans));
    TAILQ_FOREACH(thread, &all_threads, link)
        while (!TAILQ_EMPTY(&thread->created))
            dispose(TAILQ_FIRST(&thread->created));
}

void ownership_free_all_sets(void)
{
    for_each_set(destroy_or_retire);
}

/* Whichever threads were using the set did not come along. */
static void abandon(struct eventset *set)
{
    set->run_lock = 0;
    set->read_refs = 0;
    set->is_running = set->holds_veto = false;
    quick_forbid(set);
    groups_abandon(set);
}

static void abandon_and_destroy(struct eventset *set)
{
    abandon(set);
    ownership_destroy_set(set);
}

void ownership_forget_parents_sets(void)
{
    struct thread *thread;
    struct eventset *set;

    parking_vetoes = 0;
    for_each_set(abandon_and_destroy);
    TAILQ_FOREACH(thread, &all_threads, link) {
        TAILQ_FOREACH(set, &thread->retired, created_link)
            abandon(set);
        ownership_free_retired_sets(thread);
    }
}
