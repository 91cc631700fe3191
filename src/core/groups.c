#include "core/groups.h"

#include "base/text.h"
#include "base/thread_id.h"
#include "core/counting.h"
#include "core/family.h"
#include "core/overflow/alarms.h"
#include "core/overflow/counters.h"
#include "core/overflow/overflow.h"
#include "core/ownership.h"
#include "core/placement.h"
#include "core/read/anchor.h"
#include "core/scope.h"

#include <stdlib.h>
#include <unistd.h>

/* The next group that needs counters of that kind of core, or the same one if there is no other. */
static int next_turn(const struct eventset *set, int core_type, int turn)
{
    for (int step = 1; step <= set->group_count; step++) {
        const struct group *group = &set->groups[(turn + step) % set->group_count];
        if (group->counters->uses_pmu && group->core_type == core_type)
            return (turn + step) % set->group_count;
    }
    return turn;
}

static int finish_layout(struct eventset *set)
{
    bool needs_turns = false;
    int status = plan_compile(set);

    for (int core_type = 0; set->rotates && core_type < MAX_CORE_TYPES; core_type++) {
        int first = set->turns[core_type] = next_turn(set, core_type, -1);
        needs_turns |= next_turn(set, core_type, first) != first;
    }
    return status == PAPI_OK ? alarms_open(set, needs_turns) : status;
}

bool groups_are_open(const struct eventset *set)
{
    return set->targets.count && (!set->owner || set->owner == this_thread);
}

static void close_counters(const struct eventset *set, bool in_forked_child)
{
    for (int i = 0; i < set->group_count; i++) {
        set->groups[i].counters->ops->close(set->groups[i].counters, in_forked_child);
        free(set->groups[i].members);
    }
    free(set->groups);
}

/* Places copies of the first entries in throwaway groups on the calling thread. Close the trial. */
static int open_trial(const struct eventset *set, int count,
                      bool (*is_wanted)(const struct entry *), struct eventset *trial)
{
    struct tally_target caller = {TARGET_HEAD, .tid = current_tid(), .cpu = -1,
                                  .domain = set->options.domain};
    int status = PAPI_OK;

    *trial = (struct eventset){.options = set->options,
                               .targets = {&caller, 1},
                               .rotates = set->rotates,
                               .has_overflow_counters = true};
    for (int i = 0; i < count && status == PAPI_OK; i++) {
        struct entry copy = set->entries[i];
        if (!is_wanted || is_wanted(&copy))
            status = placement_add(trial, &copy);
    }
    trial->targets = (struct targets){0};
    return status;
}

/* In a multiplexed set, the others give way. */
static bool has_room_for_overflow_counters(const struct eventset *set)
{
    struct eventset trial;

    if (!set->interrupt_signal || set->options.multiplexes || !component_at(0)->may_be_throttled)
        return true;
    struct tally_target caller = {TARGET_HEAD, .tid = current_tid(), .cpu = -1,
                                  .domain = set->options.domain};
    int status = open_trial(set, set->entry_count, NULL, &trial);
    trial.targets = (struct targets){&caller, 1};
    for (int i = 0; i < set->entry_count && status == PAPI_OK; i++) {
        struct entry copy = set->entries[i];
        if (overflow_counters_serve(&trial, &copy))
            status = placement_add_copy(&trial, &copy);
    }
    close_counters(&trial, false);
    return status != PAPI_ECNFLCT;
}

/* Rotation fills every counter, and would leave none for an overflow counter. */
static bool must_rotate(const struct eventset *set)
{
    return set->options.multiplexes && (!component_info(0)->kernel_multiplex ||
                                        (set->options.forces_rotation && !set->interrupt_signal));
}

static int open_once(struct eventset *set)
{
    groups_close(set);
    int status = scope_list_targets(set, &set->targets);
    if (status == PAPI_OK && set->options.inherits)
        family_note(set);
    set->family.was_let_go &= set->options.inherits;
    set->family.may_lack_threads = false;
    if (status == PAPI_OK)
        status = alarms_choose_signal(set);
    set->rotates = must_rotate(set);
    for (int i = 0; i < set->targets.count; i++)
        set->targets.each[i].rotates = set->rotates;
    set->has_overflow_counters = has_room_for_overflow_counters(set);
    if (scope_is_caller(&set->options))
        ownership_set_owner(set, this_thread);
    if (status == PAPI_OK)
        status = overflow_counters_open(set);
    for (int i = 0; i < set->entry_count && status == PAPI_OK; i++)
        status = placement_add(set, &set->entries[i]);
    return status == PAPI_OK ? finish_layout(set) : status;
}

static bool starts_thread(const struct entry *entry)
{
    for (int i = 0; i < entry->definition.term_count; i++)
        if (entry->definition.terms[i]->owner->starts_thread)
            return true;
    return false;
}

static int open_inherited(struct eventset *set)
{
    struct attachment attachment = {0};
    struct eventset ahead;
    /* So a component's own thread is started first, and kept through the attempts. */
    int status = open_trial(set, set->entry_count, starts_thread, &ahead);

    while (status == PAPI_OK && (status = open_once(set)) == PAPI_OK &&
           scope_must_retry(set, &attachment))
        continue;
    set->family.may_lack_threads = attachment.has_given_up;
    close_counters(&ahead, false);
    return status;
}

int groups_open(struct eventset *set)
{
    if (groups_are_open(set))
        return PAPI_OK;
    int status = thread_register();
    if (status != PAPI_OK)
        return status;
    status = scope_inherits(&set->options) ? open_inherited(set) : open_once(set);
    if (status != PAPI_OK)
        groups_close(set);
    return status;
}

/*
 * Looks for counters that others have pinned. The test is run on the caller, and would take the
 * counters from a set that counts there. In a multiplexed set, what finds no counter is marked.
 */
static int test_schedule(const struct eventset *set, const struct entry *entry)
{
    int status = PAPI_OK;

    if (!set->owner || set->options.multiplexes || counting_running_set(0) || parking_vetoes ||
        this_thread->hidden.purpose)
        return PAPI_OK;
    for (int core_type = 0; core_type < MAX_CORE_TYPES && status == PAPI_OK; core_type++) {
        if (!native_has_core_type(entry->definition.terms[0], core_type))
            continue;
        struct tally_counters *counters = set->groups[entry->places[0][core_type].group].counters;
        status = counters->ops->test_schedule ? counters->ops->test_schedule(counters) : PAPI_OK;
    }
    return status;
}

/* A group cannot shed a member, so it is made anew. If that fails, the next start tries again. */
int groups_restore(struct eventset *set, int status)
{
    char cause[CAUSE_SIZE];

    TEXT_COPY(cause, error_noted());
    groups_close(set);
    if (set->entry_count)
        groups_open(set);
    return FAILF(status, "%s", cause);
}

/*
 * Children that have inherited a group would make reads fail if it grew. Opening it anew lets go of
 * them, so an event that cannot join is found out first. A sampled set is opened anew as well,
 * since the event may need the room of its overflow counters.
 */
static int reopen_with_entry(struct eventset *set)
{
    /* Asked first, since the trial may start a thread of the library's. */
    bool has_grown = set->group_count && family_has_grown(set);
    struct eventset trial;
    int status = open_trial(set, set->group_count ? set->entry_count + 1 : 0, NULL, &trial);

    close_counters(&trial, false);
    if (status != PAPI_OK)
        return status;
    family_forget(set);
    set->family.was_let_go |= has_grown;
    groups_close(set);
    set->entry_count++;
    status = groups_open(set);
    if (status == PAPI_OK)
        status = test_schedule(set, &set->entries[set->entry_count - 1]);
    if (status == PAPI_OK)
        return PAPI_OK;
    set->entry_count--;
    return groups_restore(set, status);
}

static bool has_summed_group(const struct eventset *set)
{
    for (int i = 0; i < set->group_count; i++)
        if (set->groups[i].counters->is_summed)
            return true;
    return false;
}

int groups_take_entry(struct eventset *set)
{
    struct entry *entry = &set->entries[set->entry_count];

    if (scope_inherits(&set->options) || overflow_state(set))
        return reopen_with_entry(set);
    int status = groups_open(set), members_before = set->member_count;
    if (status != PAPI_OK)
        return status;
    status = placement_add(set, entry);
    if (status != PAPI_OK && set->member_count == members_before && set->entry_count &&
        !has_summed_group(set))
        return status;
    set->entry_count++;
    if (status == PAPI_OK)
        status = test_schedule(set, entry);
    if (status == PAPI_OK)
        status = finish_layout(set);
    if (status == PAPI_OK)
        return PAPI_OK;
    set->entry_count--;
    return groups_restore(set, status);
}

static void release_groups(struct eventset *set, bool in_forked_child)
{
    overflow_counters_close(set, in_forked_child);
    plan_free(&set->plan);
    close_counters(set, in_forked_child);
    family_forget(set);
    free(set->at_pause);
    set->at_pause = NULL;
    alarms_close(set, in_forked_child);
    free(set->targets.each);
    set->groups = NULL;
    set->targets = (struct targets){0};
    set->group_count = set->member_count = 0;
    set->is_enabled = set->was_started = set->may_park = false;
    set->starts_before_parking = 0;
    ownership_set_owner(set, NULL);
}

void groups_close(struct eventset *set)
{
    set->family.was_let_go |= set->group_count && family_has_grown(set);
    release_groups(set, false);
}

void groups_abandon(struct eventset *set)
{
    release_groups(set, true);
}

int groups_renew_signals(struct eventset *set)
{
    if (set->interrupt_signal || !groups_are_open(set)) {
        groups_close(set);
        return groups_open(set);
    }
    alarms_close(set, false);
    int status = finish_layout(set);
    if (status != PAPI_OK)
        groups_close(set);
    return status;
}

static bool waits_for_turn(const struct eventset *set, int index)
{
    const struct group *group = &set->groups[index];

    return set->rotates && group->counters->uses_pmu && index != set->turns[group->core_type];
}

int groups_enable(struct eventset *set)
{
    int status = PAPI_OK;

    if (set->is_enabled)
        return PAPI_OK;
    set->is_enabled = true;
    if (set->interrupt_signal)
        status = overflow_counters_enable(set);
    for (int on_pmu = 0; on_pmu <= 1; on_pmu++)
        for (int i = 0; i < set->group_count && status == PAPI_OK; i++) {
            struct tally_counters *counters = set->groups[i].counters;
            if (counters->uses_pmu == on_pmu && !waits_for_turn(set, i))
                status = counters_enable(counters);
        }
    if (status != PAPI_OK)
        groups_disable(set);
    return status;
}

/* A group that refuses has lost its descriptor, and with it its counters. */
void groups_disable(struct eventset *set)
{
    for (int i = 0; set->is_enabled && i < set->group_count; i++)
        if (!waits_for_turn(set, i) &&
            counters_disable(set->groups[i].counters) == TALLY_COUNTERS_LOST_INTERRUPT)
            set->has_lost_interrupt = true;
    if (set->is_enabled && set->interrupt_signal)
        overflow_counters_disable(set);
    set->is_enabled = false;
}

void groups_recover(struct eventset *set)
{
    for (struct source *source = set->plan.sources; source != set->plan.sources_end; source++) {
        /* Its times are no guide to a new run. A late reader of the last one may still use the
         * rest. */
        struct record *base = record_of(set->plan.baseline, source);
        if (record_state(base) == RECORD_FRESH)
            base->stamp = RECORD_UNDATED;
        anchor_forget(source->anchor);
    }
    for (int i = 0; !set->is_enabled && i < set->group_count; i++)
        if (set->groups[i].counters->ops->recover)
            set->groups[i].counters->ops->recover(set->groups[i].counters);
}

void groups_rotate(struct eventset *set)
{
    for (int core_type = 0; set->rotates && set->is_enabled && core_type < MAX_CORE_TYPES;
         core_type++) {
        int turn = set->turns[core_type], next = next_turn(set, core_type, turn);
        if (next == turn)
            continue;
        counters_disable(set->groups[turn].counters);
        set->turns[core_type] = next;
        counters_enable(set->groups[next].counters);
    }
}
