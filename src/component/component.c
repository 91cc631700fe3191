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
    event->units = encoding->units;
    event->needs_mask = encoding->needs_mask;
    return PAPI_OK;
}
