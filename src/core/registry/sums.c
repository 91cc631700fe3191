#include "core/registry/sums.h"

#include <stdlib.h>

struct sum_group {
    struct tally_counters base;
    struct tally_sum sum;
    int count;
    struct tally_counters *terms[];
};

#define FOR_EACH_TERM(term, counters)                                                              \
    for (struct tally_counters * *(term) = ((struct sum_group *)(counters))->terms,                \
                                 **end = (term) + ((struct sum_group *)(counters))->count;         \
         (term) < end; (term)++)

static int read_sum(struct tally_counters *counters, struct tally_reading *reading)
{
    const struct tally_sum *sum = &((struct sum_group *)counters)->sum;
    uint64_t total = 0;
    bool is_stale = false;

    FOR_EACH_TERM(term, counters)
    {
        struct tally_reading own = {0};
        int status = (*term)->ops->read(*term, &own);
        if (status < 0)
            return status;
        is_stale |= status == TALLY_COUNTERS_STALE;
        total += own.values[0];
    }
    const uint64_t whole = total >> sum->shift, fraction = total - (whole << sum->shift);
    reading->values[0] = whole * sum->factor + (fraction * sum->factor >> sum->shift);
    return is_stale ? TALLY_COUNTERS_STALE : PAPI_OK;
}

static int enable_sum(struct tally_counters *counters)
{
    int status = PAPI_OK;

    FOR_EACH_TERM(term, counters)
    if (status == PAPI_OK && (*term)->ops->enable)
        status = (*term)->ops->enable(*term);
    return status;
}

static int disable_sum(struct tally_counters *counters)
{
    int status = PAPI_OK;

    FOR_EACH_TERM(term, counters)
    {
        int own = (*term)->ops->disable ? (*term)->ops->disable(*term) : PAPI_OK;
        status = status == PAPI_OK ? own : status;
    }
    return status;
}

static void recover_sum(struct tally_counters *counters)
{
    FOR_EACH_TERM(term, counters)
    if ((*term)->ops->recover)
        (*term)->ops->recover(*term);
}

static void close_sum(struct tally_counters *counters, bool in_forked_child)
{
    FOR_EACH_TERM(term, counters)
    (*term)->ops->close(*term, in_forked_child);
    free(counters);
}

int sum_open(const struct tally_request *request, const struct tally_target *target,
             struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {.size = sizeof ops,
                                                  .read = read_sum,
                                                  .close = close_sum,
                                                  .enable = enable_sum,
                                                  .disable = disable_sum,
                                                  .recover = recover_sum};
    const struct sum_terms *terms = request->event->terms;

    if (!terms)
        return FAIL(PAPI_ECMP, "the event is no sum of others");
    struct sum_group *group =
        calloc(1, sizeof *group + (size_t)terms->count * sizeof(struct tally_counters *));
    if (!group)
        return FAIL_NO_MEMORY();
    group->base.ops = &ops;
    group->sum = *terms->sum;
    for (; group->count < terms->count; group->count++) {
        const struct tally_request own = {REQUEST_HEAD, .event = terms->each[group->count].event};
        int status = counters_open(terms->each[group->count].owner->open, &own, target,
                                   &group->terms[group->count]);
        if (status != PAPI_OK) {
            close_sum(&group->base, false);
            return status;
        }
    }
    *counters = &group->base;
    return PAPI_OK;
}
