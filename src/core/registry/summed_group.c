#include "core/registry/summed_group.h"

#include <stdlib.h>

struct summed_group {
    struct tally_counters base;
    bool is_sealed; /* some parts have a member that the others could not take */
    int size;       /* of each part */
    int count;
    struct tally_counters *parts[];
};

static int join(struct tally_counters *counters, const struct tally_request *request)
{
    struct summed_group *summed = (struct summed_group *)counters;

    if (summed->is_sealed)
        return TALLY_COUNTERS_FOREIGN;
    for (int i = 0; i < summed->count; i++) {
        int status = summed->parts[i]->ops->join(summed->parts[i], request);
        if (status == PAPI_OK)
            continue;
        summed->is_sealed = i > 0;
        /* Only the first part's verdict is about the event. A later one ran short of something. */
        if (i == 0 || status != TALLY_COUNTERS_FOREIGN)
            return status;
        return FAILF(
            PAPI_ECOUNT,
            "it opened for only %d of %d threads or CPUs; each needs a file descriptor (ulimit -n)",
            i, summed->count);
    }
    summed->size++;
    return PAPI_OK;
}

static int enable(struct tally_counters *counters)
{
    struct summed_group *summed = (struct summed_group *)counters;
    int status = PAPI_OK;

    for (int i = 0; i < summed->count && status == PAPI_OK; i++)
        status = counters_enable(summed->parts[i]);
    return status;
}

static int disable(struct tally_counters *counters)
{
    struct summed_group *summed = (struct summed_group *)counters;

    for (int i = 0; i < summed->count; i++)
        counters_disable(summed->parts[i]);
    return PAPI_OK;
}

static int read_sums(struct tally_counters *counters, struct tally_reading *sums)
{
    struct summed_group *summed = (struct summed_group *)counters;
    struct tally_reading part, total = {0};
    int verdict = PAPI_OK;

    for (int i = 0; i < summed->count; i++) {
        int status = counters_read(summed->parts[i], &part);
        if (status < 0)
            return status;
        verdict = status ? status : verdict;
        total.enabled += part.enabled;
        total.running += part.running;
        for (int member = 0; member < summed->size; member++)
            total.values[member] += part.values[member];
    }
    *sums = total;
    return verdict;
}

static void close_parts(struct tally_counters *counters, bool in_forked_child)
{
    struct summed_group *summed = (struct summed_group *)counters;

    for (int i = 0; i < summed->count; i++)
        summed->parts[i]->ops->close(summed->parts[i], in_forked_child);
    free(summed);
}

static const struct tally_counters_ops summed_ops = {
    .size = sizeof summed_ops,
    .join = join,
    .enable = enable,
    .disable = disable,
    .read = read_sums,
    .close = close_parts,
};

int summed_group_open(counters_opener *open, const struct tally_request *request,
                      const struct targets *targets, struct tally_counters **counters)
{
    if (targets->count == 1)
        return counters_open(open, request, targets->each, counters);
    struct summed_group *summed =
        calloc(1, sizeof *summed + (size_t)targets->count * sizeof(struct tally_counters *));
    int status = PAPI_OK;

    if (!summed)
        return FAIL_NO_MEMORY();
    for (int i = 0; i < targets->count && (status == PAPI_OK || status == TALLY_COUNTERS_NO_TARGET);
         i++) {
        struct tally_counters *part;
        status = counters_open(open, request, &targets->each[i], &part);
        /* A void part is needed only if there is no other. */
        if (status == PAPI_OK && part->is_void && (summed->count || i < targets->count - 1))
            part->ops->close(part, false);
        else if (status == PAPI_OK)
            summed->parts[summed->count++] = part;
    }
    if (!summed->count || (status != PAPI_OK && status != TALLY_COUNTERS_NO_TARGET)) {
        close_parts(&summed->base, false);
        return status;
    }
    summed->base = *summed->parts[0];
    summed->base.ops = &summed_ops;
    summed->base.is_summed = true;
    summed->size = 1;
    *counters = &summed->base;
    return PAPI_OK;
}
