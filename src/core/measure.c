#include "core/measure.h"

#include "base/notice.h"
#include "core/direct.h"
#include "platform/clock.h"

#include <stddef.h>
#include <string.h>

static bool can_use_pages(const struct eventset *set, const struct group *group)
{
    return group->has_pages && set->owner && set->owner->identity == arch_thread();
}

static int take_reading(const struct eventset *set, const struct group *group, struct reading *now,
                        bool *lacks_clock)
{
    if (can_use_pages(set, group) && pages_count(group, now->values)) {
        *lacks_clock = !perf_page_times(group->pages[0], &now->enabled, &now->running);
        if (!*lacks_clock || lost_time(now) == lost_time(&group->base))
            return PAPI_OK;
    }
    *lacks_clock = false;
    return group->counters->ops->read(group->counters, now);
}

static long long scale_up(int64_t count, double factor)
{
    double scaled = (double)count * factor + 0.5;

    return scaled < 0x1p63 ? (long long)scaled : LLONG_MAX;
}

static void store_members(struct group *group, const struct reading *now, struct result *members)
{
    int64_t lost = advance(lost_time(now), lost_time(&group->base));
    int64_t running = advance(now->running, group->base.running);
    struct result mark = {0};
    double factor = 0;

    if (lost && running) {
        factor = (double)(lost + running) / (double)running;
        mark.missed = (float)((double)lost / (double)(lost + running));
        mark.quality = group->base_lacks_clock ? TALLY_ESTIMATED : TALLY_SCALED;
    } else if (lost) {
        mark = (struct result){.missed = 1, .quality = TALLY_NOT_COUNTED};
    }
    /* This group does lose its counters, so its later baselines need the kernel's true times. */
    if (lost && group->base_lacks_clock)
        group->has_pages = false;
    for (int i = 0; i < group->size; i++) {
        int64_t count = advance(now->values[i], group->base.values[i]);
        members[i] = mark;
        members[i].value = lost ? scale_up(count, factor) : count;
    }
}

static int measure_group(const struct eventset *set, struct group *group, enum measure_mode mode,
                         struct result *members)
{
    struct reading now;
    bool lacks_clock;
    int status = take_reading(set, group, &now, &lacks_clock);

    if (status != PAPI_OK) {
        for (int i = 0; i < group->size; i++)
            members[i] = (struct result){.missed = 1, .quality = TALLY_NOT_COUNTED};
        return status;
    }
    store_members(group, &now, members);
    if (mode == AND_RESET) {
        memcpy(&group->base, &now,
               offsetof(struct reading, values) + (size_t)group->size * sizeof *now.values);
        group->base_lacks_clock = lacks_clock;
    }
    return PAPI_OK;
}

static struct result evaluate(const struct eventset *set, const struct entry *entry,
                              const struct result *members)
{
    const struct definition *definition = &entry->definition;
    struct result result = {.quality = definition->is_estimate ? TALLY_ESTIMATED : TALLY_EXACT};
    uint64_t added = 0, subtracted = 0;

    for (int i = 0; i < definition->term_count; i++) {
        struct place place = entry->places[i];
        const struct result *term = &members[set->groups[place.group].first + place.member];
        *(definition->is_subtracted[i] ? &subtracted : &added) += (uint64_t)term->value;
        result.quality = term->quality > result.quality ? term->quality : result.quality;
        result.missed = term->missed > result.missed ? term->missed : result.missed;
    }
    if (result.quality == TALLY_NOT_COUNTED)
        return result;
    int64_t count = advance(added, subtracted);
    if (definition->is_estimate)
        count = rescale(count, definition->multiplier, definition->divisor);
    result.value = (long long)((uint64_t)count + (uint64_t)entry->offset);
    return result;
}

/* Hardware groups are read first here and last in a rebase, to count little of the library. */
static int measure_running(struct eventset *set, enum measure_mode mode, struct result *results)
{
    struct result members[set->member_count];
    int status = PAPI_OK;

    for (int scarce = 1; scarce >= 0; scarce--)
        for (struct group *group = set->groups; group < set->groups + set->group_count; group++) {
            if (group->counters->is_scarce != scarce)
                continue;
            int outcome = measure_group(set, group, mode, members + group->first);
            status = outcome != PAPI_OK ? outcome : status;
        }
    for (int i = 0; i < set->entry_count; i++)
        results[i] = evaluate(set, &set->entries[i], members);
    return status;
}

static void clear_entries(struct eventset *set)
{
    for (int i = 0; i < set->entry_count; i++) {
        set->entries[i].total = (struct result){0};
        set->entries[i].offset = 0;
    }
    if (set->is_running)
        direct_permit(set);
}

int measure(struct eventset *set, enum measure_mode mode, struct result *results)
{
    int status = PAPI_OK;

    if (set->is_running)
        status = measure_running(set, mode, results);
    else
        for (int i = 0; i < set->entry_count; i++)
            results[i] = set->entries[i].total;
    if (mode == AND_RESET)
        clear_entries(set);
    return status;
}

int measure_rebase(struct eventset *set)
{
    int status = PAPI_OK;

    for (int scarce = 0; scarce <= 1; scarce++)
        for (struct group *group = set->groups; group < set->groups + set->group_count; group++) {
            if (group->counters->is_scarce != scarce ||
                (can_use_pages(set, group) && pages_rebase(group)))
                continue;
            int outcome = direct_rebase(group);
            status = outcome != PAPI_OK ? outcome : status;
        }
    return status;
}

int measure_reset(struct eventset *set)
{
    clear_entries(set);
    return set->is_running ? measure_rebase(set) : PAPI_OK;
}

int measure_write(struct eventset *set, const long long *values)
{
    bool is_running = set->is_running;

    /* The short cuts know nothing of offsets. A stop clears them again. */
    direct_forbid(set);
    for (int i = 0; i < set->entry_count; i++) {
        set->entries[i].total = (struct result){.value = values[i]};
        set->entries[i].offset = is_running ? values[i] : 0;
    }
    return is_running ? measure_rebase(set) : PAPI_OK;
}

int measure_judge(const struct eventset *set, const struct result *results)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;

    for (int i = 0; i < set->entry_count; i++) {
        if (results[i].quality == TALLY_NOT_COUNTED)
            return FAIL(PAPI_ECLOST, "an event never got a counter, since other programs or sets "
                                     "hold them; tally_read says which");
        if (results[i].missed > 0)
            notice_once(&warned, "other events took the counters for part of the time, so some "
                                 "counts are scaled up; tally_read says which");
    }
    return PAPI_OK;
}
