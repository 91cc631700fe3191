#include "core/measure.h"

#include "base/notice.h"
#include "base/racy.h"
#include "core/direct.h"

#include <stddef.h>
#include <string.h>

static bool counts_caller(const struct eventset *set)
{
    return set->owner && set->owner->identity == arch_thread();
}

static bool can_use_pages(const struct eventset *set, const struct group *group)
{
    return counts_caller(set) && group->has_pages;
}

static int take_reading(const struct eventset *set, const struct group *group, struct reading *now,
                        struct perf_stamp *stamp)
{
    if (can_use_pages(set, group) && pages_count(group, now->values)) {
        perf_page_stamp(group->pages[0], &now->enabled, &now->running, stamp);
        if (group->pages[0]->cap_user_time || lost_time(now) == lost_time(&group->base))
            return PAPI_OK;
    }
    stamp->clock.capabilities = 0;
    return group->counters->ops->read(group->counters, now);
}

/* For how long a group counted since its baseline, and for how long it should have and did not. */
struct span {
    int64_t running, lost;
    enum tally_quality at_best;
    enum presence presence;
};

static struct span span_since_base(struct group *group, const struct reading *now,
                                   const struct perf_stamp *stamp)
{
    struct span span = {.lost = advance(lost_time(now), lost_time(&group->base))};
    uint64_t age, base_age;

    perf_stamp_age(stamp, &age);
    if (!perf_stamp_age(&group->base_stamp, &base_age) && span.lost) {
        /* It may well happen again, so later baselines need the kernel's true times. */
        group->has_pages = false;
        span.at_best = TALLY_ESTIMATED;
    }
    span.running = advance(now->running + age, group->base.running + base_age);
    return span;
}

static void rebase_levels(const struct group *group)
{
    if (group->counters->ops->rebase)
        group->counters->ops->rebase(group->counters);
}

static void move_baseline(struct group *group, int status, const struct reading *now,
                          const struct perf_stamp *stamp)
{
    rebase_levels(group);
    if (status < 0 && status != COUNTERS_NOT_YET) {
        group_drop_baseline(group);
        return;
    }
    memcpy(&group->base, now,
           offsetof(struct reading, values) + (size_t)group->size * sizeof *now->values);
    group->base_stamp = *stamp;
}

static struct span span_of_stale(const struct group *group, const struct reading *now)
{
    bool has_moved =
        memcmp(now->values, group->base.values, (size_t)group->size * sizeof *now->values) != 0;

    return has_moved ? (struct span){.at_best = TALLY_ESTIMATED} : (struct span){.lost = 1};
}

/* The members begin as zeros. */
static int measure_group(const struct eventset *set, struct group *group, enum measure_mode mode,
                         struct result *members, struct span *span)
{
    struct reading now;
    struct perf_stamp stamp = {0};
    int status = take_reading(set, group, &now, &stamp), verdict = status < 0 ? status : PAPI_OK;
    /* The counted thread may be moving the baseline. One that is newer than now gives zeros. */
    struct group copy, *seen = counts_caller(set) ? group : racy_copy(&copy, group, sizeof copy);

    if (status >= 0 && !group_has_baseline(seen))
        verdict = FAIL(PAPI_ECLOST, "an event could not be read at the last start or reset, so it "
                                    "has no value until the next; tally_read says which");
    for (int i = 0; verdict == PAPI_OK && i < group->size; i++)
        members[i].value = value_since(LOAD_RELAXED(group->members[i]->event.kind),
                                       (long long)now.values[i], (long long)seen->base.values[i]);
    if (verdict != PAPI_OK)
        *span = (struct span){.lost = 1,
                              .presence = status == COUNTERS_NOT_YET ? NOT_THERE_YET : UNREADABLE};
    else if (status == COUNTERS_STALE)
        *span = span_of_stale(seen, &now);
    else
        *span = span_since_base(seen, &now, &stamp);
    if (mode == AND_RESET)
        move_baseline(group, status, &now, &stamp);
    return verdict;
}

/* Each group of a rotation has lost the time in which the others had their turns. */
static void account_for_turns(const struct eventset *set, struct span *spans)
{
    int64_t whole = 0;

    for (int i = 0; i < set->group_count; i++)
        whole += set->groups[i].counters->is_scarce ? spans[i].running + spans[i].lost : 0;
    for (int i = 0; i < set->group_count; i++)
        if (set->groups[i].counters->is_scarce && spans[i].presence == PRESENT)
            spans[i].lost = whole - spans[i].running;
}

struct result measure_scale(long long count, int64_t running, int64_t lost)
{
    if (!lost)
        return (struct result){.value = count};
    if (!running)
        return (struct result){.missed = 1, .quality = TALLY_NOT_COUNTED};
    double whole = (double)lost + (double)running;
    double scaled = (double)count * whole / (double)running + 0.5;
    return (struct result){.value = scaled < 0x1p63 ? (long long)scaled : LLONG_MAX,
                           .missed = (float)((double)lost / whole),
                           .quality = TALLY_SCALED};
}

static struct result make_up_for_loss(long long count, struct span span)
{
    struct result result = measure_scale(count, span.running, span.lost);

    result.quality = span.at_best > result.quality ? span.at_best : result.quality;
    return result;
}

static struct result evaluate(const struct eventset *set, const struct entry *entry,
                              const struct result *members)
{
    const struct definition *definition = &entry->definition;
    struct result result = {.quality = definition->is_estimate ? TALLY_ESTIMATED : TALLY_EXACT};
    long long terms[MAX_TERMS];

    for (int i = 0; i < definition->term_count; i++) {
        struct place place = entry->places[i];
        const struct result *term = &members[set->groups[place.group].first + place.member];
        terms[i] = term->value;
        result.quality = term->quality > result.quality ? term->quality : result.quality;
        result.missed = term->missed > result.missed ? term->missed : result.missed;
    }
    if (result.quality == TALLY_NOT_COUNTED)
        return result;
    unsigned kind = entry_kind(entry);
    result.value = definition_value(definition, kind, terms);
    long long offset = racy_load(&entry->offset);
    if (offset && !(kind & VALUE_IS_LEVEL))
        result.value = value_sum(kind, result.value, offset);
    return result;
}

/* Hardware groups are read first here and last in a rebase, to count little of the library. */
static int measure_groups(struct eventset *set, enum measure_mode mode, struct result *members,
                          struct span *spans)
{
    int status = PAPI_OK;

    memset(members, 0, (size_t)set->member_count * sizeof *members);
    memset(spans, 0, (size_t)set->group_count * sizeof *spans);
    for (int scarce = 1; scarce >= 0; scarce--)
        for (int i = 0; i < set->group_count; i++) {
            struct group *group = &set->groups[i];
            if (group->counters->is_scarce != scarce)
                continue;
            int outcome = measure_group(set, group, mode, members + group->first, &spans[i]);
            status = outcome != PAPI_OK ? outcome : status;
        }
    if (set->rotates)
        account_for_turns(set, spans);
    return status;
}

static int measure_running(struct eventset *set, enum measure_mode mode, struct result *results)
{
    struct result members[set->member_count];
    struct span spans[set->group_count];
    int status = measure_groups(set, mode, members, spans);

    for (int i = 0, member = 0; i < set->group_count; i++)
        for (int end = member + set->groups[i].size; member < end; member++)
            members[member] = make_up_for_loss(members[member].value, spans[i]);
    for (int i = 0; i < set->entry_count; i++)
        results[i] = evaluate(set, &set->entries[i], members);
    return status;
}

static enum presence least_presence(const struct entry *entry, const struct span *spans)
{
    enum presence least = PRESENT;

    for (int i = 0; i < entry->definition.term_count; i++)
        if (spans[entry->places[i].group].presence > least)
            least = spans[entry->places[i].group].presence;
    return least;
}

void measure_levels(struct eventset *set, struct level *levels)
{
    struct result members[set->member_count];
    struct span spans[set->group_count];

    measure_groups(set, KEEP_COUNTING, members, spans);
    for (int i = 0; i < set->entry_count; i++) {
        const struct entry *entry = &set->entries[i];
        const struct span *span = &spans[entry->places[0].group];
        levels[i] = (struct level){.count = evaluate(set, entry, members).value,
                                   .running = span->running,
                                   .lost = span->presence == PRESENT ? span->lost : 0,
                                   .kind = entry_kind(entry),
                                   .presence = least_presence(entry, spans)};
    }
}

static long long copy_out(const struct definition *definition)
{
    const struct native *native = definition->terms[0];

    return definition_is_derived(definition)
               ? 0
               : (long long)(uintptr_t)native->owner->copy_out(&native->event);
}

void measure_hand_out(const struct eventset *set, enum measure_mode mode,
                      const struct result *results, long long *values)
{
    for (int i = 0; i < set->entry_count; i++) {
        unsigned kind = entry_kind(&set->entries[i]);
        bool is_counted = results[i].quality != TALLY_NOT_COUNTED;
        if (kind & VALUE_IS_POINTER)
            values[i] = is_counted ? copy_out(&set->entries[i].definition) : 0;
        else if (mode == AND_RESET && !(kind & VALUE_IS_LEVEL))
            values[i] = value_sum(kind, values[i], results[i].value);
        else if (mode == KEEP_COUNTING || is_counted)
            values[i] = results[i].value;
    }
}

static void clear_entries(struct eventset *set)
{
    for (int i = 0; i < set->entry_count; i++) {
        if (!(entry_kind(&set->entries[i]) & VALUE_IS_LEVEL))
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
            racy_copy(&results[i], &set->entries[i].total, sizeof *results);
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
            rebase_levels(group);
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
        const struct definition *definition = &set->entries[i].definition;
        const struct native *native = definition->terms[0];
        if (native->owner->write && !definition_is_derived(definition))
            native->owner->write(&native->event, values[i]);
        set->entries[i].total = (struct result){.value = values[i]};
        set->entries[i].offset = is_running ? values[i] : 0;
    }
    return is_running ? measure_rebase(set) : PAPI_OK;
}

int measure_judge(const struct eventset *set, const struct result *results)
{
    static atomic_flag warned_of_scaling = ATOMIC_FLAG_INIT, warned_of_zero = ATOMIC_FLAG_INIT;

    for (int i = 0; i < set->entry_count; i++) {
        bool is_counted = results[i].quality != TALLY_NOT_COUNTED;
        if (!is_counted && definition_location(&set->entries[i].definition) && !set->is_running &&
            !set->options.multiplexes)
            return FAIL(PAPI_ECLOST, "an event had no value at the stop; tally_read says which");
        if (set->options.multiplexes && !is_counted)
            notice_once(&warned_of_zero, "a multiplexed event had no turn yet and reads 0; measure "
                                         "for longer, or ask tally_read which");
        else if (!is_counted)
            return FAIL(PAPI_ECLOST, "an event never got a counter, since other programs or sets "
                                     "hold them; tally_read says which");
        else if (!set->options.multiplexes && results[i].missed > 0)
            notice_once(&warned_of_scaling, "other events took the counters for part of the time, "
                                            "so some counts are scaled up; tally_read says which");
    }
    return PAPI_OK;
}
