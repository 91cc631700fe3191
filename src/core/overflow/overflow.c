#include "core/overflow/overflow.h"

#include "core/groups.h"
#include "core/members.h"
#include "core/overflow/counters.h"
#include "core/scope.h"
#include "platform/clock.h"

static int check_armable(const struct eventset *set, int position, const struct sampler *sampler)
{
    if (!scope_is_caller(&set->options))
        return FAIL(PAPI_EINVAL, "only a set that counts the calling thread can be sampled");
    if (position > MAX_SAMPLED_POSITION)
        return FAILF(PAPI_EINVAL, "only the first %d events of a set can be sampled",
                     MAX_SAMPLED_POSITION + 1);
    if (definition_is_derived(&set->entries[position].definition) && !sampler->wants_polling)
        return FAIL(PAPI_EINVAL, "a derived event has no interrupt; pass PAPI_OVERFLOW_FORCE_SW or "
                                 "PAPI_PROFIL_FORCE_SW");
    for (int i = 0; i < set->entry_count; i++) {
        const struct sampler *other = &set->entries[i].sampler;
        if (i != position && other->threshold && other->wants_polling != sampler->wants_polling)
            return FAIL(PAPI_ECNFLCT,
                        "either all of a set's sampled events force software mode, or none");
    }
    return PAPI_OK;
}

static int check_request(const struct eventset *set, int position, const struct sampler *sampler,
                         PAPI_overflow_handler_t handler)
{
    if (position < 0)
        return FAIL(PAPI_ENOEVNT, "the event is not in the set");
    if (sampler->threshold < 0)
        return FAIL(PAPI_EINVAL, "the threshold is negative");
    if (sampler->threshold == 0)
        return set->entries[position].sampler.threshold
                   ? PAPI_OK
                   : FAIL(PAPI_EINVAL, "the event is not being sampled");
    if (!sampler->profile.region_count && !handler &&
        !(overflow_state(set) && set->overflow_handler))
        return FAIL(PAPI_EINVAL, "the set's first overflow needs a handler");
    return check_armable(set, position, sampler);
}

int overflow_arm(struct eventset *set, int code, struct sampler sampler,
                 PAPI_overflow_handler_t handler)
{
    int position = members_find(set, code), status = eventset_check_bound(set);

    if (status == PAPI_OK)
        status = check_request(set, position, &sampler, handler);
    if (status != PAPI_OK)
        return status;
    groups_close(set);
    struct sampler before = set->entries[position].sampler;
    set->entries[position].sampler = sampler.threshold ? sampler : (struct sampler){0};
    status = groups_open(set);
    if (status != PAPI_OK) {
        set->entries[position].sampler = before;
        return groups_restore(set, status);
    }
    if (handler && sampler.threshold)
        set->overflow_handler = handler;
    return PAPI_OK;
}

int overflow_state(const struct eventset *set)
{
    int state = 0;

    for (int i = 0; i < set->entry_count; i++)
        if (set->entries[i].sampler.threshold)
            state |= PAPI_OVERFLOWING |
                     (set->entries[i].sampler.profile.region_count ? PAPI_PROFILING : 0);
    return state;
}

uint64_t overflow_period(const struct eventset *set, const struct entry *entry)
{
    const struct definition *definition = &entry->definition;

    if (!entry->sampler.threshold || entry->sampler.wants_polling || set->options.inherits ||
        definition->terms[0]->event.has_no_interrupt)
        return 0;
    return (uint64_t)rescale(entry->sampler.threshold, definition->divisor,
                             definition->multiplier) +
           definition->is_estimate;
}

/* A kind of core that lacks the event has no period. */
static int resume_period(const struct eventset *set, const struct entry *entry)
{
    uint64_t done = (uint64_t)(entry->sampler.carried % entry->sampler.threshold);
    int status = PAPI_ENOSUPP;

    if (entry->sampler.overflow_counters)
        return PAPI_OK;
    for (int core_type = 0; overflow_period(set, entry) && core_type < MAX_CORE_TYPES;
         core_type++) {
        if (!native_has_core_type(entry->definition.terms[0], core_type))
            continue;
        struct place place = entry->places[0][core_type];
        struct tally_counters *counters = set->groups[place.group].counters;
        if (counters->ops->resume_period &&
            counters->ops->resume_period(counters, place.member, done) == PAPI_OK)
            status = PAPI_OK;
    }
    return status;
}

void overflow_choose_sources(struct eventset *set)
{
    for (struct entry *entry = set->entries; entry < set->entries + set->entry_count; entry++)
        if (entry->sampler.threshold) {
            entry->sampler.carried = 0;
            entry->sampler.source =
                resume_period(set, entry) == PAPI_OK ? BY_INTERRUPT : BY_POLLING;
        }
}

bool overflow_uses(const struct eventset *set, enum sample_source source)
{
    for (int i = 0; i < set->entry_count; i++)
        if (set->entries[i].sampler.source == source)
            return true;
    return false;
}

int overflow_read_count(const struct eventset *set, const struct entry *entry, int64_t *counted)
{
    const struct definition *definition = &entry->definition;
    struct tally_reading now;
    long long terms[MAX_TERMS] = {0};

    /* The set's own counter sees only its turns. */
    bool has_own = set->options.multiplexes && overflow_counters_read(entry, terms);
    for (int i = 0; !has_own && i < definition->term_count; i++)
        for (int core_type = 0; core_type < MAX_CORE_TYPES; core_type++) {
            if (!native_has_core_type(definition->terms[i], core_type))
                continue;
            struct place place = entry->places[i][core_type];
            struct tally_counters *counters = set->groups[place.group].counters;
            int status = counters->ops->read(counters, &now);
            if (status < 0 && status != TALLY_COUNTERS_NOT_YET)
                return status;
            terms[i] = wrapping_sum(terms[i], (long long)now.values[place.member]);
        }
    unsigned kind = entry_kind(entry);
    long long value = definition_value(definition, kind, terms);
    *counted = kind & TALLY_VALUE_IS_REAL ? whole_part(real_from_bits(value)) : value;
    return PAPI_OK;
}

int overflow_resume(struct eventset *set)
{
    int status = PAPI_OK;

    set->run++;
    set->pause.frame = 0;
    set->pause.was_left = false;
    for (int i = 0; i < set->entry_count && status == PAPI_OK; i++) {
        struct entry *entry = &set->entries[i];
        if (!entry->sampler.threshold)
            continue;
        if (entry->sampler.source == BY_INTERRUPT)
            resume_period(set, entry);
        status = overflow_read_count(set, entry, &entry->sampler.delivered);
        entry->sampler.delivered -= entry->sampler.carried;
    }
    return status;
}

void overflow_suspend(struct eventset *set)
{
    for (struct entry *entry = set->entries; entry < set->entries + set->entry_count; entry++) {
        struct sampler *sampler = &entry->sampler;
        if (!sampler->threshold)
            continue;
        bool is_known = overflow_read_count(set, entry, &sampler->last_seen) == PAPI_OK;
        /* A sample from an overflow counter may have come early. */
        sampler->carried = is_known && (entry->is_count || sampler->last_seen > sampler->delivered)
                               ? sampler->last_seen - sampler->delivered
                               : 0;
    }
}

bool overflow_is_due(const struct eventset *set, enum sample_source source)
{
    for (int i = 0; i < set->entry_count; i++) {
        const struct sampler *sampler = &set->entries[i].sampler;
        if (sampler->source == source && sampler->carried >= sampler->threshold)
            return true;
    }
    return false;
}
