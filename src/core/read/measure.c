#include "core/read/measure.h"

#include "base/notice.h"
#include "base/racy.h"
#include "core/overflow/callbacks.h"
#include "core/read/floors.h"
#include "core/read/quick.h"
#include "core/read/snapshot.h"

#include <string.h>

/* For how long a group counted since its baseline, and for how long it should have and did not. */
struct span {
    int64_t running, lost;
    enum tally_quality at_best;
    enum presence presence;
};

static bool was_throttled(const struct group *group)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;

    if (group->counters->ops->count_throttles(group->counters) == group->throttles)
        return false;
    notice_once(&warned, "the kernel throttled a sampled event, which has no second counter, so "
                         "some counts fall short; raise the threshold, or count fewer events");
    return true;
}

static void rebase_gauges(struct eventset *set)
{
    for (struct group *group = set->groups; group < set->groups + set->group_count; group++) {
        if (group->may_be_throttled)
            group->throttles = group->counters->ops->count_throttles(group->counters);
        if (group->counters->ops->rebase)
            group->counters->ops->rebase(group->counters);
    }
}

/* A baseline that a signal handler or another thread has moved past `now` gives zeros. */
static struct span subtract_records(const struct group *group, const struct source *source,
                                    const struct record *since, const struct record *now,
                                    long long *members)
{
    bool is_present = record_state(now) < RECORD_NOT_YET && record_state(since) != RECORD_FAILED,
         has_moved = false;

    for (int i = 0; i < group->size; i++) {
        members[i] = is_present
                         ? value_since(native_kind(group->members[i]), (long long)now->values[i],
                                       (long long)since->values[i])
                         : 0;
        has_moved |= is_present && now->values[i] != since->values[i];
    }
    if (!is_present)
        return (struct span){.lost = 1,
                             .presence =
                                 record_state(now) == RECORD_NOT_YET ? NOT_THERE_YET : UNREADABLE};
    if (record_state(now) == RECORD_STALE)
        return has_moved ? (struct span){.at_best = TALLY_ESTIMATED} : (struct span){.lost = 1};
    if (group->counters->counts_guesses)
        return (struct span){.at_best = now->lost == since->lost ? TALLY_EXACT : TALLY_ESTIMATED};
    struct span span = {.running =
                            advance(record_running(now, source), record_running(since, source)),
                        .lost = advance(now->lost, since->lost)};
    if (span.lost && record_state(since) == RECORD_UNDATED)
        span.at_best = TALLY_ESTIMATED;
    return span;
}

/* Each group of a rotation has lost the time in which the others had their turns. */
static void account_for_turns(const struct eventset *set, struct span *spans)
{
    int64_t whole[MAX_CORE_TYPES] = {0};

    for (int i = 0; i < set->group_count; i++)
        if (set->groups[i].counters->uses_pmu)
            whole[set->groups[i].core_type] += spans[i].running + spans[i].lost;
    for (int i = 0; i < set->group_count; i++)
        if (set->groups[i].counters->uses_pmu && spans[i].presence == PRESENT)
            spans[i].lost = whole[set->groups[i].core_type] - spans[i].running;
}

/* What all groups counted between two snapshots. */
struct interval {
    long long *members;
    struct span *spans;
    uint64_t baseline_id;
};

static const struct span *span_of(const struct interval *interval, const struct entry *entry,
                                  int term, int core_type)
{
    static const struct span none;

    return native_has_core_type(entry->definition.terms[term], core_type)
               ? &interval->spans[entry->places[term][core_type].group]
               : &none;
}

static long long count_of(const struct eventset *set, const struct interval *interval,
                          const struct entry *entry, int term, int core_type)
{
    struct place place = entry->places[term][core_type];

    return native_has_core_type(entry->definition.terms[term], core_type)
               ? interval->members[set->groups[place.group].first + place.member]
               : 0;
}

static struct result evaluate_term(const struct eventset *set, const struct interval *interval,
                                   const struct entry *entry, int term, unsigned lacking,
                                   unsigned *with_time)
{
    int count = core_type_count(entry->definition.terms[term]->event.core_types);
    enum tally_quality at_best = TALLY_EXACT;
    struct share shares[MAX_CORE_TYPES];

    for (int i = 0; i < count; i++) {
        const struct span *span = span_of(interval, entry, term, i);
        /* What the other kinds of core counted says nothing of one that cannot be read. */
        enum tally_quality quality = span->presence == PRESENT ? span->at_best : TALLY_NOT_COUNTED;
        shares[i] =
            (struct share){count_of(set, interval, entry, term, i), span->running, span->lost};
        at_best = quality > at_best ? quality : at_best;
    }
    *with_time |= shares_with_time(shares, count);
    struct result result = scale_shares_except(shares, count, count > 1 ? lacking : 0);
    result.quality = at_best > result.quality ? at_best : result.quality;
    return result;
}

static struct result evaluate(const struct eventset *set, const struct interval *interval,
                              struct entry *entry)
{
    const struct definition *definition = &entry->definition;
    struct result result = {.quality = entry_best_quality(entry)};
    long long terms[MAX_TERMS];
    struct core_type_rule rule = definition_core_type_rule(definition);
    unsigned with_time = 0;

    for (int i = 0; i < definition->term_count; i++) {
        if (span_of(interval, entry, i, 0)->presence == NOT_THERE_YET)
            return RESULT_OF_UNPUBLISHED;
        struct result term =
            evaluate_term(set, interval, entry, i, rule.lacking,
                          definition->terms[i]->event.core_types ? &with_time : &(unsigned){0});
        terms[i] = term.value;
        result.quality = term.quality > result.quality ? term.quality : result.quality;
        result.missed = term.missed > result.missed ? term.missed : result.missed;
    }
    if (rule.chosen && !(rule.chosen & with_time))
        return RESULT_OF_UNUSED_CORES;
    if (result.quality == TALLY_NOT_COUNTED)
        return result;
    unsigned kind = entry_kind(entry);
    result.value = definition_value(definition, kind, terms);
    if (UNLIKELY(result.quality != TALLY_EXACT || set->at_pause))
        result.value = floor_raise(entry, interval->baseline_id, result.value);
    long long offset = racy_load(&entry->offset);
    if (offset && !(kind & TALLY_VALUE_IS_GAUGE))
        result.value = value_sum(kind, result.value, offset);
    return result;
}

static void subtract(const struct eventset *set, const word64 *since, const word64 *now,
                     struct interval *interval)
{
    memset(interval->members, 0, (size_t)set->member_count * sizeof *interval->members);
    memset(interval->spans, 0, (size_t)set->group_count * sizeof *interval->spans);
    for (const struct source *source = set->plan.sources; source != set->plan.sources_end;
         source++) {
        const struct group *group = &set->groups[source->group];
        struct span *span = &interval->spans[source->group];
        *span = subtract_records(group, source, record_of(since, source), record_of(now, source),
                                 interval->members + group->first);
        if (group->counters->is_estimate || set->family.was_let_go ||
            set->family.may_lack_threads ||
            UNLIKELY(group->may_be_throttled && was_throttled(group)))
            span->at_best = TALLY_ESTIMATED;
    }
    if (set->rotates)
        account_for_turns(set, interval->spans);
}

/* The counted thread may be moving the baseline meanwhile. */
static NOINLINE void subtract_for_another(const struct eventset *set, const word64 *now,
                                          struct interval *interval)
{
    word64 since[set->plan.words];

    subtract(set, racy_copy(since, set->plan.baseline, sizeof since), now, interval);
}

static int measure_running(struct eventset *set, enum measure_mode mode, struct result *results)
{
    word64 now[set->plan.words];
    long long members[set->member_count];
    struct span spans[set->group_count];
    struct interval interval = {
        .members = members, .spans = spans, .baseline_id = floors_baseline_id(set)};
    int status = snapshot_take(set, TO_END_AN_INTERVAL, now);

    if (set->owner && set->owner->identity == arch_thread())
        subtract(set, set->plan.baseline, now, &interval);
    else
        subtract_for_another(set, now, &interval);
    if (mode == AND_RESET) {
        rebase_gauges(set);
        memcpy(set->plan.baseline, now, sizeof now);
    }
    for (int i = 0; i < set->group_count && status == PAPI_OK; i++)
        if (spans[i].presence == UNREADABLE)
            status =
                FAIL(PAPI_ECLOST, "an event could not be read at the last start or reset, so it "
                                  "has no value until the next; tally_read says which");
    for (int i = 0; i < set->entry_count; i++)
        results[i] = evaluate(set, &interval, &set->entries[i]);
    bool is_in_doubt = UNLIKELY(LOAD_RELAXED(set->pause.frame)) && callbacks_may_have_left(set);
    for (int i = 0;
         UNLIKELY(is_in_doubt || LOAD_RELAXED(set->pause.was_left)) && i < set->entry_count; i++)
        if (results[i].quality < TALLY_ESTIMATED)
            results[i].quality = TALLY_ESTIMATED;
    return status;
}

/* What a term would have counted in the share's part of the time. */
static long long fit_to_share(long long count, const struct span *span, const struct share *share)
{
    if (span->lost == share->lost && (!span->lost || span->running == share->running))
        return count;
    struct share own = {count, span->running, span->lost};
    return scale_count(scale_shares(&own, 1).value, share->running, share->running + share->lost);
}

/* Terms of different groups get the times of the one that lost most. */
static void find_raw_count(const struct eventset *set, const struct interval *interval,
                           const struct entry *entry, struct raw_count *raw)
{
    const struct definition *definition = &entry->definition;
    long long totals[MAX_TERMS], terms[MAX_TERMS];

    raw->kind = entry_kind(entry);
    raw->presence = PRESENT;
    raw->is_estimate = false;
    int count = core_type_count(definition_core_types(definition));
    unsigned lacking = definition_core_type_rule(definition).lacking;
    for (int core_type = 0; core_type < count; core_type++) {
        struct share *share = &raw->shares[core_type];
        *share = (struct share){0};
        for (int i = 0; i < definition->term_count; i++) {
            const struct span *span = span_of(interval, entry, i, core_type);
            raw->is_estimate |= span->at_best != TALLY_EXACT;
            if (span->presence > raw->presence)
                raw->presence = span->presence;
            if (span->presence == PRESENT &&
                (span->lost > share->lost || (!share->lost && !share->running)))
                *share = (struct share){.running = span->running, .lost = span->lost};
        }
        for (int i = 0; i < definition->term_count; i++) {
            terms[i] = lacking >> core_type & 1 ? 0 : count_of(set, interval, entry, i, core_type);
            if (terms[i] && share->lost && !native_kind(definition->terms[i]))
                terms[i] = fit_to_share(terms[i], span_of(interval, entry, i, core_type), share);
            totals[i] = core_type ? wrapping_sum(totals[i], terms[i]) : terms[i];
        }
        share->count = definition_value(definition, raw->kind, terms);
    }
    raw->count = count > 1 ? definition_value(definition, raw->kind, totals) : raw->shares->count;
}

void measure_raw(const struct eventset *set, const word64 *since, const word64 *now,
                 struct raw_count *raw_counts)
{
    long long members[set->member_count];
    struct span spans[set->group_count];
    struct interval interval = {.members = members, .spans = spans};

    subtract(set, since, now, &interval);
    for (int i = 0; i < set->entry_count; i++)
        find_raw_count(set, &interval, &set->entries[i], &raw_counts[i]);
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
        if (kind & TALLY_VALUE_IS_POINTER)
            values[i] = is_counted ? copy_out(&set->entries[i].definition) : 0;
        else if (mode == AND_RESET && !(kind & TALLY_VALUE_IS_GAUGE))
            values[i] = value_sum(kind, values[i], is_counted ? results[i].value : 0);
        else if (mode == KEEP_COUNTING || is_counted)
            values[i] = results[i].value;
    }
}

static void clear_entries(struct eventset *set)
{
    note_new_baseline(set);
    for (int i = 0; i < set->entry_count; i++) {
        if (!(entry_kind(&set->entries[i]) & TALLY_VALUE_IS_GAUGE))
            set->entries[i].total = (struct result){0};
        set->entries[i].offset = 0;
    }
    if (set->is_running && set->owner)
        quick_permit(set, set->owner->identity);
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
    word64 now[set->plan.words];

    rebase_gauges(set);
    int status = snapshot_take(set, TO_BEGIN_AN_INTERVAL, now);
    memcpy(set->plan.baseline, now, sizeof now);
    note_new_baseline(set);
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

    /* Quick calls know nothing of offsets. A stop clears them again. */
    quick_forbid(set);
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

static bool is_for_other_cores(const struct entry *entry, struct result result)
{
    return definition_core_type_rule(&entry->definition).lacking ||
           (result.quality == TALLY_NOT_COUNTED && !result.missed);
}

int measure_judge(const struct eventset *set, const struct result *results)
{
    static atomic_flag warned_of_scaling = ATOMIC_FLAG_INIT, warned_of_zero = ATOMIC_FLAG_INIT,
                       warned_of_cores = ATOMIC_FLAG_INIT, warned_of_absence = ATOMIC_FLAG_INIT;

    for (int i = 0; i < set->entry_count; i++) {
        bool is_counted = results[i].quality != TALLY_NOT_COUNTED;
        if (!is_counted && results[i].value == RESULT_OF_UNPUBLISHED.value) {
            notice_once(&warned_of_absence, "no library publishes one of the software-defined "
                                            "events, so it reads -1; tally_read says which");
            continue;
        }
        if (!is_counted && definition_location(&set->entries[i].definition) && !set->is_running &&
            !set->options.multiplexes)
            return FAIL(PAPI_ECLOST, "an event had no value at the stop; tally_read says which");
        if (results[i].quality != TALLY_EXACT && is_for_other_cores(&set->entries[i], results[i]))
            notice_once(&warned_of_cores,
                        "an event of one kind of core leaves out the time on another kind; "
                        "tally_read says which");
        else if (set->options.multiplexes && !is_counted)
            notice_once(&warned_of_zero, "a multiplexed event had no turn yet and reads 0; measure "
                                         "for longer, or ask tally_read which");
        else if (!is_counted && definition_location(&set->entries[i].definition))
            return FAIL(PAPI_ECLOST, "an event's counter stands at its highest value, or never had "
                                     "a turn; tally_read says which");
        else if (!is_counted)
            return FAIL(PAPI_ECLOST, "an event never got a counter, since other programs or sets "
                                     "hold them; tally_read says which");
        else if (!set->options.multiplexes && results[i].missed > 0)
            notice_once(&warned_of_scaling, "other events took the counters for part of the time, "
                                            "so some counts are scaled up; tally_read says which");
    }
    return PAPI_OK;
}
