#include "component/spread.h"

#include <stdlib.h>

struct spread {
    struct counters base;
    enum spread_kind kind;
    int size; /* of each part */
    int count;
    struct counters *parts[];
};

static int join(struct counters *counters, const struct request *request)
{
    struct spread *spread = (struct spread *)counters;

    for (int i = 0; i < spread->count; i++) {
        int status = spread->parts[i]->ops->join(spread->parts[i], request);
        if (status == PAPI_OK)
            continue;
        /* Only the first part's verdict is about the event. A later one ran short of something. */
        if (i == 0 || status != COUNTERS_FOREIGN)
            return status;
        if (spread->kind == TAKING_TURNS)
            return FAIL(PAPI_ENOEVNT,
                        "it opened on only one kind of core; name that one, as in cpu_core/NAME/");
        return FAILF(
            PAPI_ECOUNT,
            "it opened for only %d of %d threads or CPUs; each needs a file descriptor (ulimit -n)",
            i, spread->count);
    }
    spread->size++;
    return PAPI_OK;
}

static int enable(struct counters *counters)
{
    struct spread *spread = (struct spread *)counters;
    int status = PAPI_OK;

    /* The first part starts last, and is stopped and read first, so the others cover all its time.
     */
    for (int i = spread->count - 1; i >= 0 && status == PAPI_OK; i--)
        status = counters_enable(spread->parts[i]);
    return status;
}

static int disable(struct counters *counters)
{
    struct spread *spread = (struct spread *)counters;

    for (int i = 0; i < spread->count; i++)
        counters_disable(spread->parts[i]);
    return PAPI_OK;
}

static int read_sums(struct counters *counters, struct reading *sums)
{
    struct spread *spread = (struct spread *)counters;
    struct reading part, total = {0};
    int verdict = PAPI_OK;

    for (int i = 0; i < spread->count; i++) {
        int status = spread->parts[i]->ops->read(spread->parts[i], &part);
        if (status < 0)
            return status;
        verdict = status ? status : verdict;
        total.enabled += i == 0 || spread->kind == SIDE_BY_SIDE ? part.enabled : 0;
        total.running += part.running;
        for (int member = 0; member < spread->size; member++)
            total.values[member] += part.values[member];
    }
    total.running = total.running < total.enabled ? total.running : total.enabled;
    *sums = total;
    return verdict;
}

/* A part that cannot count the event has no period. */
static int restart_periods(struct counters *counters, int member)
{
    struct spread *spread = (struct spread *)counters;
    int status = PAPI_ENOSUPP;

    for (int i = 0; i < spread->count; i++) {
        struct counters *part = spread->parts[i];
        if (part->ops->restart_period && part->ops->restart_period(part, member) == PAPI_OK)
            status = PAPI_OK;
    }
    return status;
}

static void close_parts(struct counters *counters, bool in_forked_child)
{
    struct spread *spread = (struct spread *)counters;

    for (int i = 0; i < spread->count; i++)
        spread->parts[i]->ops->close(spread->parts[i], in_forked_child);
    free(spread);
}

static const struct counters_ops spread_ops = {
    .join = join,
    .enable = enable,
    .disable = disable,
    .read = read_sums,
    .close = close_parts,
    .restart_period = restart_periods,
};

int spread_open(counters_opener *open, const struct request *request, const struct targets *targets,
                enum spread_kind kind, struct counters **counters)
{
    if (targets->count == 1)
        return open(request, targets->each, counters);
    struct spread *spread =
        calloc(1, sizeof *spread + (size_t)targets->count * sizeof(struct counters *));
    int status = PAPI_OK;

    if (!spread)
        return FAIL_NO_MEMORY();
    for (int i = 0; i < targets->count && (status == PAPI_OK || status == COUNTERS_NO_TARGET);
         i++) {
        status = open(request, &targets->each[i], &spread->parts[spread->count]);
        spread->count += status == PAPI_OK;
    }
    if (!spread->count || (status != PAPI_OK && status != COUNTERS_NO_TARGET)) {
        close_parts(&spread->base, false);
        return status;
    }
    spread->base = (struct counters){
        .ops = &spread_ops, .is_spread = true, .is_scarce = spread->parts[0]->is_scarce};
    spread->kind = kind;
    spread->size = 1;
    *counters = &spread->base;
    return PAPI_OK;
}
