#include "component/component.h"

#include <stdlib.h>

int native_event_keep_encoding(struct native_event *event, const struct perf_encoding *encoding)
{
    struct perf_encoding *copy = malloc(sizeof *copy);

    if (!copy)
        return FAIL_NO_MEMORY();
    *copy = *encoding;
    event->encoding = copy;
    event->description = encoding->description;
    event->units = copy->units;
    event->needs_mask = encoding->needs_mask;
    return PAPI_OK;
}

int targets_append(struct targets *targets, struct target target)
{
    int count = targets->count;

    /* It doubles whenever the count reaches a power of two. */
    if (!(count & (count - 1))) {
        struct target *grown =
            realloc(targets->each, (size_t)(count ? 2 * count : 1) * sizeof *grown);
        if (!grown)
            return FAIL_NO_MEMORY();
        targets->each = grown;
    }
    targets->each[targets->count++] = target;
    return PAPI_OK;
}
