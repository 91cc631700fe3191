/* One side of a comparison, from the JSON of tally stat. */
#include "diff.h"

#include "utils/common/heap.h"
#include "utils/common/json_output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A new string: the thread's or the CPU's name, or else that of the whole. */
static char *place_of(const json_t *entry)
{
    if (json_is_number(json_object_get(entry, "cpu")))
        return formatted("CPU %.0f", json_number_value(json_object_get(entry, "cpu")));
    return formatted("%s", json_text_at(entry, "thread_name") ? json_text_at(entry, "thread_name")
                                                              : "all");
}

static void add_entry(struct comparison *comparison, enum side side, const json_t *entry,
                      double runs, bool is_ratio)
{
    const char *quality = json_text_at(entry, "quality"), *unit = json_text_at(entry, "unit");
    const json_t *value = json_object_get(entry, "value");
    struct measurement measurement = {.value =
                                          json_is_number(value) ? json_number_value(value) : NAN};

    if (!json_text_at(entry, "name"))
        return;
    while (quality && measurement.quality < NOT_COUNTED &&
           strcmp(quality, quality_names[measurement.quality]) != 0)
        measurement.quality++;
    if (runs > 1) {
        measurement.error = json_number_value(json_object_get(entry, "deviation")) / sqrt(runs);
        measurement.degrees = runs - 1;
    }
    struct compared_metric *metric = metric_called(comparison, json_text_at(entry, "name"));
    char *place = place_of(entry);
    metric->is_time = unit && strcmp(unit, "ns") == 0;
    metric->is_ratio = is_ratio;
    add_measurement(comparison, side, place, metric, measurement, 1);
    free(place);
}

void load_counts(struct comparison *comparison, enum side side, const json_t *document)
{
    const double runs = json_number_value(json_object_get(document, "runs"));
    const char *cpu = json_text_at(document, "cpu_model");
    const json_t *entry;
    size_t index;

    add_entry(comparison, side, json_object_get(document, "elapsed"), runs, false);
    json_array_foreach(json_object_get(document, "events"), index, entry)
        add_entry(comparison, side, entry, runs, false);
    json_array_foreach(json_object_get(document, "figures"), index, entry)
        add_entry(comparison, side, entry, runs, true);
    comparison->cpus[side] = cpu ? hash_text(&comparison->names, cpu) : NULL;
}
