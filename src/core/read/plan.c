#include "core/read/plan.h"

#include "core/eventset.h"
#include "core/overflow/overflow.h"
#include "core/read/anchor.h"

#include <stdlib.h>

void plan_free(struct read_plan *plan)
{
    for (const struct source *source = plan->sources; source != plan->sources_end; source++)
        free(source->anchor);
    free(plan->sources);
    free(plan->terms);
    plan->sources = plan->sources_end = NULL;
    plan->terms = plan->terms_end = NULL;
    plan->is_quick = plan->is_paged = plan->has_pages = plan->has_anchors = false;
}

static int add_source(struct eventset *set, int index, perf_page **pages)
{
    const struct group *group = &set->groups[index];
    const struct tally_counters_ops *ops = group->counters->ops;
    struct read_plan *plan = &set->plan;
    struct source *source = plan->sources_end++;
    uint32_t clocks = 0;

    *source = (struct source){.group = index,
                              .last = group->size - 1,
                              .first = (size_t)group->first,
                              .offset = (size_t)(group->first + index * RECORD_HEAD),
                              .pages = pages + group->first,
                              .counters = group->counters};
    record_fail(record_of(plan->baseline, source));
    for (int i = 0; i < group->size && source->pages; i++)
        if (!ops->user_page || !(source->pages[i] = ops->user_page(group->counters, i)))
            source->pages = NULL;
    perf_page *guard = ops->guard_page ? ops->guard_page(group->counters, &clocks) : NULL;
    if (group->is_per_core_type && ops->guard_page)
        source->method = guard ? BY_CORE_TYPE : BY_CALL;
    else
        source->method = source->pages ? BY_PAGES : BY_CALL;
    /* A set with callbacks is switched off around them, which no page shows. */
    if (!guard || (source->method == BY_CALL && overflow_state(set)))
        return PAPI_OK;
    plan->has_anchors = true;
    if (!(source->anchor = calloc(1, sizeof(struct anchor) + (size_t)group->size * sizeof(word64))))
        return FAIL_NO_MEMORY();
    source->anchor->guard = guard;
    source->anchor->clocks = clocks;
    return PAPI_OK;
}

/* A callback may change its set, which only a read reference can forbid. */
static bool is_quick(const struct eventset *set)
{
    bool holds = set->owner && !overflow_state(set) && !set->rotates && !set->family.was_let_go &&
                 !set->family.may_lack_threads && set->plan.words <= MAX_QUICK_WORDS &&
                 set->entry_count <= MAX_QUICK_WORDS;
    struct fraction fraction;

    for (const struct group *group = set->groups; group < set->groups + set->group_count; group++)
        holds &= !group->counters->is_estimate && !group->counters->ops->rebase;
    for (const struct entry *entry = set->entries; entry < set->entries + set->entry_count; entry++)
        holds &= entry->is_count && definition_as_fraction(&entry->definition, &fraction) &&
                 !definition_core_type_rule(&entry->definition).chosen;
    return holds;
}

static void add_sum(struct eventset *set, const struct entry *entry, const struct weighted_sum *sum,
                    enum term_role role)
{
    const struct definition *definition = &entry->definition;
    unsigned lacking = definition_core_type_rule(definition).lacking;
    struct term *first = set->plan.terms_end;

    for (int i = 0; i < definition->term_count; i++)
        for (int core_type = 0; core_type < MAX_CORE_TYPES && sum->weights[i]; core_type++) {
            struct place place = entry->places[i][core_type];
            if (native_has_core_type(definition->terms[i], core_type) &&
                !(lacking >> core_type & 1))
                *set->plan.terms_end++ = (struct term){
                    sum->weights[i], set->groups[place.group].first + place.member, TERM_ADDS};
        }
    if (sum->constant || set->plan.terms_end == first)
        *set->plan.terms_end++ = (struct term){sum->constant, -1, TERM_ADDS};
    set->plan.terms_end[-1].role = role;
}

static void add_fraction(struct eventset *set, const struct entry *entry,
                         const struct fraction *fraction)
{
    struct term *mark = set->plan.terms_end++;
    long long heaviest = 1;

    *mark = (struct term){.role = TERM_MARKS_FRACTION};
    add_sum(set, entry, &fraction->dividend, TERM_ENDS_SUM);
    struct term *divisor = set->plan.terms_end;
    add_sum(set, entry, &fraction->divisor, TERM_ENDS_SUM);
    if (divisor->member == -1 && divisor->weight > 0 && divisor->weight <= INT32_MAX) {
        mark->member = (int32_t)divisor->weight;
        set->plan.terms_end = divisor;
    }
    for (const struct term *term = mark + 1; term < set->plan.terms_end; term++)
        heaviest = llabs(term->weight) > heaviest ? llabs(term->weight) : heaviest;
    mark->weight = LLONG_MAX / heaviest / (set->plan.terms_end - mark);
}

static int add_terms(struct eventset *set)
{
    struct read_plan *plan = &set->plan;
    size_t room = 1;

    for (int i = 0; i < set->entry_count; i++)
        room += 2 * (size_t)(2 + MAX_CORE_TYPES * set->entries[i].definition.term_count);
    if (!(plan->terms = plan->terms_end = malloc(room * sizeof *plan->terms)))
        return FAIL_NO_MEMORY();
    for (const struct entry *entry = set->entries; entry < set->entries + set->entry_count;
         entry++) {
        struct fraction fraction;
        definition_as_fraction(&entry->definition, &fraction);
        if (!definition_divides(&entry->definition)) {
            add_sum(set, entry, &fraction.dividend,
                    entry->definition.may_be_negative ? TERM_ENDS_SUM : TERM_ENDS_COUNT);
            continue;
        }
        add_fraction(set, entry, &fraction);
    }
    *plan->terms_end = (struct term){.role = TERM_MARKS_END};
    return PAPI_OK;
}

static bool needs_terms(const struct eventset *set)
{
    bool needs = set->member_count != set->entry_count;

    for (int i = 0; i < set->entry_count; i++) {
        const struct entry *entry = &set->entries[i];
        struct place place = entry->places[0][0];
        needs = needs || definition_is_derived(&entry->definition) ||
                entry->definition.is_estimate || entry->definition.terms[0]->event.core_types ||
                set->groups[place.group].first + place.member != i;
    }
    return needs;
}

static void classify(struct eventset *set)
{
    struct read_plan *plan = &set->plan;
    bool is_alone = plan->is_quick && set->group_count == 1;

    plan->is_paged = is_alone && plan->sources->method == BY_PAGES;
    plan->is_one_call = is_alone && plan->sources->method == BY_CALL && !plan->terms &&
                        !plan->has_anchors && set->groups->component == 0;
    plan->has_pages = false;
    for (const struct source *source = plan->sources; source != plan->sources_end; source++)
        plan->has_pages |= source->pages && source->method != BY_CALL;
}

void plan_give_up_pages(struct eventset *set, struct source *source)
{
    STORE_RELAXED(set->plan.paged_reader, 0);
    source->method = BY_CALL;
    classify(set);
}

int plan_compile(struct eventset *set)
{
    struct read_plan *plan = &set->plan;
    size_t groups = (size_t)set->group_count, members = (size_t)set->member_count;
    int status = PAPI_OK;

    plan_free(plan);
    if (!groups)
        return PAPI_OK;
    plan->last = set->member_count - 1;
    plan->words = members + groups * RECORD_HEAD;
    size_t room = groups == 1 ? 0 : plan->words * sizeof(word64) + members * sizeof(perf_page *);
    if (!(plan->sources = plan->sources_end = calloc(1, groups * sizeof(struct source) + room)))
        return FAIL_NO_MEMORY();
    plan->baseline = room ? (word64 *)(plan->sources + groups) : plan->only_baseline;
    perf_page **pages = room ? (perf_page **)(plan->baseline + plan->words) : plan->only_pages;
    for (int on_pmu = 1; on_pmu >= 0; on_pmu--)
        for (int i = 0; i < set->group_count && status == PAPI_OK; i++)
            if (set->groups[i].counters->uses_pmu == on_pmu)
                status = add_source(set, i, pages);
    bool is_so = status == PAPI_OK && is_quick(set);
    if (is_so && needs_terms(set))
        status = add_terms(set);
    plan->has_terms = plan->terms != NULL;
    plan->is_quick = is_so && status == PAPI_OK;
    classify(set);
    return status;
}
