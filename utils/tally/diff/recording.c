/* One side of a comparison, from a recording: each symbol's own weight, for each event. */
#include "diff.h"

#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/tally/profile/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Samples fall at random, so n of them are uncertain by the root of n. */
static void add_samples(struct comparison *comparison, enum side side, const char *place,
                        struct compared_metric *metric, const struct event_profile *event,
                        struct amount taken)
{
    add_measurement(
        comparison, side, place, metric,
        (struct measurement){.value = (amount)taken.weight,
                             .quality = event->missed > 0 ? SCALED : EXACT,
                             .error = (double)taken.weight / sqrt((double)taken.samples),
                             .degrees = 1e6},
        1);
}

/* A program's own functions go by their names alone, since its file may have another name now. */
static void add_event(struct comparison *comparison, enum side side,
                      const struct event_profile *event)
{
    const struct perf_event_attr *attr = &event->attr;
    struct compared_metric *metric = metric_called(comparison, event->key.name);
    struct view view = {.kind = BY_SYMBOL};

    metric->is_time = attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
    add_samples(comparison, side, "all", metric, event, event->all);
    view_build(&view, event, SIZE_MAX);
    for (size_t i = 0; i < view.rows.count; i++) {
        const struct view_row *row = view.rows.items[i];
        const char *image = basename(row->key.image);
        char *place = strstr(image, ".so") ? formatted("%s (%.*s)", row->key.symbol,
                                                       (int)(strstr(image, ".so") - image), image)
                                           : formatted("%s", row->key.symbol);
        if (row->self.samples)
            add_samples(comparison, side, place, metric, event, row->self);
        free(place);
    }
    view_free(&view);
}

void load_recording(struct comparison *comparison, enum side side)
{
    struct profile profile = {.options.inlined = INLINED_NEVER};

    unreadable_status = EXIT_USAGE;
    read_recording(&profile, comparison->paths[side]);
    for (size_t i = 0; i < profile.events.count; i++)
        if (event_at(&profile, i)->all.samples)
            add_event(comparison, side, event_at(&profile, i));
    json_t *summary = profile_summary(&profile, event_at(&profile, 0), comparison->paths[side]);
    const json_t *notes = json_object_get(summary, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (!strstr(json_string_value(json_array_get(notes, i)), "--event"))
            add_note(comparison, formatted("%s: %s", comparison->paths[side],
                                           json_string_value(json_array_get(notes, i))));
    json_decref(summary);
    profile_free(&profile);
}
