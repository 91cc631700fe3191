#include "core/sampling.h"

#include "core/groups.h"
#include "core/members.h"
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
        !(sampling_state(set) && set->overflow_handler))
        return FAIL(PAPI_EINVAL, "the set's first overflow needs a handler");
    return check_armable(set, position, sampler);
}

int sampling_arm(struct eventset *set, int code, struct sampler sampler,
                 PAPI_overflow_handler_t handler)
{
    int position = members_find(set, code), status = eventset_check_bound(set);

    if (status == PAPI_OK)
        status = check_request(set, position, &sampler, handler);
    if (status != PAPI_OK)
        return status;
    struct sampler before = set->entries[position].sampler;
    set->entries[position].sampler = sampler.threshold ? sampler : (struct sampler){0};
    groups_close(set);
    status = groups_open(set);
    if (status != PAPI_OK) {
        set->entries[position].sampler = before;
        return groups_restore(set, status);
    }
    if (handler && sampler.threshold)
        set->overflow_handler = handler;
    return PAPI_OK;
}

int sampling_state(const struct eventset *set)
{
    int state = 0;

    for (int i = 0; i < set->entry_count; i++)
        if (set->entries[i].sampler.threshold)
            state |= PAPI_OVERFLOWING |
                     (set->entries[i].sampler.profile.region_count ? PAPI_PROFILING : 0);
    return state;
}

uint64_t sampling_period(const struct eventset *set, const struct entry *entry)
{
    const struct definition *definition = &entry->definition;

    if (!entry->sampler.threshold || entry->sampler.wants_polling || set->options.inherits)
        return 0;
    return (uint64_t)rescale(entry->sampler.threshold, definition->divisor,
                             definition->multiplier) +
           definition->is_estimate;
}

static int restart_period(const struct eventset *set, const struct entry *entry)
{
    struct counters *counters = set->groups[entry->places[0].group].counters;

    if (!sampling_period(set, entry) || !counters->ops->restart_period)
        return PAPI_ENOSUPP;
    return counters->ops->restart_period(counters, entry->places[0].member);
}

void sampling_choose_sources(struct eventset *set)
{
    for (struct entry *entry = set->entries; entry < set->entries + set->entry_count; entry++)
        if (entry->sampler.threshold)
            entry->sampler.source =
                restart_period(set, entry) == PAPI_OK ? BY_INTERRUPT : BY_POLLING;
}

bool sampling_uses(const struct eventset *set, enum sample_source source)
{
    for (int i = 0; i < set->entry_count; i++)
        if (set->entries[i].sampler.source == source)
            return true;
    return false;
}

/* The event's free-running count, which no reset moves. */
static int read_level(const struct eventset *set, const struct entry *entry, int64_t *level)
{
    const struct definition *definition = &entry->definition;
    struct reading now;
    long long terms[MAX_TERMS];

    for (int i = 0; i < definition->term_count; i++) {
        struct counters *counters = set->groups[entry->places[i].group].counters;
        int status = counters->ops->read(counters, &now);
        if (status < 0 && status != COUNTERS_NOT_YET)
            return status;
        terms[i] = (long long)now.values[entry->places[i].member];
    }
    unsigned kind = entry_kind(entry);
    long long value = definition_value(definition, kind, terms);
    *level = kind & VALUE_IS_REAL ? whole_part(real_from_bits(value)) : value;
    return PAPI_OK;
}

int sampling_restart(struct eventset *set)
{
    int status = PAPI_OK;

    set->run++;
    for (int i = 0; i < set->entry_count && status == PAPI_OK; i++) {
        struct entry *entry = &set->entries[i];
        if (entry->sampler.source == BY_INTERRUPT)
            restart_period(set, entry);
        if (entry->sampler.threshold)
            status = read_level(set, entry, &entry->sampler.delivered);
    }
    return status;
}

static int64_t take_due(const struct eventset *set, struct entry *entry)
{
    struct sampler *sampler = &entry->sampler;

    if (read_level(set, entry, &sampler->last_seen) != PAPI_OK)
        return 0;
    /* A value that fell earns samples as soon as it rises again. */
    if (sampler->last_seen < sampler->delivered && !entry->is_count)
        sampler->delivered = sampler->last_seen;
    int64_t due =
        advance((uint64_t)sampler->last_seen, (uint64_t)sampler->delivered) / sampler->threshold;
    sampler->delivered += due * sampler->threshold;
    return due;
}

/* Some counters cannot pause. Were callbacks to earn callbacks, the program might never go on. */
static void excuse_callbacks(const struct eventset *set, struct entry *entry)
{
    int64_t level;

    if (read_level(set, entry, &level) == PAPI_OK)
        entry->sampler.delivered += level - entry->sampler.last_seen;
}

static bool is_same_run(const struct eventset *set, unsigned run)
{
    return set->is_running && set->run == run;
}

/* A callback may stop the set, restart it or even destroy it, so the claim is let go meanwhile. */
static bool call_back(struct eventset *set, int position, int64_t due, ucontext_t *context)
{
    PAPI_overflow_handler_t handler = set->overflow_handler;
    unsigned run = set->run;
    int handle = set->handle;

    eventset_release(set);
    for (; due > 0 && is_same_run(set, run); due--)
        handler(handle, arch_program_counter(context), (long long)(1ULL << position), context);
    if (eventset_claim(set) != PAPI_OK)
        return false;
    if (is_same_run(set, run))
        return true;
    eventset_release(set);
    return false;
}

void sampling_deliver(struct eventset *set, enum sample_source source, ucontext_t *context)
{
    /* Its children would work on, uncounted. */
    if (!set->options.inherits)
        groups_disable(set);
    for (int position = 0; position < set->entry_count; position++) {
        struct entry *entry = &set->entries[position];
        int64_t due = entry->sampler.source == source ? take_due(set, entry) : 0;
        if (due == 0)
            continue;
        if (entry->sampler.profile.region_count)
            profile_add(&entry->sampler.profile, arch_program_counter(context), (uint64_t)due);
        else if (!call_back(set, position, due, context))
            return;
        if (source == BY_POLLING)
            excuse_callbacks(set, entry);
    }
    groups_enable(set);
    eventset_release(set);
}
