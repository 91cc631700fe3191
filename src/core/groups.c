#include "core/groups.h"

#include "base/text.h"
#include "core/alarms.h"
#include "core/counting.h"
#include "core/ownership.h"
#include "core/placement.h"
#include "core/sampling.h"
#include "core/scope.h"

#include <stdlib.h>
#include <unistd.h>

/* A callback may change its set, which only a visit can forbid. */
static bool is_direct(const struct eventset *set)
{
    if (!set->owner || sampling_state(set) || set->group_count != 1 ||
        set->member_count != set->entry_count)
        return false;
    for (int i = 0; i < set->entry_count; i++)
        if (!set->entries[i].is_count || definition_is_derived(&set->entries[i].definition) ||
            set->entries[i].definition.is_estimate || set->entries[i].places[0].member != i)
            return false;
    return true;
}

/* The next group that needs counters, or the same one if there is no other. */
static int next_turn(const struct eventset *set, int turn)
{
    for (int step = 1; step <= set->group_count; step++)
        if (set->groups[(turn + step) % set->group_count].counters->is_scarce)
            return (turn + step) % set->group_count;
    return turn;
}

static int finish_layout(struct eventset *set)
{
    set->is_direct = is_direct(set);
    set->turn = next_turn(set, -1);
    return alarms_open(set, set->rotates && next_turn(set, set->turn) != set->turn);
}

bool groups_are_open(const struct eventset *set)
{
    return set->targets.count && (!set->owner || set->owner == this_thread);
}

static int open_once(struct eventset *set)
{
    const struct set_options *options = &set->options;

    groups_close(set);
    set->rotates =
        options->multiplexes && (options->forces_rotation || !component_info(0)->kernel_multiplex);
    int status = scope_list_targets(set, &set->targets);
    if (scope_is_caller(options))
        ownership_set_owner(set, this_thread);
    for (int i = 0; i < set->entry_count && status == PAPI_OK; i++)
        status = placement_add(set, &set->entries[i]);
    return status == PAPI_OK ? finish_layout(set) : status;
}

static void close_counters(const struct eventset *set, bool in_forked_child)
{
    for (int i = 0; i < set->group_count; i++)
        set->groups[i].counters->ops->close(set->groups[i].counters, in_forked_child);
    free(set->groups);
}

/* Places copies of the first entries in throwaway groups on the calling thread. Close the trial. */
static int open_trial(const struct eventset *set, int count,
                      bool (*is_wanted)(const struct entry *), struct eventset *trial)
{
    struct target caller = {.tid = gettid(), .cpu = -1, .domain = set->options.domain};
    int status = PAPI_OK;

    *trial = (struct eventset){
        .options = set->options, .targets = {&caller, 1}, .rotates = set->rotates};
    for (int i = 0; i < count && status == PAPI_OK; i++) {
        struct entry copy = set->entries[i];
        if (!is_wanted || is_wanted(&copy))
            status = placement_add(trial, &copy);
    }
    trial->targets = (struct targets){0};
    return status;
}

static bool starts_thread(const struct entry *entry)
{
    for (int i = 0; i < entry->definition.term_count; i++)
        if (entry->definition.terms[i]->owner->starts_thread)
            return true;
    return false;
}

/* A thread born meanwhile has inherited all of the events, some or none: there is no telling. */
static int open_inherited(struct eventset *set)
{
    enum { ATTEMPTS = 100 };
    struct eventset ahead;
    /* So a component's own thread is started first, and kept through the attempts. */
    int status = open_trial(set, set->entry_count, starts_thread, &ahead);

    for (int attempt = 1; status == PAPI_OK; attempt++) {
        status = open_once(set);
        if (!scope_has_changed(set))
            break;
        status =
            attempt < ATTEMPTS
                ? PAPI_OK
                : FAIL(
                      PAPI_ECLOST,
                      "the process keeps starting and ending threads; try again when it is calmer");
    }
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

/* The trial is made on the caller, and would take the counters from a set that runs there. */
static int rehearse(const struct eventset *set, const struct entry *entry)
{
    struct counters *counters = set->groups[entry->places[0].group].counters;

    if (!counters->ops->rehearse || !set->owner || counting_running_set(0))
        return PAPI_OK;
    return counters->ops->rehearse(counters);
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
 * them, so an event that cannot join is found out first.
 */
static int reopen_with_entry(struct eventset *set)
{
    struct eventset trial;
    int status = open_trial(set, set->group_count ? set->entry_count + 1 : 0, NULL, &trial);

    close_counters(&trial, false);
    if (status != PAPI_OK)
        return status;
    groups_close(set);
    set->entry_count++;
    status = groups_open(set);
    if (status == PAPI_OK)
        return PAPI_OK;
    set->entry_count--;
    return groups_restore(set, status);
}

static bool has_spread_group(const struct eventset *set)
{
    for (int i = 0; i < set->group_count; i++)
        if (set->groups[i].counters->is_spread)
            return true;
    return false;
}

int groups_take_entry(struct eventset *set)
{
    struct entry *entry = &set->entries[set->entry_count];

    if (scope_inherits(&set->options))
        return reopen_with_entry(set);
    int status = groups_open(set), members_before = set->member_count;
    if (status != PAPI_OK)
        return status;
    status = placement_add(set, entry);
    if (status != PAPI_OK && set->member_count == members_before && set->entry_count &&
        !has_spread_group(set))
        return status;
    set->entry_count++;
    if (status == PAPI_OK)
        status = rehearse(set, entry);
    if (status == PAPI_OK)
        status = finish_layout(set);
    if (status == PAPI_OK)
        return PAPI_OK;
    set->entry_count--;
    return groups_restore(set, status);
}

static void release_groups(struct eventset *set, bool in_forked_child)
{
    close_counters(set, in_forked_child);
    alarms_close(set, in_forked_child);
    free(set->targets.each);
    set->groups = NULL;
    set->targets = (struct targets){0};
    set->group_count = set->member_count = 0;
    set->is_enabled = set->is_direct = set->was_started = set->may_park = false;
    ownership_set_owner(set, NULL);
}

void groups_close(struct eventset *set)
{
    release_groups(set, false);
}

void groups_abandon(struct eventset *set)
{
    release_groups(set, true);
}

static bool waits_for_turn(const struct eventset *set, int index)
{
    return set->rotates && set->groups[index].counters->is_scarce && index != set->turn;
}

int groups_enable(struct eventset *set)
{
    int status = PAPI_OK;

    if (set->is_enabled)
        return PAPI_OK;
    set->is_enabled = true;
    for (int scarce = 0; scarce <= 1; scarce++)
        for (int i = 0; i < set->group_count && status == PAPI_OK; i++) {
            struct counters *counters = set->groups[i].counters;
            if (counters->is_scarce == scarce && !waits_for_turn(set, i))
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
        if (!waits_for_turn(set, i))
            counters_disable(set->groups[i].counters);
    set->is_enabled = false;
}

void groups_recover(struct eventset *set)
{
    for (int i = 0; !set->is_enabled && i < set->group_count; i++)
        if (set->groups[i].counters->ops->recover)
            set->groups[i].counters->ops->recover(set->groups[i].counters);
}

void groups_rotate(struct eventset *set)
{
    int next = next_turn(set, set->turn);

    if (!set->rotates || !set->is_enabled || next == set->turn)
        return;
    counters_disable(set->groups[set->turn].counters);
    set->turn = next;
    counters_enable(set->groups[next].counters);
}
